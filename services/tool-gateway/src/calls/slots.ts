import { limitsFor, type Snapshot } from '#config';
import { Fault } from '#contracts';

const REPLICA_CALLS_MAX = 8_192;
const TENANT_WAITS_MAX = 10_000;
const RETRY_AFTER_MS = 250;

/** Each tenant's share of this replica. Waiting is cheap, and is counted apart from working. */
export class Slots {
  private readonly working = new Map<string, number>();
  private readonly waiting = new Map<string, number>();
  private workingInAll = 0;

  /** Returns the function that gives the slot back. Throws `overloaded` rather than queue. */
  work(snapshot: Snapshot): () => void {
    if (this.workingInAll >= REPLICA_CALLS_MAX) {
      throw overloaded(`This replica already runs ${REPLICA_CALLS_MAX} calls.`);
    }
    const share = limitsFor(snapshot).max_concurrent_calls;
    const release = take(
      this.working,
      snapshot.tenant,
      share,
      'calls running (max_concurrent_calls)',
    );
    this.workingInAll += 1;
    return () => {
      this.workingInAll -= 1;
      release();
    };
  }

  wait(tenant: string): () => void {
    return take(this.waiting, tenant, TENANT_WAITS_MAX, 'calls waiting');
  }

  /** How many calls are working, by tenant. */
  get load(): ReadonlyMap<string, number> {
    return this.working;
  }
}

const overloaded = (cause: string): Fault =>
  new Fault('overloaded', `${cause} Nothing ran; try again shortly.`, RETRY_AFTER_MS);

function take(counts: Map<string, number>, tenant: string, max: number, what: string): () => void {
  const count = counts.get(tenant) ?? 0;
  if (count >= max) throw overloaded(`This tenant already has ${max} ${what} here.`);
  counts.set(tenant, count + 1);
  return () => void counts.set(tenant, (counts.get(tenant) ?? 1) - 1);
}
