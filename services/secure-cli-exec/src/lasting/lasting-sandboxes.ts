import { type Clock, KeyedQueue, Repeater, within } from '#concurrency';
import { agentOf, sandboxFor, type Snapshot } from '#config';
import type { ConfigCache } from '#config-cache';
import {
  type EndSandboxesRequest,
  Fault,
  firstSandboxes,
  isFault,
  type SandboxList,
  type SandboxReference,
  type SandboxSearch,
} from '#contracts';
import type { Worker } from '#service';
import { log } from '#telemetry';
import { SandboxClaim } from '#workspace';
import type { JobContext } from '../running/job.ts';
import { LastingSandbox } from './lasting-sandbox.ts';
import { viewOf } from './sandbox-view.ts';

const SWEEP_INTERVAL_MS = 500;
const SANDBOXES_PER_TENANT_MAX = 1_000;
const RUNNING_PER_TENANT_MAX = 64;
/** With those that have ended, whose output is still held. */
const PROCESSES_PER_TENANT_MAX = 128;
/** How often one with nothing running is checked to be still this replica's. */
const CONFIRM_INTERVAL_MS = 60_000;
const STOP_WAIT_MS = 15_000;
const HOUR_MS = 3_600_000;
const MOVED = 'another server took it over';

type Visitor = JobContext & { goneInstance?: string };

/** The sandboxes that this replica holds, by tenant and workspace. */
export class LastingSandboxes implements Worker {
  private readonly tenants = new Map<string, Map<string, LastingSandbox>>();
  private readonly arrivals = new KeyedQueue();
  private readonly sweeper = new Repeater('Ending sandboxes', SWEEP_INTERVAL_MS, () =>
    this.sweep(),
  );

  constructor(
    private readonly replica: string,
    private readonly config: ConfigCache,
    private readonly clock: Clock,
  ) {}

  start(): void {
    this.sweeper.start();
  }

  async stop(): Promise<void> {
    await this.sweeper.stop();
    const all = [...this.tenants.values()].flatMap((own) => [...own.values()]);
    await within(STOP_WAIT_MS, Promise.all(all.map((sandbox) => this.end(sandbox))));
  }

  /**
   * Does the work in the workspace's sandbox. If another replica holds that, `elsewhere` is given
   * its id; without `elsewhere` the work is done here all the same, in a sandbox that soon ends.
   */
  async visit<Value>(
    context: Visitor,
    work: (sandbox: LastingSandbox) => Promise<Value>,
    elsewhere?: (holder: string) => Value,
  ): Promise<Value> {
    const found = await this.arrivals.run(context.workspace.root, () =>
      this.enter(context, !elsewhere),
    );
    if (typeof found === 'string') return elsewhere?.(found) as Value;
    try {
      await found.enforce(context.snapshot);
      return await work(found);
    } finally {
      found.usedAtMs = this.nowMs;
      found.visits.leave();
    }
  }

  /** During a visit. */
  of(context: JobContext): LastingSandbox {
    const sandbox = this.find(context);
    if (!sandbox) throw new Fault('cancelled', 'The sandbox was ended.');
    return sandbox;
  }

  /** For one more background process. */
  makeRoom(tenant: string): void {
    const sandboxes = this.allOf(tenant);
    if (sandboxes.flatMap(({ running }) => running).length >= RUNNING_PER_TENANT_MAX) {
      const cause = `This tenant has its limit of ${RUNNING_PER_TENANT_MAX} background processes.`;
      throw new Fault('overloaded', `${cause} Stop one with the tool process, or try again later.`);
    }
    let count = sandboxes.reduce((sum, { processes }) => sum + processes.size, 0);
    for (const { processes } of sandboxes.sort(byLastUse)) {
      for (const { id, end } of processes.values()) {
        if (count < PROCESSES_PER_TENANT_MAX) return;
        if (end && processes.delete(id)) count -= 1;
      }
    }
  }

  async endAll({ tenant, user_id }: EndSandboxesRequest): Promise<number> {
    const doomed = this.allOf(tenant).filter(
      ({ owner }) => user_id === undefined || owner.userId === user_id,
    );
    await Promise.all(doomed.map((sandbox) => this.end(sandbox, 'its data was erased')));
    return doomed.length;
  }

  list({ tenant, agent_id, user_id }: SandboxSearch): SandboxList {
    const found = this.allOf(tenant).filter(
      ({ owner: { agentId, userId }, isEnding }) =>
        !isEnding && (agent_id ?? agentId) === agentId && (user_id ?? userId) === userId,
    );
    const items = firstSandboxes(found.map((sandbox) => viewOf(sandbox, this.replica)));
    return { items, count: found.length, warnings: [] };
  }

  /** False if it had ended already. */
  async stopOne({ tenant, id, process_id }: SandboxReference): Promise<boolean> {
    const sandbox = this.allOf(tenant).find((each) => each.id === id && !each.isEnding);
    if (!sandbox) return false;
    if (process_id === undefined) {
      await this.end(sandbox, 'an administrator ended it');
      return true;
    }
    const process = sandbox.running.find((each) => each.id === process_id && !each.stopCause);
    await process?.stop('an administrator stopped it');
    return process !== undefined;
  }

  private allOf(tenant: string): LastingSandbox[] {
    return [...(this.tenants.get(tenant)?.values() ?? [])];
  }

  private get nowMs(): number {
    return this.clock.now().getTime();
  }

  private find({ caller, workspace }: JobContext): LastingSandbox | undefined {
    return this.tenants.get(caller.tenant)?.get(workspace.root);
  }

  /** Begins a visit, or names the replica to go to. */
  private async enter(context: Visitor, mayBeGuest: boolean): Promise<LastingSandbox | string> {
    const claim = new SandboxClaim(
      context.workspace.volumeRoot,
      context.workspace.root,
      this.replica,
    );
    const known = this.find(context);
    if (known) {
      const holder = await claim.holder();
      // With no holder its files were erased, or the disk has no room for a claim.
      const isKept = holder === this.replica || (holder ? mayBeGuest : known.visits.size > 0);
      if (isKept && !known.isEnding) {
        known.visits.enter();
        return known;
      }
      await this.end(known, MOVED);
    }
    const holder = await claim.take(context.goneInstance);
    if (holder !== this.replica && !mayBeGuest) return holder;
    return this.open(context, claim, await claim.readNote());
  }

  private open(context: JobContext, claim: SandboxClaim, inherited: string): LastingSandbox {
    const {
      tenant,
      context: { agent_id: agentId, user_id: userId },
    } = context.caller;
    const own = this.tenants.get(tenant) ?? new Map<string, LastingSandbox>();
    if (own.size >= SANDBOXES_PER_TENANT_MAX) {
      const idle = [...own.values()].filter(({ isBusy, isEnding }) => !isBusy && !isEnding);
      const [oldest] = idle.sort(byLastUse);
      if (!oldest) throw new Fault('overloaded', "All of this tenant's sandboxes are busy.", 1_000);
      void this.end(oldest, 'its tenant has too many');
    }
    const sandbox = new LastingSandbox(
      { tenant, agentId, userId },
      claim,
      this.nowMs,
      inherited,
      this.replica,
    );
    this.tenants.set(tenant, own.set(context.workspace.root, sandbox));
    sandbox.visits.enter();
    return sandbox;
  }

  private async end(sandbox: LastingSandbox, cause?: string): Promise<void> {
    await sandbox
      .end(cause)
      .catch((error: unknown) => log.warn({ error }, 'A sandbox could not be cleared away'));
    const { tenant } = sandbox.owner;
    const own = this.tenants.get(tenant);
    if (own?.get(sandbox.claim.workspaceRoot) === sandbox) own.delete(sandbox.claim.workspaceRoot);
    if (own?.size === 0) this.tenants.delete(tenant);
  }

  private async sweep(): Promise<void> {
    if (!this.config.isConfirmed) return;
    for (const [tenant, own] of this.tenants) {
      const snapshot = await this.config.snapshot(tenant).catch((error: unknown) => {
        if (!isFault(error, 'not_found')) throw error;
      });
      for (const sandbox of own.values()) {
        if (sandbox.isEnding) continue;
        const cause = snapshot
          ? await this.causeToEnd(sandbox, snapshot)
          : 'its tenant was removed';
        if (cause) void this.end(sandbox, cause);
        else if (snapshot) void sandbox.enforce(snapshot);
      }
    }
  }

  private async causeToEnd(
    sandbox: LastingSandbox,
    snapshot: Snapshot,
  ): Promise<string | undefined> {
    const { agentId } = sandbox.owner;
    if (!snapshot.config.enabled || !agentOf(snapshot, agentId)?.enabled) {
      return 'its agent or tenant was switched off';
    }
    if (sandbox.visits.size > 0) return undefined;
    const { idle_hours, max_age_days } = sandboxFor(snapshot, agentId);
    const { nowMs } = this;
    if (nowMs - sandbox.usedAtMs > idle_hours * HOUR_MS) {
      return `no call had used it for ${idle_hours} hours (sandbox.idle_hours)`;
    }
    if (nowMs - sandbox.startedAtMs > max_age_days * 24 * HOUR_MS) {
      return `it was ${max_age_days} days old (sandbox.max_age_days)`;
    }
    if (!sandbox.isBusy && nowMs - sandbox.confirmedAtMs < CONFIRM_INTERVAL_MS) return undefined;
    sandbox.confirmedAtMs = nowMs;
    const isOurs = (await sandbox.claim.holder()) === this.replica;
    return isOurs || sandbox.visits.size > 0 ? undefined : MOVED;
  }
}

const byLastUse = (one: LastingSandbox, other: LastingSandbox): number =>
  one.usedAtMs - other.usedAtMs;
