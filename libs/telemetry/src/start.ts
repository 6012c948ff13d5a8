import { metrics } from '@opentelemetry/api';
import { exportLogs, exportTraces, otlpMetricReaders } from './exporters.ts';
import { log, routeLogs } from './log.ts';

export interface Telemetry {
  /** Sends what is buffered. */
  stop(): Promise<void>;
}

let renderMetrics = (): Promise<string> => Promise.resolve('');

/** The process's metrics in Prometheus's text format. */
export const metricsPage = (): Promise<string> => renderMetrics();

/** Starts the process's telemetry from the standard `OTEL_*` variables. `clean` scrubs log lines. */
export async function startTelemetry(
  serviceName: string,
  clean: (line: string) => string,
): Promise<Telemetry> {
  const resources = await import('@opentelemetry/resources');
  const { MeterProvider } = await import('@opentelemetry/sdk-metrics');
  const prometheus = await import('@opentelemetry/exporter-prometheus');
  routeLogs({ clean });
  const resource = resources
    .defaultResource()
    .merge(resources.resourceFromAttributes({ 'service.name': serviceName }))
    .merge(resources.detectResources({ detectors: [resources.envDetector] }));

  const scraped = new prometheus.PrometheusExporter({ preventServerStart: true });
  const serializer = new prometheus.PrometheusSerializer('', false, undefined, false, true);
  const meters = new MeterProvider({
    resource,
    readers: [scraped, ...(await otlpMetricReaders())],
  });
  metrics.setGlobalMeterProvider(meters);
  renderMetrics = async () => serializer.serialize((await scraped.collect()).resourceMetrics);

  const stops = [await exportTraces(resource), await exportLogs(resource), () => meters.shutdown()];
  return {
    async stop() {
      metrics.disable();
      const flushes = stops.map(async (stop) => stop?.());
      await Promise.all(flushes).catch((error: unknown) => {
        log.warn({ error }, 'The last telemetry could not be sent');
      });
    },
  };
}
