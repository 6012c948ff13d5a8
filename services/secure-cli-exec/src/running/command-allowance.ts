import type { SandboxConfig } from '#config';
import { type Failure, messageOf } from '#contracts';
import type { Allowance, Holdings } from '#sandbox';
import {
  ENTRY_BYTES,
  noRoom,
  type Room,
  shareOf,
  spaceAt,
  type Unlisted,
  type Usage,
  type Workspace,
} from '#workspace';
import { TEMPORARY_VOLUME, type TemporaryFolder } from './temporary-folder.ts';

const MIB = 1024 ** 2;
/** So that others' writing does not keep a command that is near a limit standing still. */
const CREDIT_MIN: Usage = { bytes: MIB, entries: 64 };
/** One that began with no room can make only empty files. */
const CREDIT_BYTES_WITHOUT_ROOM = 16 * MIB;
/** Growth below this is the private folder itself, or a lock file that deleting takes. */
export const SLACK_BYTES = 16 * ENTRY_BYTES;
/** A tenant's, of the place for temporary files. */
const TEMPORARY_SHARE = 2 / 3;
const NO_TEMPORARY_ROOM = 'This tenant has no room left in its share of the temporary folders';

/** The commands that run beside this one, itself included. */
export interface Company {
  unlistedWith(command: CommandAllowance): Unlisted;
  /** What the replica's bound on temporary files leaves. */
  temporaryBytesLeft(): number;
  checkHoldings(command: CommandAllowance): void;
}

/** Ends a command that makes its workspace grow past a limit. One that reads or deletes goes on. */
export class CommandAllowance implements Allowance {
  readonly holdings: Holdings = { memoryBytes: 0, processCount: 0, unnamedBytes: 0 };
  readonly revoked: Promise<unknown>;
  readonly volume: string;
  /** Why it was revoked. */
  failure?: Failure;
  credit = CREDIT_MIN;
  fileBytesMax = 0;
  /** Names the limit that is nearest. */
  cause = '';
  /** Whether it was revoked for want of disk. */
  lackedRoom = false;
  /** For its sandbox, whatever is idle. */
  cpusMax = Infinity;
  /** Since the processors were last divided. */
  recentCpuMs = 0;
  onCpu?: (usedMs: number) => void;
  /** Since it was last renewed. */
  hasRun = false;
  private pace = Infinity;
  private limitCpu?: (cpus: number) => void;
  private heldBytes = 0;
  private announceRevoked!: (failure: Failure) => void;

  constructor(
    readonly tenant: string,
    /** For all of the tenant's commands. */
    readonly memoryMbMax: number,
    readonly workspace: Workspace,
    readonly config: SandboxConfig,
    /** The commands of one sandbox have the same. */
    readonly temporary: TemporaryFolder,
    private readonly company: Company,
  ) {
    this.volume = workspace.quota.volumeRoot;
    this.revoked = new Promise((resolve) => (this.announceRevoked = resolve));
  }

  /** Before the command starts. With no room left, it can write to no file. */
  async open(): Promise<void> {
    const { left, limitBytes, held, cause } = await this.room(0);
    const hasRoom = left.bytes >= ENTRY_BYTES && left.entries >= 1;
    this.fileBytesMax = hasRoom ? Math.floor(limitBytes) : 0;
    this.heldBytes = held.bytes;
    this.cause = cause;
    this.credit = this.creditOf(left, await this.temporaryLeft());
  }

  note(holdings: Partial<Holdings>): void {
    Object.assign(this.holdings, holdings);
    if (holdings.scratch) this.temporary.path = holdings.scratch;
    if (holdings.memoryBytes) this.company.checkHoldings(this);
  }

  noteCpu(usedMs: number): void {
    this.recentCpuMs += usedMs;
    this.onCpu?.(usedMs);
    this.hasRun = true;
  }

  onPace(limit: (cpus: number) => void): void {
    this.limitCpu = limit;
    if (this.pace < Infinity) limit(this.pace);
  }

  setPace(cpus: number): void {
    if (cpus !== this.pace) this.limitCpu?.(cpus);
    this.pace = cpus;
  }

  renew(wantedBytes = 0): Promise<Usage | undefined> {
    return this.judge(this.temporary.measure(), wantedBytes);
  }

  /** As `renew`, when no credit has run out. */
  async review(): Promise<void> {
    await this.judge(
      Promise.all([this.temporary.measureSoon(), this.workspace.quota.recount()]),
      0,
    );
  }

  private async judge(measured: Promise<unknown>, wantedBytes: number): Promise<Usage | undefined> {
    try {
      this.hasRun = false;
      await measured;
      const { usage } = this.temporary;
      const [room, temporary] = [await this.room(wantedBytes), await this.temporaryLeft()];
      if (this.isExcessive(room, wantedBytes)) this.revokeForRoom(room.cause);
      const usesTemporary = usage.bytes + this.holdings.unnamedBytes > SLACK_BYTES;
      if (usage.isTooDeep || (isNegative(temporary) && usesTemporary)) {
        this.revokeForRoom(NO_TEMPORARY_ROOM);
      }
      return this.failure ? undefined : this.creditOf(room.left, temporary, wantedBytes);
    } catch (error) {
      const message = `The command was ended, since its disk cannot be measured: ${messageOf(error)}`;
      this.revoke({ code: 'unavailable', message });
      return undefined;
    }
  }

  revokeForRoom(cause: string): void {
    const effect =
      this.fileBytesMax === 0
        ? 'the command could write to no file'
        : 'the command was cut short, and what it wrote is still there and may be incomplete';
    this.lackedRoom ||= !this.failure;
    this.revoke(noRoom(cause, effect).failure);
  }

  revoke(failure: Failure): void {
    this.failure ??= failure;
    this.announceRevoked(failure);
  }

  private isExcessive({ left, held, space }: Room, wantedBytes: number): boolean {
    const isOver = isNegative(left);
    const hasGrown = held.bytes > this.heldBytes + SLACK_BYTES;
    this.heldBytes = isOver ? Math.min(this.heldBytes, held.bytes) : held.bytes;
    if (wantedBytes > Math.max(0, Math.min(left.bytes, this.fileBytesMax))) return true;
    // A command can hide what it holds, so the last of the reserve is kept from all who can write.
    return (isOver && hasGrown) || (space.isCritical && this.fileBytesMax > 0);
  }

  private room(wantedBytes: number): Promise<Room> {
    const wanted = { ...CREDIT_MIN, bytes: CREDIT_MIN.bytes + wantedBytes };
    return this.workspace.quota.room(wanted, this.company.unlistedWith(this));
  }

  private async temporaryLeft(): Promise<Usage> {
    const { room } = await spaceAt(TEMPORARY_VOLUME);
    const roomBytes = Math.min(room.bytes, this.company.temporaryBytesLeft());
    const { tenant } = this.company.unlistedWith(this);
    const { entries } = this.temporary.usage;
    return {
      bytes: shareOf(TEMPORARY_SHARE, roomBytes, tenant) - tenant,
      entries: shareOf(TEMPORARY_SHARE, room.entries, entries) - entries,
    };
  }

  private creditOf(left: Usage, temporary: Usage, wantedBytes = 0): Usage {
    const bytes = Math.floor(Math.min(left.bytes, temporary.bytes));
    // Empty files count as bytes too, so no more than this many can ever be made.
    const entries = Math.floor(Math.min(left.entries, temporary.entries, bytes / ENTRY_BYTES));
    const bytesMin = this.fileBytesMax === 0 ? CREDIT_BYTES_WITHOUT_ROOM : CREDIT_MIN.bytes;
    return {
      bytes: Math.max(bytes, wantedBytes + bytesMin),
      entries: Math.max(entries, CREDIT_MIN.entries),
    };
  }
}

const isNegative = ({ bytes, entries }: Usage): boolean => bytes < 0 || entries < 0;
