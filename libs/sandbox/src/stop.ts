import type { SandboxCommand } from './sandbox.ts';

export interface StopWatch {
  /** Why the command was told to stop, if it was. */
  readonly reason: 'timeout' | 'cancelled' | undefined;
  release(): void;
}

/** Calls `stop` once, when the command's time is up or its caller cancels. */
export function watchForStop({ timeoutMs, signal }: SandboxCommand, stop: () => void): StopWatch {
  let reason: StopWatch['reason'];
  const stopFor = (cause: StopWatch['reason']) => (): void => {
    if (reason) return;
    reason = cause;
    stop();
  };
  const cancel = stopFor('cancelled');
  const timer = timeoutMs < Infinity ? setTimeout(stopFor('timeout'), timeoutMs) : undefined;
  signal?.addEventListener('abort', cancel);
  if (signal?.aborted) cancel();
  return {
    get reason() {
      return reason;
    },
    release() {
      clearTimeout(timer);
      signal?.removeEventListener('abort', cancel);
    },
  };
}
