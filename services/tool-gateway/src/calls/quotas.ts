import { Fault } from '#contracts';
import type { JournalQuota } from '#journal';
import type { Admitted } from './attempt.ts';
import { isTidying } from './tidying.ts';
import { WindowCounter } from './window-counter.ts';

const TIDYING_PER_MINUTE_MAX = 300;

/** Throws `quota_exceeded` for a call that is sure to find no room. Undefined for any other. */
export type RoomCheck = (attempt: Admitted) => Promise<void> | undefined;

/** Refuses a call before its start, and so its arguments, are recorded. */
export class Quotas {
  private readonly checks: RoomCheck[] = [];
  private readonly tidying = new WindowCounter(TIDYING_PER_MINUTE_MAX, 60_000);

  constructor(private readonly journal: JournalQuota) {}

  addCheck(check: RoomCheck): void {
    this.checks.push(check);
  }

  async admit(attempt: Admitted): Promise<void> {
    for (const check of this.checks) {
      const checking = check(attempt);
      if (checking) await checking;
    }
    const { snapshot, tenant } = attempt.access;
    if (!this.journal.isSpent(snapshot)) return;
    // A held call must be kept whole, to be run later.
    if (attempt.decision.verdict === 'ask' || !isTidying(attempt)) {
      throw this.journal.refusal(snapshot);
    }
    if (!this.tidying.admit(tenant)) {
      const limit = `Past its journal's quota, a tenant has ${TIDYING_PER_MINUTE_MAX} calls a minute.`;
      throw new Fault('rate_limited', `${limit} Try again shortly.`, this.tidying.waitMs);
    }
    attempt.keepsExcerpts = true;
  }
}
