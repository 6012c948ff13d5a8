import type { Bus } from '#bus';
import { cacheBytes, jsonBytes, retryUntil, TenantCache } from '#concurrency';
import {
  Fault,
  isFault,
  messageOf,
  RUN_SESSION_PREFIX,
  type RunIdentity,
  Supervisor,
} from '#contracts';

/** A notice ends a run at once. This bounds the harm of one that was lost. */
const CONFIRMED_MS = 2_000;
/** While no supervisor answers, none can end a run either, so a restart need not stop its calls. */
const UNCONFIRMED_MS_MAX = 30_000;
const REPLY_MS_MAX = 3_000;
const SUPERVISOR_RETURN_MS_MAX = 5_000;

interface Known {
  identity?: RunIdentity;
  confirmedAtMs: number;
  asking?: Promise<RunIdentity>;
}

export interface RunName {
  run_id: string;
  session_key?: string;
}

const keyOf = ({ run_id, session_key = '' }: RunName): string => run_id || session_key;

export const isOutOfReach = (error: unknown): boolean => isFault(error, 'unavailable', 'timeout');

/** What the supervisor says of each run that calls are being made for. */
export class RunIdentities {
  private readonly known = new TenantCache<Known>(cacheBytes('runIdentities'));

  constructor(private readonly bus: Bus) {}

  async of(tenant: string, name: RunName): Promise<RunIdentity> {
    const known = this.entry(tenant, keyOf(name));
    if (known.identity && performance.now() - known.confirmedAtMs < CONFIRMED_MS)
      return known.identity;
    known.asking ??= this.confirm(known, tenant, name).finally(() => (known.asking = undefined));
    return known.asking;
  }

  forget(tenant: string, runId: string): void {
    this.known.delete(tenant, runId);
    this.known.delete(tenant, RUN_SESSION_PREFIX + runId);
  }

  private entry(tenant: string, key: string): Known {
    let known = this.known.get(tenant, key);
    if (!known) this.known.set(tenant, key, (known = { confirmedAtMs: -Infinity }), 0);
    return known;
  }

  private async confirm(known: Known, tenant: string, name: RunName): Promise<RunIdentity> {
    const askedAtMs = performance.now();
    const standIn = askedAtMs - known.confirmedAtMs < UNCONFIRMED_MS_MAX && known.identity;
    const request = { tenant, run_id: name.run_id, session_key: name.session_key };
    try {
      const identity = await retryUntil(
        () => this.bus.request(Supervisor.resolveRun, request, { timeoutMs: REPLY_MS_MAX }),
        (error) =>
          !isOutOfReach(error) ||
          !!standIn ||
          performance.now() - askedAtMs > SUPERVISOR_RETURN_MS_MAX,
      );
      // A refusal is not kept, since a run that was taken back may be claimed again.
      known.identity = identity.refusal ? undefined : identity;
      known.confirmedAtMs = askedAtMs;
      const key = keyOf(name);
      if (this.known.get(tenant, key) === known)
        this.known.set(tenant, key, known, jsonBytes(identity));
      return identity;
    } catch (error) {
      if (!isOutOfReach(error)) throw error;
      if (standIn) return standIn;
      const problem = "This run's rights cannot be looked up, so nothing was done.";
      throw new Fault('unavailable', `${problem} Try again shortly. (${messageOf(error)})`);
    }
  }
}
