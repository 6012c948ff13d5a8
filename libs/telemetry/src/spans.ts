import {
  type Attributes,
  context,
  INVALID_SPAN_CONTEXT,
  propagation,
  ROOT_CONTEXT,
  type Span,
  type SpanKind,
  SpanStatusCode,
  trace,
} from '@opentelemetry/api';
import { ATTRIBUTE } from './names.ts';

export interface TraceCarrier {
  traceparent?: string;
  tracestate?: string;
}

export interface SpanOptions {
  kind?: SpanKind;
  attributes?: Attributes;
  /** A remote parent. An empty one starts a new trace; without one, the active span is the parent. */
  parent?: TraceCarrier;
}

const NO_SPAN = trace.wrapSpanContext(INVALID_SPAN_CONTEXT);
let tracing = false;

export function setTracing(on: boolean): void {
  tracing = on;
}

export const isTracing = (): boolean => tracing;

/** Runs the work in a span. With no exporter configured it costs one function call. */
export function inSpan<Value>(
  name: string,
  { parent, ...options }: SpanOptions,
  work: (span: Span) => Promise<Value>,
): Promise<Value> {
  if (!tracing) return work(NO_SPAN);
  const above = parent ? propagation.extract(ROOT_CONTEXT, parent) : context.active();
  return trace.getTracer('toolplane').startActiveSpan(name, options, above, async (span) => {
    try {
      return await work(span);
    } catch (error) {
      const { code, name: type } = Object(error) as NodeJS.ErrnoException;
      markFailed(span, code ?? type ?? '_OTHER');
      throw error;
    } finally {
      span.end();
    }
  });
}

/** Spans carry an error's type and never its message, which may quote a secret. */
export function markFailed(span: Span, type: string): void {
  span.setAttribute(ATTRIBUTE.errorType, type).setStatus({ code: SpanStatusCode.ERROR });
}

/** The active span, to be sent with a message or kept with an event. */
export function currentTrace(): TraceCarrier {
  const carrier: TraceCarrier = {};
  if (tracing) propagation.inject(context.active(), carrier);
  return carrier;
}
