import { Fault, isBug, isFault, messageOf } from '#contracts';

/** One exchange's time limit and its caller's signal, as a single signal that can be released. */
export class Deadline {
  private readonly controller = new AbortController();
  private readonly timer?: NodeJS.Timeout;
  readonly signal: AbortSignal = this.controller.signal;

  constructor(
    private readonly host: string,
    timeoutMs: number,
    private readonly outer?: AbortSignal,
  ) {
    if (Number.isFinite(timeoutMs)) {
      const message = `${host} did not finish answering within ${timeoutMs / 1000} s.`;
      const expire = (): void => this.controller.abort(new Fault('timeout', message));
      this.timer = setTimeout(expire, timeoutMs).unref();
    }
    if (outer?.aborted) this.cancel();
    else outer?.addEventListener('abort', this.cancel, { once: true });
  }

  release(): void {
    clearTimeout(this.timer);
    this.outer?.removeEventListener('abort', this.cancel);
  }

  /** What to tell the caller about an error met on the way. A bug stays what it is. */
  explain(error: unknown): unknown {
    if (this.signal.aborted) return this.signal.reason;
    if (isFault(error) || isBug(error)) return error;
    const cause = messageOf(error) || (error as NodeJS.ErrnoException).code;
    return new Fault('unavailable', `The request to ${this.host} failed: ${cause}.`);
  }

  private readonly cancel = (): void => {
    const reason: unknown = this.outer?.reason;
    const timedOut = (reason as Partial<Error> | undefined)?.name === 'TimeoutError';
    const fault = timedOut
      ? new Fault('timeout', `${this.host} did not finish answering in time.`)
      : new Fault('cancelled', `The request to ${this.host} was cancelled.`);
    this.controller.abort(isFault(reason) ? reason : fault);
  };
}
