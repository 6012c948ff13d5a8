import type { Bus } from '#bus';
import { retryUntil } from '#concurrency';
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
const KNOWN_RUNS_MAX = 10_000;

interface Known {
  identity?: RunIdentity;
  confirmedAtMs: number;
  asking?: Promise<RunIdentity>;
}

export interface RunName {
  run_id: string;
  session_key?: string;
}

export const isOutOfReach = (error: unknown): boolean => isFault(error, 'unavailable', 'timeout');

/** What the supervisor says of each run that calls are being made for. */
export class RunIdentities {
  private readonly known = new Map<string, Known>();

  constructor(private readonly bus: Bus) {}

  async of(tenant: string, name: RunName): Promise<RunIdentity> {
    const known = this.entry(`${tenant}/${name.run_id || name.session_key}`);
    if (known.identity && Date.now() - known.confirmedAtMs < CONFIRMED_MS) return known.identity;
    known.asking ??= this.confirm(known, tenant, name).finally(() => (known.asking = undefined));
    return known.asking;
  }

  forget(tenant: string, runId: string): void {
    this.known.delete(`${tenant}/${runId}`);
    this.known.delete(`${tenant}/${RUN_SESSION_PREFIX}${runId}`);
  }

  private entry(key: string): Known {
    const known = this.known.get(key) ?? { confirmedAtMs: 0 };
    this.known.delete(key);
    const [leastRecent] = this.known.keys();
    if (leastRecent && this.known.size >= KNOWN_RUNS_MAX) this.known.delete(leastRecent);
    this.known.set(key, known);
    return known;
  }

  private async confirm(known: Known, tenant: string, name: RunName): Promise<RunIdentity> {
    const askedAtMs = Date.now();
    const standIn = askedAtMs - known.confirmedAtMs < UNCONFIRMED_MS_MAX && known.identity;
    const request = { tenant, run_id: name.run_id, session_key: name.session_key };
    try {
      const identity = await retryUntil(
        () => this.bus.request(Supervisor.resolveRun, request, { timeoutMs: REPLY_MS_MAX }),
        (error) =>
          !isOutOfReach(error) || !!standIn || Date.now() - askedAtMs > SUPERVISOR_RETURN_MS_MAX,
      );
      // A refusal is not kept, since a run that was taken back may be claimed again.
      known.identity = identity.refusal ? undefined : identity;
      known.confirmedAtMs = askedAtMs;
      return identity;
    } catch (error) {
      if (!isOutOfReach(error)) throw error;
      if (standIn) return standIn;
      const problem = "This run's rights cannot be looked up, so nothing was done.";
      throw new Fault('unavailable', `${problem} Try again shortly. (${messageOf(error)})`);
    }
  }
}
