export { log } from './log.ts';
export { boundedLabel, counter, gauge, histogram } from './metrics.ts';
export { ATTRIBUTE, TOOL_DURATION_BUCKETS } from './names.ts';
export { metricsPage, startTelemetry, type Telemetry } from './start.ts';
export { currentTrace, inSpan, isTracing, markFailed, type TraceCarrier } from './spans.ts';
export { type Span, SpanKind } from '@opentelemetry/api';
