import { type Attributes, type Meter, metrics, type ObservableResult } from '@opentelemetry/api';

type Record = (value: number, attributes?: Attributes) => void;

const meter = (): Meter => metrics.getMeter('toolplane');

/** Instruments are declared when a module loads, which is before telemetry has started. */
function lazily<Instrument>(create: () => Instrument): () => Instrument {
  let made: { provider: unknown; instrument: Instrument } | undefined;
  return () => {
    const provider = metrics.getMeterProvider();
    if (!made || made.provider !== provider) made = { provider, instrument: create() };
    return made.instrument;
  };
}

export function counter(name: string, description: string): Record {
  const instrument = lazily(() => meter().createCounter(name, { description }));
  return (value, attributes) => instrument().add(value, attributes);
}

/** A histogram of seconds. */
export function histogram(name: string, description: string, buckets: number[]): Record {
  const advice = { explicitBucketBoundaries: buckets };
  const instrument = lazily(() =>
    meter().createHistogram(name, { description, unit: 's', advice }),
  );
  return (value, attributes) => instrument().record(value, attributes);
}

/** A value that is read when metrics are collected. Returns a function that withdraws it. */
export function gauge(
  name: string,
  description: string,
  read: (observe: Record) => void | Promise<void>,
): () => void {
  const instrument = meter().createObservableGauge(name, { description });
  const callback = (result: ObservableResult): void | Promise<void> =>
    read((value, attributes) => result.observe(value, attributes));
  instrument.addCallback(callback);
  return () => instrument.removeCallback(callback);
}

/** For a label whose values others choose: the first `valuesMax` pass, and the rest are `_other`. */
export function boundedLabel(valuesMax: number): (value: string) => string {
  const seen = new Set<string>();
  return (value) => {
    if (seen.size < valuesMax) seen.add(value);
    return seen.has(value) ? value : '_other';
  };
}
