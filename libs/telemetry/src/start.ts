import { metrics } from '@opentelemetry/api';
import { exportLogs, exportTraces, otlpMetricReaders } from './exporters.ts';
import { log, routeLogs } from './log.ts';
import { observeProcessLoad } from './process-metrics.ts';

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
  const { PageReader } = await import('./metric-readers.ts');
  routeLogs({ clean });
  const resource = resources
    .defaultResource()
    .merge(resources.resourceFromAttributes({ 'service.name': serviceName }))
    .merge(resources.detectResources({ detectors: [resources.envDetector] }));

  const scraped = new PageReader();
  const meters = new MeterProvider({
    resource,
    readers: [scraped, ...(await otlpMetricReaders())],
  });
  metrics.setGlobalMeterProvider(meters);
  observeProcessLoad(serviceName);
  renderMetrics = () => scraped.render();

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
