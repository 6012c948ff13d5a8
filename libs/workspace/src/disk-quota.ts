import { Fault } from '#contracts';

import { CHECKPOINTS_SUFFIX } from './checkpointed.ts';
import { volumeAt } from './disk.ts';
import { Meter } from './meter.ts';
import { shareOf, type Space, spaceAt } from './space.ts';
import { DEPTH_MAX, ENTRY_BYTES, type Usage } from './usage.ts';

const MIB = 1024 ** 2;
/** Of a disk that is too small for the quotas, so that whoever comes next finds room too. */
const TENANT_SHARE = 4 / 5;
const WORKSPACE_SHARE = 2 / 3;
/** With this much left, nothing waits for a routine measurement. */
const AMPLE: Usage = { bytes: 256 * MIB, entries: 20_000 };
const NOT_WRITTEN = 'nothing was written';
const DISK_FULL = 'The disk is full, but for a reserve that the servers need';

export interface DiskLimits {
  disk_mb: number;
  workspace_disk_mb: number;
}

/** Bytes that count, though no folder of the volume shows them. */
export interface Unlisted {
  workspace: number;
  tenant: number;
}

export interface Room {
  /** What may still be added. Negative past a limit. */
  left: Usage;
  /** The lowest limit, which no one file can pass. */
  limitBytes: number;
  /** At most this much is held by the workspace, and by its team if that was asked about. */
  held: Usage;
  /** Names the nearest limit, as a sentence without its stop. */
  cause: string;
  space: Space;
}

/** Calls `write`, which adds `bytes` to a file or to its draft, or else throws `quota_exceeded`. */
export type Spend = (bytes: number, write: () => Promise<void>) => Promise<void>;

interface Account {
  meter: Meter;
  holder: string;
  key: keyof DiskLimits;
  share: number;
  unlisted?: keyof Unlisted;
}

const NOTHING_UNLISTED: Unlisted = { workspace: 0, tenant: 0 };

export const noRoom = (cause: string, effect: string): Fault =>
  new Fault(
    'quota_exceeded',
    `${cause}, so ${effect}. Reading still works: delete what is not needed, such as with exec rm.`,
  );

/** Says how much a workspace may still write, within its own quota, its tenant's and the disk. */
export class DiskQuota {
  constructor(
    readonly volumeRoot: string,
    private readonly roots: { root: string; teamRoot?: string; tenantFolder: string },
    private readonly limits: DiskLimits,
  ) {}

  /** For a command, which can write to the team's folder too. Exact if less is left than `wanted`. */
  room(wanted: Usage, unlisted = NOTHING_UNLISTED): Promise<Room> {
    const accounts = this.accounts(this.roots.root, this.roots.teamRoot);
    return this.decide(accounts, wanted, unlisted, (room) => room);
  }

  /** Walks what is near a limit, since a command's growth is unseen if another freed as much. */
  async recount(): Promise<void> {
    const space = await spaceAt(this.volumeRoot);
    const accounts = this.accounts(this.roots.root, this.roots.teamRoot);
    const near = accounts.filter(
      (account) => account.meter.isQuick && !this.isAmple(account, space),
    );
    await Promise.all(near.map(({ meter }) => meter.measure()));
  }

  /** For one file under `area`, which frees `replacedBytes` when it is published. */
  spender(area: string, replacedBytes = 0): Spend {
    const accounts = this.accounts(area);
    let totalBytes = 0;
    return async (bytes, write) => {
      totalBytes += bytes;
      // Making a file smaller is one way to get below a quota.
      const isShrinking = replacedBytes > 0 && totalBytes <= replacedBytes;
      const wanted = { bytes: bytes - replacedBytes, entries: 1 };
      await this.decide(accounts, wanted, NOTHING_UNLISTED, ({ left, cause, space }) => {
        if (!isShrinking && !fits(wanted, left)) throw noRoom(cause, NOT_WRITTEN);
        if (bytes > Math.max(0, space.room.bytes)) throw noRoom(DISK_FULL, NOT_WRITTEN);
        for (const { meter } of accounts) meter.pendingBytes += bytes;
      });
      await write().finally(() => {
        for (const { meter } of accounts) {
          meter.pendingBytes -= bytes;
          meter.writtenBytes += bytes;
        }
      });
    };
  }

  /** `use` is called in the turn that works out the room, so that no two writes are given the same. */
  private async decide<Value>(
    accounts: Account[],
    wanted: Usage,
    unlisted: Unlisted,
    use: (room: Room) => Value,
  ): Promise<Value> {
    await Promise.all(
      accounts.map((account) => account.meter.keepFresh((space) => this.isAmple(account, space))),
    );
    const measured = new Set<Account>();
    for (;;) {
      const space = await spaceAt(this.volumeRoot);
      const rooms = accounts.map((account) => {
        const usage = account.meter.usage(measured.has(account) ? undefined : space);
        return this.roomOf(
          account,
          usage,
          account.unlisted ? unlisted[account.unlisted] : 0,
          space,
        );
      });
      const isShort = rooms.map(({ left }) => !fits(wanted, left));
      // Near the tenant's limit, it also matters whether it is this workspace that grew.
      const unsure = accounts.filter(
        (account, index) => !measured.has(account) && (isShort[index] || isShort.at(-1)),
      );
      if (unsure.length === 0) return use(rooms.reduce(tighterOf));
      await Promise.all(unsure.map(({ meter }) => meter.measure()));
      for (const account of unsure) measured.add(account);
    }
  }

  private isAmple(account: Account, space: Space): boolean {
    return fits(AMPLE, this.roomOf(account, account.meter.usage(space), 0, space).left);
  }

  private roomOf(account: Account, usage: Usage, unlistedBytes: number, space: Space): Room {
    const { holder, key, share } = account;
    // What cannot be counted stops the workspace that holds it, and not its whole tenant.
    const isUnknown = usage.isTooDeep && key === 'workspace_disk_mb';
    const bytes = isUnknown ? Number.MAX_SAFE_INTEGER : usage.bytes + unlistedBytes;
    const quotaBytes = this.limits[key] * MIB;
    const limitBytes = Math.min(quotaBytes, shareOf(share, space.room.bytes, bytes));
    const entriesMax = shareOf(share, space.room.entries, usage.entries);
    const left = { bytes: limitBytes - bytes, entries: entriesMax - usage.entries };
    let cause = `${holder} has no room left in its ${this.limits[key]} MB (quotas.${key})`;
    if (limitBytes < quotaBytes) cause = `${holder} has no room left in its share of the disk`;
    if (left.entries < 1) cause = `${holder} holds as many files as its share of the disk allows`;
    if (isUnknown) cause = `${holder} has folders nested more than ${DEPTH_MAX} deep`;
    if (space.room.bytes <= 0) cause = DISK_FULL;
    const held = key === 'disk_mb' ? { bytes: 0, entries: 0 } : { bytes, entries: usage.entries };
    return { left, limitBytes, held, cause, space };
  }

  private accounts(...areas: (string | undefined)[]): Account[] {
    const { volumeRoot, roots } = this;
    const tenant: Account = {
      meter: Meter.of(volumeRoot, `${volumeAt(volumeRoot).root}/${roots.tenantFolder}`),
      holder: 'This tenant',
      key: 'disk_mb',
      share: TENANT_SHARE,
      unlisted: 'tenant',
    };
    const accountOf = (area: string): Account => ({
      meter: Meter.of(volumeRoot, area, `${area}.staging`, area + CHECKPOINTS_SUFFIX),
      key: 'workspace_disk_mb',
      share: WORKSPACE_SHARE,
      ...(area === roots.teamRoot
        ? { holder: 'The folder team/' }
        : { holder: 'This workspace', unlisted: 'workspace' }),
    });
    return [...areas.flatMap((area) => (area ? [accountOf(area)] : [])), tenant];
  }
}

const fits = (wanted: Usage, left: Usage): boolean =>
  wanted.bytes <= left.bytes && wanted.entries <= left.entries;

const spareBytesOf = ({ left }: Room): number =>
  left.entries < 1 ? Math.min(left.bytes, left.entries * ENTRY_BYTES) : left.bytes;

function tighterOf(one: Room, other: Room): Room {
  return {
    ...(spareBytesOf(other) < spareBytesOf(one) ? other : one),
    left: {
      bytes: Math.min(one.left.bytes, other.left.bytes),
      entries: Math.min(one.left.entries, other.left.entries),
    },
    limitBytes: Math.min(one.limitBytes, other.limitBytes),
    held: {
      bytes: one.held.bytes + other.held.bytes,
      entries: one.held.entries + other.held.entries,
    },
  };
}
