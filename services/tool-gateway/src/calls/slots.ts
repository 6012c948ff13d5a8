import { limitsFor, type Snapshot } from '#config';
import { Fault } from '#contracts';
import { WindowCounter } from './window-counter.ts';

const REPLICA_CALLS_MAX = 8_192;
const TENANT_WAITS_MAX = 10_000;
const TENANT_LOOKUPS_MAX = 1_024;
/** So many calls past a tenant's share are judged and looked up. The door sheds the rest. */
const REFUSED_PER_SECOND_MAX = 100;
export const RETRY_AFTER_MS = 250;

/** Each tenant's share of this replica. Waiting is cheap, and is counted apart from working. */
export class Slots {
  private readonly working = new Map<string, number>();
  private readonly waiting = new Map<string, number>();
  private readonly lookingUp = new Map<string, number>();
  private readonly refused = new WindowCounter(REFUSED_PER_SECOND_MAX, 1_000);
  private workingInAll = 0;

  /** Whether the tenant keeps asking for slots, and has none left once `coming` more are taken. */
  isOverrun(snapshot: Snapshot, coming: number): boolean {
    return this.refused.isSpent(snapshot.tenant) && this.lack(snapshot, coming) !== undefined;
  }

  /** Returns the function that gives the slot back. Throws `overloaded` rather than queue. */
  work(snapshot: Snapshot): () => void {
    const lack = this.lack(snapshot, 0);
    if (lack) {
      this.refused.admit(snapshot.tenant);
      throw overloaded(lack);
    }
    const release = count(this.working, snapshot.tenant);
    this.workingInAll += 1;
    return () => {
      this.workingInAll -= 1;
      release();
    };
  }

  wait(tenant: string): () => void {
    return take(this.waiting, tenant, TENANT_WAITS_MAX, 'calls waiting');
  }

  lookUp(tenant: string): () => void {
    return take(this.lookingUp, tenant, TENANT_LOOKUPS_MAX, 'call ids waiting to be checked');
  }

  /** How many calls are working, by tenant. */
  get load(): ReadonlyMap<string, number> {
    return this.working;
  }

  private lack(snapshot: Snapshot, coming: number): string | undefined {
    if (this.workingInAll + coming >= REPLICA_CALLS_MAX) {
      return `This replica already runs ${REPLICA_CALLS_MAX} calls.`;
    }
    const share = limitsFor(snapshot).max_concurrent_calls;
    if ((this.working.get(snapshot.tenant) ?? 0) + coming < share) return undefined;
    return `This tenant already has ${share} calls running (max_concurrent_calls) here.`;
  }
}

/** Only whoever has looked the call up may add that nothing ran. */
const overloaded = (cause: string): Fault => new Fault('overloaded', cause, RETRY_AFTER_MS);

function take(counts: Map<string, number>, tenant: string, max: number, what: string): () => void {
  if ((counts.get(tenant) ?? 0) < max) return count(counts, tenant);
  throw overloaded(`This tenant already has ${max} ${what} here.`);
}

function count(counts: Map<string, number>, tenant: string): () => void {
  counts.set(tenant, (counts.get(tenant) ?? 0) + 1);
  return () => void counts.set(tenant, (counts.get(tenant) ?? 1) - 1);
}
