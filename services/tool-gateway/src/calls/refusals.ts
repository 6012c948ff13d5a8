import type { CallResult, Failure } from '#contracts';
import type { JournalQuota, JournalWriter } from '#journal';
import { log } from '#telemetry';
import type { Access } from './access.ts';
import { type Attempt, openingOf } from './attempt.ts';
import { measureRefusal } from './call-metrics.ts';
import { failedResult } from './results.ts';
import { WindowCounter } from './window-counter.ts';

const JOURNALLED_PER_SECOND_MAX = 100;
const JOURNALLED_PAST_QUOTA_PER_MINUTE_MAX = 100;

/** Answers a call that will not run, and journals an excerpt unless its tenant is flooding. */
export class Refusals {
  private readonly journalled = new WindowCounter(JOURNALLED_PER_SECOND_MAX, 1_000);
  private readonly pastQuota = new WindowCounter(JOURNALLED_PAST_QUOTA_PER_MINUTE_MAX, 60_000);

  constructor(
    private readonly writer: JournalWriter,
    private readonly quota: JournalQuota,
  ) {}

  async refuse(attempt: Attempt, failure: Failure): Promise<CallResult> {
    const { tenant, secrets } = attempt.access;
    const result = failedResult(attempt.callId, failure, secrets.scrubber);
    const journalled =
      this.hasRoom(attempt.access) && (await this.journal(attempt, result, failure));
    measureRefusal(tenant, failure.code, journalled, attempt.decision);
    return result;
  }

  private async journal(attempt: Attempt, result: CallResult, { code }: Failure): Promise<boolean> {
    try {
      const { stream, data, payload } = openingOf(attempt);
      await this.writer.refuse(stream, { ...data, outcome: code }, { ...payload, result });
      return true;
    } catch (error) {
      // Nothing ran, so the refusal stands without its record.
      log.warn({ error }, 'A refusal was not journalled');
      return false;
    }
  }

  private hasRoom({ snapshot, tenant }: Access): boolean {
    return (this.quota.isSpent(snapshot) ? this.pastQuota : this.journalled).admit(tenant);
  }
}
