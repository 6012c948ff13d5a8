import { Fault } from '#contracts';
import type { JournalQuota } from '#journal';
import type { Admitted } from './attempt.ts';
import type { Extensions } from './extensions.ts';
import { isTidying } from './tidying.ts';
import { WindowCounter } from './window-counter.ts';

const TIDYING_PER_MINUTE_MAX = 300;

/** How much of a call the journal keeps. Past its tenant's quota, only excerpts. */
export type Room = 'whole' | 'excerpts';

/** Refuses a call before its start, and so its arguments, are recorded. */
export class Quotas {
  private readonly tidying = new WindowCounter(TIDYING_PER_MINUTE_MAX, 60_000);

  constructor(
    private readonly journal: JournalQuota,
    private readonly extensions: Pick<Extensions, 'checkRoom'>,
  ) {}

  async admit(attempt: Admitted): Promise<Room> {
    const checking = this.extensions.checkRoom(attempt);
    if (checking) await checking;
    const { snapshot, tenant } = attempt.access;
    if (!this.journal.isSpent(snapshot)) return 'whole';
    // A held call must be kept whole, to be run later.
    if (attempt.decision.verdict === 'ask' || !isTidying(attempt)) {
      throw this.journal.refusal(snapshot);
    }
    if (!this.tidying.admit(tenant)) {
      const limit = `Past its journal's quota, a tenant has ${TIDYING_PER_MINUTE_MAX} calls a minute.`;
      throw new Fault('rate_limited', `${limit} Try again shortly.`, this.tidying.waitMs);
    }
    return 'excerpts';
  }
}
