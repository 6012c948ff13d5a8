import { readFileSync } from 'node:fs';
import { availableParallelism, totalmem } from 'node:os';
import { isContainer, agentOf, quotasFor, type SandboxConfig, type Snapshot } from '#config';
import { type ErrorCode, Fault } from '#contracts';
import type { Allowance, CommandOutcome, Sandbox, SandboxHome } from '#sandbox';
import type { ServiceSettings } from '#service';
import type { Unlisted } from '#workspace';
import { CommandAllowance, type Company, SLACK_BYTES } from './command-allowance.ts';
import { paces } from './cpu-shares.ts';
import type { JobContext } from './job.ts';
import type { MeteredCommand } from './metered-run.ts';
import { TemporaryFolder } from './temporary-folder.ts';

const MIB = 1024 ** 2;
/** Of the replica's memory. The rest is for the service, and for what grows between two looks. */
export const COMMANDS_MEMORY_SHARE = 3 / 4;
/** Credit is spent by the whole disk's growth, which another's deleting can hide. */
const RENEWAL_INTERVAL_MS = 1_000;
/** After this many, a command that has not run since the last is left alone. */
const EAGER_RENEWALS = 10;
/** Of the commands' memory. Past it, the tenant that holds most can start nothing more. */
const ADMISSION_SHARE = 0.9;
const RETRY_AFTER_MS = 5_000;
const PACING_INTERVAL_MS = 250;
const EXIT_FILE_TOO_LARGE = 153;
/** How a shell reports the signal for a write past the limit on a file, and others the error. */
const SIGNALLED = /File size limit exceeded/;
const ERRNO_NAMED = /\[Errno 27\]|\bEFBIG: /;
/** Programs and servers say this of their own limits too. */
const ERRNO_IN_WORDS = /: File too large$/im;

/** Such a write leaves nothing to measure if the file was sparse, is gone, or stayed empty. */
function metFileLimit({ exitCode, stderr }: CommandOutcome, { fileBytesMax }: Allowance): boolean {
  const text = stderr.head + stderr.tail;
  if (exitCode === EXIT_FILE_TOO_LARGE || SIGNALLED.test(text)) return true;
  if (fileBytesMax === 0) return ERRNO_NAMED.test(text) || ERRNO_IN_WORDS.test(text);
  return exitCode !== 0 && ERRNO_NAMED.test(text);
}

const sum = (numbers: Iterable<number>): number => [...numbers].reduce((a, b) => a + b, 0);

function memoryOf(commands: CommandAllowance[]): number {
  const holders = commands.map(({ holdings }) => {
    return [holdings.container ?? holdings, holdings.memoryBytes] as const;
  });
  return sum(new Map<unknown, number>(holders).values());
}

const largestOf = <Item>(items: Item[], sizeOf: (item: Item) => number): Item =>
  items.reduce((largest, item) => (sizeOf(item) > sizeOf(largest) ? item : largest));

/** The default is for containers. Here it would slow a build while the other processors stand idle. */
const writtenCpus = (snapshot: Snapshot, agentId: string): number =>
  agentOf(snapshot, agentId)?.sandbox.cpus ??
  snapshot.config.sandbox.cpus ??
  snapshot.platform.sandbox.cpus ??
  Infinity;

/** Those of the machine, or as many as the service's container may use. */
function replicaCpus(): number {
  try {
    const [quota, period] = readFileSync('/sys/fs/cgroup/cpu.max', 'utf8').split(' ').map(Number);
    return Math.min(availableParallelism(), Number(quota) / Number(period) || Infinity);
  } catch {
    return availableParallelism();
  }
}

/** Holds the commands of this replica, taken together, to their tenants' quotas and to its own size. */
export class Allowances implements Company {
  private readonly running = new Set<CommandAllowance>();
  /** Those that have ended since the processors were last divided. */
  private readonly departed: CommandAllowance[] = [];
  private readonly folders = new WeakMap<SandboxHome, TemporaryFolder>();
  /** Those of idle sandboxes that hold something. */
  private readonly lasting = new Set<TemporaryFolder>();
  private readonly cpus = replicaCpus();
  private pacing?: NodeJS.Timeout;
  private pacedAtMs = 0;
  private readonly memoryMbMax: number;
  private readonly temporaryMbMax: number;

  constructor(settings: ServiceSettings) {
    const replicaMb = Math.min(totalmem(), process.constrainedMemory() || Infinity) / MIB;
    const memoryMb = Math.floor(replicaMb * COMMANDS_MEMORY_SHARE);
    this.memoryMbMax = settings.wholeNumber('TOOLPLANE_COMMANDS_MEMORY_MB', memoryMb);
    this.temporaryMbMax = settings.wholeNumber('TOOLPLANE_COMMANDS_TMP_MB', Infinity);
  }

  /** The same sandbox, but each of its commands is given an allowance. */
  around(sandbox: Sandbox, config: SandboxConfig, context: JobContext): Sandbox {
    return {
      check: () => sandbox.check(),
      shell: (script) => sandbox.shell(script),
      run: (command) => this.run(sandbox, command, config, context),
    };
  }

  private async run(
    sandbox: Sandbox,
    command: MeteredCommand,
    config: SandboxConfig,
    { caller, snapshot, workspace }: JobContext,
  ): Promise<CommandOutcome> {
    const { tenant } = snapshot;
    if (!isContainer(config.backend)) this.admit(tenant);
    const home = command.isolated ? undefined : command.home;
    const temporary = home
      ? this.folderOf(home, tenant, workspace.root)
      : new TemporaryFolder(tenant, workspace.root, true);
    const memoryMbMax = quotasFor(snapshot).sandbox_memory_mb;
    const allowance = new CommandAllowance(tenant, memoryMbMax, workspace, config, temporary, this);
    allowance.cpusMax = writtenCpus(snapshot, caller.context.agent_id);
    allowance.onCpu = command.onCpu;
    await allowance.open();
    const outcome = await this.during(allowance, () => sandbox.run({ ...command, allowance }));
    allowance.note({ unnamedBytes: 0 });
    if (home) this.lasting.add(temporary);
    await allowance.review();
    if (metFileLimit(outcome, allowance)) allowance.revokeForRoom(allowance.cause);
    const revocation = allowance.failure;
    if (home && revocation && allowance.lackedRoom && (await this.free(home, temporary))) {
      revocation.message += ' The temporary folders were emptied.';
    }
    if (temporary.usage.bytes <= SLACK_BYTES || home?.ended.aborted) this.lasting.delete(temporary);
    return { ...outcome, revocation };
  }

  private async during<Value>(
    command: CommandAllowance,
    work: () => Promise<Value>,
  ): Promise<Value> {
    this.running.add(command);
    command.setPace(command.cpusMax);
    if (!this.pacing) this.pacedAtMs = performance.now();
    this.pacing ??= setInterval(() => this.divideCpus(), PACING_INTERVAL_MS).unref();
    let count = 0;
    const renewals = setInterval(() => {
      if ((count += 1) <= EAGER_RENEWALS || command.hasRun) void command.review();
    }, RENEWAL_INTERVAL_MS);
    try {
      return await work();
    } finally {
      clearInterval(renewals);
      this.running.delete(command);
      if (command.recentCpuMs > 0) this.departed.push(command);
    }
  }

  private folderOf(home: SandboxHome, tenant: string, root: string): TemporaryFolder {
    const known = this.folders.get(home);
    if (known) return known;
    const folder = new TemporaryFolder(tenant, root);
    this.folders.set(home, folder);
    home.ended.addEventListener('abort', () => this.lasting.delete(folder));
    return folder;
  }

  /** What a command left there would otherwise stop each later one. */
  private async free(home: SandboxHome, temporary: TemporaryFolder): Promise<boolean> {
    const isInUse = [...this.running].some((other) => other.temporary === temporary);
    if (isInUse || temporary.usage.bytes <= SLACK_BYTES) return false;
    await home.empty();
    await temporary.measure();
    return true;
  }

  private *unlisted(): Generator<{ folder: TemporaryFolder; bytes: number }> {
    const folders = new Set(this.lasting);
    for (const { temporary, holdings } of this.running) {
      folders.add(temporary);
      yield { folder: temporary, bytes: holdings.unnamedBytes };
    }
    for (const folder of folders) yield { folder, bytes: folder.usage.bytes };
  }

  unlistedWith({ tenant, workspace }: CommandAllowance): Unlisted {
    const unlisted = { workspace: 0, tenant: 0 };
    for (const { folder, bytes } of this.unlisted()) {
      if (folder.tenant === tenant) unlisted.tenant += bytes;
      if (folder.workspaceRoot === workspace.root) unlisted.workspace += bytes;
    }
    return unlisted;
  }

  temporaryBytesLeft(): number {
    return this.temporaryMbMax * MIB - sum([...this.unlisted()].map(({ bytes }) => bytes));
  }

  /** Ends the largest command of the sandbox or tenant that is over, or of the tenant that holds most. */
  checkHoldings({ tenant, memoryMbMax, temporary, config }: CommandAllowance): void {
    const local = this.local();
    const ofTenant = this.living().filter((command) => command.tenant === tenant);
    // The launcher holds each command to these limits, and a container all that it holds.
    const neighbours = local.filter((command) => command.temporary === temporary);
    const isShared = neighbours.length > 1 && config.backend === 'landlock';
    const together = "This sandbox's commands together";
    if (isShared && sum(neighbours.map(processesOf)) > config.max_processes) {
      const limit = `${config.max_processes} processes (sandbox.max_processes)`;
      endLargest(neighbours, `${together} ran over ${limit}`, 'tool_failed', processesOf);
    } else if (isShared && memoryOf(neighbours) > config.memory_mb * MIB) {
      const limit = `${config.memory_mb} MB of memory (sandbox.memory_mb)`;
      endLargest(neighbours, `${together} used over ${limit}`, 'tool_failed');
    } else if (memoryOf(ofTenant) > memoryMbMax * MIB) {
      const limit = `${memoryMbMax} MB of memory (quotas.sandbox_memory_mb)`;
      endLargest(ofTenant, `This tenant's commands together used over ${limit}`);
    } else if (memoryOf(local) > this.memoryMbMax * MIB) {
      const cause = 'The server ran short of memory, of which this tenant held most';
      endLargest(ofLargestTenant(local), cause);
    }
  }

  private admit(tenant: string): void {
    const local = this.local();
    if (memoryOf(local) <= this.memoryMbMax * MIB * ADMISSION_SHARE) return;
    if (ofLargestTenant(local)[0]?.tenant !== tenant) return;
    const message =
      'The server is short of memory, of which this tenant holds most, so the command did not ' +
      'start. Stop a background process, or try again later.';
    throw new Fault('overloaded', message, RETRY_AFTER_MS);
  }

  private divideCpus(): void {
    const elapsedMs = performance.now() - this.pacedAtMs;
    this.pacedAtMs += elapsedMs;
    const users = [...this.local(), ...this.departed.splice(0)].map((command) => {
      const { tenant, temporary: sandbox, cpusMax, recentCpuMs } = command;
      command.recentCpuMs = 0;
      return { command, tenant, sandbox, cpusMax, used: recentCpuMs / elapsedMs };
    });
    for (const [{ command }, cpus] of paces(this.cpus, users)) command.setPace(cpus);
    if (this.running.size > 0) return;
    clearInterval(this.pacing);
    this.pacing = undefined;
  }

  private living(): CommandAllowance[] {
    return [...this.running].filter(({ failure }) => !failure);
  }

  /** A container's memory and processors are its engine's, and not this replica's. */
  private local(): CommandAllowance[] {
    return this.living().filter(({ config }) => !isContainer(config.backend));
  }
}

const processesOf = ({ holdings }: CommandAllowance): number => holdings.processCount;

function ofLargestTenant(commands: CommandAllowance[]): CommandAllowance[] {
  const tenants = [...new Set(commands.map(({ tenant }) => tenant))];
  const groups = tenants.map((name) => commands.filter(({ tenant }) => tenant === name));
  return largestOf(groups, memoryOf);
}

function endLargest(
  commands: CommandAllowance[],
  cause: string,
  code: ErrorCode = 'quota_exceeded',
  sizeOf = ({ holdings }: CommandAllowance): number => holdings.memoryBytes,
): void {
  largestOf(commands, sizeOf).revoke({
    code,
    message: `${cause}, so this command, its largest, was ended. Run fewer at once, or use less.`,
  });
}
