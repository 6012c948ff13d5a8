import { Fault, isFault, type LeasedRun, messageOf, Runs } from '../wire/index.ts';
import type { Traced } from '../call.types.ts';
import type { Requester } from '../requester.ts';
import { isTransient, pause } from '../retry.ts';

/** Renewing is also how a worker learns that its run was cancelled. */
const RENEW_MS_MAX = 3_000;
const FINISH_MS_MAX = 300_000;
const FINISH_PAUSE_MS = 500;

/** Gives the run's result, or throws its error. `signal` aborts once the run is no longer yours. */
export type RunHandler = (run: LeasedRun, signal: AbortSignal) => Promise<string>;

/** Keeps one run's lease for as long as its handler works, and reports the outcome. */
export class RunHolder {
  private readonly held = new AbortController();
  private readonly lease: { run_id: string; lease: string };
  private readonly trace: Traced;

  constructor(
    private readonly requester: Requester,
    private readonly run: LeasedRun,
  ) {
    this.lease = { run_id: run.run_id, lease: run.lease };
    this.trace = { traceparent: run.traceparent };
  }

  /** Rejects with the handler's error, or with `cancelled` or `conflict` if the run was taken. */
  async work(handler: RunHandler, outer?: AbortSignal): Promise<string> {
    const { signal } = this.held;
    const giveUp = (): void => this.held.abort(outer?.reason);
    outer?.addEventListener('abort', giveUp);
    if (outer?.aborted) giveUp();
    void this.keepRenewing();
    try {
      const result = await handler(this.run, signal);
      signal.throwIfAborted();
      await this.finish({ result });
      return result;
    } catch (error) {
      if (outer?.aborted) await this.cancel();
      signal.throwIfAborted();
      if (!isFault(error, 'conflict'))
        await this.finish({ error: messageOf(error) || 'It failed.' });
      throw error;
    } finally {
      outer?.removeEventListener('abort', giveUp);
      this.held.abort();
    }
  }

  /** A plane that is out of reach has not taken the run away, so work goes on meanwhile. */
  private async keepRenewing(): Promise<void> {
    const { signal } = this.held;
    const intervalMs = Math.min(this.run.lease_ms / 3, RENEW_MS_MAX);
    while (!signal.aborted) {
      try {
        await pause(intervalMs, signal);
        const options = { ...this.trace, signal, timeoutMs: this.run.lease_ms / 3 };
        const { cancelled } = await this.requester.request(Runs.renew, this.lease, options);
        if (cancelled) this.held.abort(new Fault('cancelled', 'The run was cancelled.'));
      } catch (error) {
        if (isFault(error, 'conflict', 'not_found', 'unauthenticated')) this.held.abort(error);
      }
    }
  }

  private async finish(outcome: { result: string } | { error: string }): Promise<void> {
    const giveUpAtMs = performance.now() + FINISH_MS_MAX;
    for (;;) {
      try {
        await this.requester.request(Runs.finish, { ...this.lease, ...outcome }, this.trace);
        return;
      } catch (error) {
        const mayPass = isFault(error) && (isTransient(error.code) || error.code === 'timeout');
        if (!mayPass || performance.now() > giveUpAtMs) throw error;
      }
      await pause(FINISH_PAUSE_MS);
    }
  }

  private async cancel(): Promise<void> {
    await this.requester.request(
      Runs.cancel,
      { run_id: this.run.run_id },
      { ...this.trace, retry: true },
    );
  }
}
