import { Fault } from '#contracts';
import type { SandboxHome } from '../home.ts';
import type { CommandOutcome, SandboxCommand } from '../sandbox.ts';
import { runInContainer } from './container-exec.ts';
import type { Container, ContainerPlan } from './container.ts';

const CONTAINERS_PER_OWNER_MAX = 32;
const SETUP_TIMEOUT_MS = 300_000;
const SETUP_OUTPUT_BYTES_MAX = 4_096;

export interface Sharing {
  /** Whose share of containers this one counts against. */
  owner: string;
  /** Commands of one sandbox share a container if they have the same key. */
  reuseKey: string;
  setup_command: string;
  env: Record<string, string>;
}

interface Lease {
  key: string;
  digest: string;
  owner: string;
  ready: Promise<Container>;
  users: number;
  usedAtMs: number;
}

export interface PoolOptions {
  containersPerOwnerMax?: number;
  onError?: (error: unknown) => void;
}

async function runOrFail(container: Container, command: SandboxCommand): Promise<CommandOutcome> {
  const outcome = await runInContainer(container, command);
  if (!outcome) throw new Error('The container ended as soon as it had started.');
  return outcome;
}

async function setUp(
  container: Container,
  { setup_command, env }: Sharing,
  { workspace, gateFlags, home }: SandboxCommand,
): Promise<void> {
  if (!setup_command) return;
  const { ending, exitCode } = await runOrFail(container, {
    argv: ['/bin/sh', '-c', setup_command],
    environment: env,
    workspace,
    gateFlags,
    home,
    timeoutMs: SETUP_TIMEOUT_MS,
    outputBytesMax: SETUP_OUTPUT_BYTES_MAX,
  });
  if (ending === 'exited' && exitCode === 0) return;
  const how = ending === 'exited' ? `exit code ${exitCode}` : ending;
  throw new Fault('unavailable', `The sandbox's setup_command failed (${how}).`);
}

/** Gives each sandbox its container, which lasts until the sandbox ends or needs a different one. */
export class ContainerPool {
  private readonly leases = new Map<string, Lease>();
  private readonly homes = new WeakSet<SandboxHome>();

  constructor(private readonly options: PoolOptions = {}) {}

  async run(
    plan: ContainerPlan,
    sharing: Sharing,
    command: SandboxCommand,
  ): Promise<CommandOutcome> {
    const { home, isolated } = command;
    if (home && !isolated) {
      const attempt = (): Promise<CommandOutcome | undefined> =>
        this.runShared(this.leaseFor(home, plan, sharing, command), command);
      const outcome = (await attempt()) ?? (await attempt());
      if (!outcome) throw new Error('The container ended as soon as it had started.');
      return outcome;
    }
    const container = await plan.start();
    try {
      // The set-up could run the workspace's scripts, which could stay to watch a credential.
      if (!isolated) await setUp(container, sharing, command);
      return await runOrFail(container, command);
    } finally {
      await container.remove().catch(this.report);
    }
  }

  private readonly report = (error: unknown): void => this.options.onError?.(error);

  private async runShared(
    lease: Lease,
    command: SandboxCommand,
  ): Promise<CommandOutcome | undefined> {
    lease.users += 1;
    try {
      const outcome = await runInContainer(await lease.ready, command);
      if (!outcome) this.forget(lease);
      return outcome;
    } finally {
      lease.users -= 1;
      lease.usedAtMs = performance.now();
      if (this.leases.get(lease.key) !== lease && lease.users === 0) await this.remove(lease);
    }
  }

  private leaseFor(
    home: SandboxHome,
    plan: ContainerPlan,
    sharing: Sharing,
    command: SandboxCommand,
  ): Lease {
    const key = `${home.id} ${command.compartment ?? ''} ${sharing.reuseKey}`;
    const digest = `${plan.digest} ${sharing.setup_command}`;
    const known = this.leases.get(key);
    if (known?.digest === digest) return known;

    const displaced = known ?? this.leastUsedIfFull(sharing.owner);
    if (displaced) this.forget(displaced);
    const room = displaced?.users === 0 ? this.remove(displaced) : Promise.resolve();
    const ready = room.then(() => this.start(plan, sharing, command));
    const lease = { key, digest, owner: sharing.owner, ready, users: 0, usedAtMs: 0 };
    this.leases.set(key, lease);
    const forget = (): void => this.forget(lease);
    ready.then(({ gone }) => gone).then(forget, forget);
    if (!this.homes.has(home)) home.beforeEnd(() => this.removeAllOf(home));
    this.homes.add(home);
    return lease;
  }

  private leastUsedIfFull(owner: string): Lease | undefined {
    const { containersPerOwnerMax: countMax = CONTAINERS_PER_OWNER_MAX } = this.options;
    const owned = [...this.leases.values()].filter((lease) => lease.owner === owner);
    if (owned.length < countMax) return undefined;
    const idle = owned.filter(({ users }) => users === 0);
    const [oldest] = idle.sort((one, other) => one.usedAtMs - other.usedAtMs);
    if (oldest) return oldest;
    throw new Fault('overloaded', `All ${countMax} containers of this tenant are busy.`, 1_000);
  }

  private async start(
    plan: ContainerPlan,
    sharing: Sharing,
    command: SandboxCommand,
  ): Promise<Container> {
    const container = await plan.start();
    await setUp(container, sharing, command).catch(async (error: unknown) => {
      await container.remove().catch(this.report);
      throw error;
    });
    return container;
  }

  private forget(lease: Lease): void {
    if (this.leases.get(lease.key) === lease) this.leases.delete(lease.key);
  }

  private async remove({ ready }: Lease): Promise<void> {
    const container = await ready.catch(() => undefined);
    await container?.remove().catch(this.report);
  }

  private async removeAllOf({ id }: SandboxHome): Promise<void> {
    const own = [...this.leases.values()].filter(({ key }) => key.startsWith(`${id} `));
    for (const lease of own) this.forget(lease);
    await Promise.all(own.map((lease) => this.remove(lease)));
  }
}
