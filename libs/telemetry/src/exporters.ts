import { context, propagation, trace } from '@opentelemetry/api';
import type { Resource } from '@opentelemetry/resources';
import type { MetricReader } from '@opentelemetry/sdk-metrics';
import { log, routeLogs } from './log.ts';
import { setTracing } from './spans.ts';

type Signal = 'TRACES' | 'METRICS' | 'LOGS';
export type Stop = () => Promise<void>;

const METRIC_EXPORT_MS = 60_000;
const SEVERITIES: Record<string, number> = { debug: 5, info: 9, warn: 13, error: 17, fatal: 21 };

/** How a signal is to be sent, or undefined when it is not. Nothing is sent unless asked for. */
function encodingOf(signal: Signal): 'json' | 'protobuf' | undefined {
  const { env } = process;
  const endpoint = env[`OTEL_EXPORTER_OTLP_${signal}_ENDPOINT`] || env.OTEL_EXPORTER_OTLP_ENDPOINT;
  const exporter = env[`OTEL_${signal}_EXPORTER`] || (endpoint ? 'otlp' : 'none');
  if (env.OTEL_SDK_DISABLED === 'true' || !exporter.split(',').includes('otlp')) return undefined;
  const protocol = env[`OTEL_EXPORTER_OTLP_${signal}_PROTOCOL`] || env.OTEL_EXPORTER_OTLP_PROTOCOL;
  if (protocol === 'grpc') {
    log.warn(`OTLP over gRPC is not offered, so ${signal} go as http/protobuf: use port 4318.`);
  }
  return protocol === 'http/json' ? 'json' : 'protobuf';
}

export async function exportTraces(resource: Resource): Promise<Stop | undefined> {
  const encoding = encodingOf('TRACES');
  if (!encoding) return undefined;
  const { BasicTracerProvider, BatchSpanProcessor } = await import('@opentelemetry/sdk-trace-base');
  const { AsyncLocalStorageContextManager } = await import('@opentelemetry/context-async-hooks');
  const { W3CTraceContextPropagator } = await import('@opentelemetry/core');
  const { OTLPTraceExporter } = await (encoding === 'json'
    ? import('@opentelemetry/exporter-trace-otlp-http')
    : import('@opentelemetry/exporter-trace-otlp-proto'));
  const spanProcessors = [new BatchSpanProcessor(new OTLPTraceExporter())];
  const provider = new BasicTracerProvider({ resource, spanProcessors });
  context.setGlobalContextManager(new AsyncLocalStorageContextManager().enable());
  propagation.setGlobalPropagator(new W3CTraceContextPropagator());
  trace.setGlobalTracerProvider(provider);
  setTracing(true);
  return async () => {
    setTracing(false);
    for (const api of [trace, propagation, context]) api.disable();
    await provider.shutdown();
  };
}

export async function otlpMetricReaders(): Promise<MetricReader[]> {
  const encoding = encodingOf('METRICS');
  if (!encoding) return [];
  const { PeriodicExportingMetricReader } = await import('@opentelemetry/sdk-metrics');
  const { OTLPMetricExporter } = await (encoding === 'json'
    ? import('@opentelemetry/exporter-metrics-otlp-http')
    : import('@opentelemetry/exporter-metrics-otlp-proto'));
  const exportIntervalMillis = Number(process.env.OTEL_METRIC_EXPORT_INTERVAL) || METRIC_EXPORT_MS;
  const { temporalityOf } = await import('./metric-readers.ts');
  const exporter = new OTLPMetricExporter();
  const preferred = exporter.selectAggregationTemporality.bind(exporter);
  exporter.selectAggregationTemporality = (type) => temporalityOf(type, preferred(type));
  return [new PeriodicExportingMetricReader({ exporter, exportIntervalMillis })];
}

export async function exportLogs(resource: Resource): Promise<Stop | undefined> {
  const encoding = encodingOf('LOGS');
  if (!encoding) return undefined;
  const { BatchLogRecordProcessor, LoggerProvider } = await import('@opentelemetry/sdk-logs');
  const { OTLPLogExporter } = await (encoding === 'json'
    ? import('@opentelemetry/exporter-logs-otlp-http')
    : import('@opentelemetry/exporter-logs-otlp-proto'));
  const processors = [new BatchLogRecordProcessor({ exporter: new OTLPLogExporter() })];
  const provider = new LoggerProvider({ resource, processors });
  const logger = provider.getLogger('toolplane');
  routeLogs({
    forward(line) {
      const level = /"level":"(\w+)"/.exec(line)?.[1] ?? 'info';
      logger.emit({ severityText: level, severityNumber: SEVERITIES[level], body: line.trimEnd() });
    },
  });
  return async () => {
    routeLogs({ forward: undefined });
    await provider.shutdown();
  };
}
