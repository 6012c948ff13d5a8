import { trace } from '@opentelemetry/api';
import { type Logger, pino } from 'pino';

let clean = (line: string): string => line;
let forward: ((line: string) => void) | undefined;

/** Drivers hang query parameters and request headers on their errors, so only these are kept. */
function describe(error: unknown): object {
  const { name, message, code, stack } = Object(error) as NodeJS.ErrnoException;
  return {
    type: name,
    message: message ?? String(error),
    code,
    ...(name !== 'Fault' && { stack }),
  };
}

function traceFields(): object {
  const span = trace.getActiveSpan()?.spanContext();
  return span ? { trace_id: span.traceId, span_id: span.spanId } : {};
}

/** JSON lines on standard error. Pass a failure as `{ error }`. */
export const log: Logger = pino(
  {
    level: process.env.TOOLPLANE_LOG_LEVEL ?? (process.env.NODE_ENV === 'test' ? 'error' : 'info'),
    base: undefined,
    timestamp: pino.stdTimeFunctions.isoTime,
    formatters: { level: (level) => ({ level }) },
    serializers: { error: describe },
    mixin: traceFields,
  },
  {
    write(raw: string): void {
      const line = clean(raw);
      process.stderr.write(line);
      forward?.(line);
    },
  },
);

export function routeLogs(options: { clean?: typeof clean; forward?: typeof forward }): void {
  clean = options.clean ?? clean;
  forward = options.forward;
}
