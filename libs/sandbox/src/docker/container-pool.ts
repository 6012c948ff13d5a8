import { randomBytes } from 'node:crypto';
import type Docker from 'dockerode';
import { Fault } from '#contracts';
import { type ContainerPlan, LABELS } from './container-plan.ts';
import { type DockerEngine, statusOf } from './docker-engine.ts';

const CONTAINERS_PER_OWNER_MAX = 32;
const MINUTE_MS = 60_000;
const HOUR_MS = 60 * MINUTE_MS;
const PRUNE_INTERVAL_MAX_MS = 24 * HOUR_MS;

interface Lease {
  owner: string;
  ready: Promise<void>;
  users: number;
  usedAtMs: number;
}

export interface PoolOptions {
  now?: () => number;
  containersPerOwnerMax?: number;
  onError?: (error: unknown) => void;
}

/** Starts, shares and prunes containers. Replicas on one engine find each other's by name. */
export class ContainerPool {
  private readonly leases = new Map<string, Lease>();
  /** For containers that another process started, idleness counts from here. */
  private firstSeenAtMs = new Map<string, number>();
  private pruning?: { timer: NodeJS.Timeout; intervalMs: number };
  private readonly now: () => number;

  constructor(
    readonly engine: DockerEngine,
    private readonly options: PoolOptions = {},
  ) {
    this.now = options.now ?? Date.now;
  }

  /** `setUp` runs once in a new container, before anyone else can find it. */
  async share<Value>(
    plan: ContainerPlan,
    setUp: (container: string) => Promise<void>,
    use: () => Promise<Value>,
  ): Promise<Value> {
    const lease = this.leases.get(plan.name) ?? this.lease(plan, setUp);
    lease.users += 1;
    try {
      await lease.ready;
      return await use();
    } catch (error) {
      if (this.leases.get(plan.name) === lease) this.leases.delete(plan.name);
      throw error;
    } finally {
      lease.users -= 1;
      lease.usedAtMs = this.now();
    }
  }

  /** A container for one use. */
  async borrow<Value>(plan: ContainerPlan, use: (name: string) => Promise<Value>): Promise<Value> {
    const name = `${plan.name}-${randomBytes(6).toString('hex')}`;
    try {
      await this.engine.ask(async (docker) => {
        const container = await docker.createContainer({ ...plan.options, name });
        await container.start();
      });
      return await use(name);
    } finally {
      await this.engine.remove(name).catch((error: unknown) => this.options.onError?.(error));
    }
  }

  /** The shortest interval that any configuration has asked for is kept. */
  pruneEvery(minutes: number): void {
    const intervalMs = Math.min(minutes * MINUTE_MS, PRUNE_INTERVAL_MAX_MS);
    if (this.pruning && this.pruning.intervalMs <= intervalMs) return;
    clearTimeout(this.pruning?.timer);
    const prune = async (): Promise<void> => {
      await this.prune().catch((error: unknown) => this.options.onError?.(error));
      this.pruning?.timer.refresh();
    };
    this.pruning = { timer: setTimeout(() => void prune(), intervalMs).unref(), intervalMs };
  }

  async prune(): Promise<void> {
    const filters = { label: [LABELS.owner] };
    const listed = await this.engine.ask((docker) => docker.listContainers({ all: true, filters }));
    const seen = listed.map(({ Id }) => [Id, this.firstSeenAtMs.get(Id) ?? this.now()] as const);
    this.firstSeenAtMs = new Map(seen);
    for (const container of listed) {
      const name = container.Names[0]?.slice(1) ?? container.Id;
      if (this.hasExpired(name, container)) await this.removeIfIdle(name);
    }
  }

  async close(): Promise<void> {
    clearTimeout(this.pruning?.timer);
    this.pruning = undefined;
    await Promise.allSettled([...this.leases.keys()].map((name) => this.removeIfIdle(name)));
  }

  private hasExpired(name: string, { Id, Created, Labels }: Docker.ContainerInfo): boolean {
    const usedAtMs = this.leases.get(name)?.usedAtMs ?? this.firstSeenAtMs.get(Id) ?? this.now();
    const idleHours = (this.now() - usedAtMs) / HOUR_MS;
    const ageDays = (this.now() - Created * 1000) / (24 * HOUR_MS);
    return (
      idleHours > Number(Labels[LABELS.idleHours]) || ageDays > Number(Labels[LABELS.maxAgeDays])
    );
  }

  private async removeIfIdle(name: string): Promise<void> {
    const found = await this.engine.find((docker) => docker.getContainer(name).inspect());
    if (found?.ExecIDs?.length || this.leases.get(name)?.users) return;
    this.leases.delete(name);
    if (found) await this.engine.remove(found.Id);
  }

  private lease(plan: ContainerPlan, setUp: (container: string) => Promise<void>): Lease {
    const evicted = this.makeRoomFor(plan.owner);
    const ready = evicted.then(() => this.start(plan, setUp));
    const lease = { owner: plan.owner, ready, users: 0, usedAtMs: this.now() };
    this.leases.set(plan.name, lease);
    return lease;
  }

  private makeRoomFor(owner: string): Promise<void> {
    const { containersPerOwnerMax: countMax = CONTAINERS_PER_OWNER_MAX } = this.options;
    const owned = [...this.leases].filter(([, lease]) => lease.owner === owner);
    if (owned.length < countMax) return Promise.resolve();
    const idle = owned.filter(([, lease]) => lease.users === 0);
    const [oldest] = idle.sort(([, one], [, other]) => one.usedAtMs - other.usedAtMs)[0] ?? [];
    if (!oldest) {
      throw new Fault('overloaded', `All ${countMax} containers of this tenant are busy.`, 1_000);
    }
    this.leases.delete(oldest);
    return this.removeIfIdle(oldest);
  }

  private async start(plan: ContainerPlan, setUp: (name: string) => Promise<void>): Promise<void> {
    const found = await this.engine.find((docker) => docker.getContainer(plan.name).inspect());
    if (found?.State.Running) return;
    if (found) await this.engine.remove(found.Id);
    await this.borrow(plan, async (draft) => {
      await setUp(draft);
      try {
        await this.engine.ask((docker) => docker.getContainer(draft).rename({ name: plan.name }));
      } catch (error) {
        const anotherReplicaWasFirst = statusOf(error) === 409;
        if (!anotherReplicaWasFirst) throw error;
      }
    });
  }
}
