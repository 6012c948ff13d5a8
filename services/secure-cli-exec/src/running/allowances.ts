import { totalmem } from 'node:os';
import { quotasFor } from '#config';
import type { Allowance, CommandOutcome, Sandbox } from '#sandbox';
import type { ServiceSettings } from '#service';
import type { Unlisted } from '#workspace';
import { CommandAllowance, type Company } from './command-allowance.ts';
import type { JobContext } from './job.ts';

const MIB = 1024 ** 2;
/** Of the replica's memory. The rest is for the service, and for what grows between two looks. */
export const COMMANDS_MEMORY_SHARE = 3 / 4;
/** Credit is spent by the whole disk's growth, which another's deleting can hide. */
const RENEWAL_INTERVAL_MS = 1_000;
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

/** Holds the commands of this replica, taken together, to their tenants' quotas and to its own size. */
export class Allowances implements Company {
  private readonly running = new Set<CommandAllowance>();
  private readonly memoryMbMax: number;
  private readonly temporaryMbMax: number;

  constructor(settings: ServiceSettings) {
    const replicaMb = Math.min(totalmem(), process.constrainedMemory() || Infinity) / MIB;
    const memoryMb = Math.floor(replicaMb * COMMANDS_MEMORY_SHARE);
    this.memoryMbMax = settings.wholeNumber('TOOLPLANE_COMMANDS_MEMORY_MB', memoryMb);
    this.temporaryMbMax = settings.wholeNumber('TOOLPLANE_COMMANDS_TMP_MB', Infinity);
  }

  /** The same sandbox, but each of its commands is given an allowance. */
  around(sandbox: Sandbox, context: JobContext): Sandbox {
    return {
      check: () => sandbox.check(),
      shell: (script) => sandbox.shell(script),
      run: (command) => this.run(context, (allowance) => sandbox.run({ ...command, allowance })),
    };
  }

  private async run(
    { snapshot, workspace }: JobContext,
    start: (allowance: Allowance) => Promise<CommandOutcome>,
  ): Promise<CommandOutcome> {
    const memoryMbMax = quotasFor(snapshot).sandbox_memory_mb;
    const command = new CommandAllowance(snapshot.tenant, memoryMbMax, workspace, this);
    await command.open();
    this.running.add(command);
    const renewals = setInterval(() => void command.renew(), RENEWAL_INTERVAL_MS);
    const outcome = await start(command).finally(() => {
      clearInterval(renewals);
      this.running.delete(command);
    });
    command.note({ unnamedBytes: 0, scratch: undefined });
    await command.renew();
    if (metFileLimit(outcome, command)) command.revokeForRoom(command.cause);
    return { ...outcome, revocation: command.failure };
  }

  unlistedWith({ tenant, workspace }: CommandAllowance): Unlisted {
    const unlisted = { workspace: 0, tenant: 0 };
    for (const other of this.running) {
      if (other.tenant === tenant) unlisted.tenant += other.unlistedBytes;
      if (other.workspace.root === workspace.root) unlisted.workspace += other.unlistedBytes;
    }
    return unlisted;
  }

  temporaryBytesLeft(): number {
    return this.temporaryMbMax * MIB - sum([...this.running].map((each) => each.unlistedBytes));
  }

  /** Ends the largest command of the tenant that is over, or of the tenant that holds the most. */
  checkMemory({ tenant, memoryMbMax }: CommandAllowance): void {
    const living = [...this.running].filter(({ failure }) => !failure);
    const of = (name: string, commands: CommandAllowance[]): CommandAllowance[] =>
      commands.filter((command) => command.tenant === name);
    // A container's memory is its engine's, and not this replica's.
    const local = living.filter(({ holdings }) => !holdings.container);
    if (memoryOf(of(tenant, living)) > memoryMbMax * MIB) {
      const limit = `${memoryMbMax} MB of memory (quotas.sandbox_memory_mb)`;
      endLargest(of(tenant, living), `This tenant's commands together used over ${limit}`);
    } else if (memoryOf(local) > this.memoryMbMax * MIB) {
      const tenants = [...new Set(local.map((command) => command.tenant))];
      const largest = largestOf(tenants, (name) => memoryOf(of(name, local)));
      endLargest(
        of(largest, local),
        'The server ran short of memory, of which this tenant held most',
      );
    }
  }
}

function endLargest(commands: CommandAllowance[], cause: string): void {
  largestOf(commands, ({ holdings }) => holdings.memoryBytes).revoke({
    code: 'quota_exceeded',
    message: `${cause}, so this command, its largest, was ended. Run fewer at once, or use less.`,
  });
}
