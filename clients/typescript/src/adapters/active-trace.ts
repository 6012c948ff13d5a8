interface Span {
  spanContext(): { traceId: string; spanId: string; traceFlags: number };
}

interface OpenTelemetry {
  context?: { active(): { getValue(key: symbol): Span | undefined } };
}

// OpenTelemetry's API keeps its state under these names, so that all its copies share it.
const API = Symbol.for('opentelemetry.js.api.1');
const SPAN = Symbol.for('OpenTelemetry Context Key SPAN');

/** The active OpenTelemetry span, if the program has one. */
export function activeTraceparent(): string | undefined {
  const api = (globalThis as { [API]?: OpenTelemetry })[API];
  const span = api?.context?.active().getValue(SPAN)?.spanContext();
  if (!span || /^0+$/.test(span.traceId)) return undefined;
  return `00-${span.traceId}-${span.spanId}-0${span.traceFlags & 1}`;
}
