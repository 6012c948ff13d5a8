import { PrometheusSerializer } from '@opentelemetry/exporter-prometheus';
import { AggregationTemporality, InstrumentType, MetricReader } from '@opentelemetry/sdk-metrics';

/** A gauge that waits for a silent database must not take the others with it. */
const COLLECTION_MS_MAX = 3_000;
/** The SDK keeps what one reader has collected until every other has too. */
const IDLE_COLLECTION_MS = 300_000;

/** A cumulative gauge would report for ever what it saw once, such as a server since removed. */
export const temporalityOf = (
  type: InstrumentType,
  otherwise: AggregationTemporality = AggregationTemporality.CUMULATIVE,
): AggregationTemporality =>
  type === InstrumentType.OBSERVABLE_GAUGE ? AggregationTemporality.DELTA : otherwise;

/** Renders the page that Prometheus scrapes. */
export class PageReader extends MetricReader {
  private readonly serializer = new PrometheusSerializer('', false, undefined, false, true);
  private readonly idleTimer = setInterval(() => void this.render(), IDLE_COLLECTION_MS).unref();

  constructor() {
    super({ aggregationTemporalitySelector: temporalityOf });
  }

  async render(): Promise<string> {
    this.idleTimer.refresh();
    const { resourceMetrics } = await this.collect({ timeoutMillis: COLLECTION_MS_MAX });
    return this.serializer.serialize(resourceMetrics);
  }

  protected onForceFlush(): Promise<void> {
    return Promise.resolve();
  }

  protected onShutdown(): Promise<void> {
    return Promise.resolve(clearInterval(this.idleTimer));
  }
}
