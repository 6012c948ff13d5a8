import { pause } from '#concurrency';
import { spaceAt, type Usage } from '#workspace';

/** About the most that a command can write, from which follows how soon to look again. */
const BYTES_PER_MS = 4 * 1024 ** 2;
const LOOK_INTERVAL_MS_MIN = 2;
const LOOK_INTERVAL_MS_MAX = 50;

/** What a running command holds that no folder of the volume shows. */
export interface Holdings {
  memoryBytes: number;
  processCount: number;
  /** In files that are open but deleted. */
  unnamedBytes: number;
  /** Its sandbox's private folder, if that is on this machine's disk. */
  scratch?: string;
  /** The container that the figures are of, with every command in it. */
  container?: string;
}

/** A command's part of what it shares with others. The backend measures, and its caller judges. */
export interface Allowance {
  readonly volume: string;
  readonly fileBytesMax: number;
  /** How much the disks may grow, by anyone's doing, before `renew` is due. */
  readonly credit: Usage;
  /** Resolves if the command must end at once. */
  readonly revoked: Promise<unknown>;
  note(holdings: Partial<Holdings>): void;
  /** Adds to the processor time that it has used on this machine. */
  noteCpu(usedMs: number): void;
  /** `limit` is told how many processors the command may keep busy, whenever that changes. */
  onPace(limit: (cpus: number) => void): void;
  /** Gives new credit, of more than `wantedBytes`, or revokes. It never throws. */
  renew(wantedBytes?: number): Promise<Usage | undefined>;
}

/** Where there is no launcher to do it. The command does not stand still for a renewal. */
export async function keepRenewing(
  allowance: Allowance,
  signal: AbortSignal,
  onRenewal = (): void => undefined,
): Promise<void> {
  const growth = async (): Promise<Usage> => (await spaceAt(allowance.volume)).growth;
  let credit: Usage | undefined = allowance.credit;
  let since = await growth();
  while (credit && !signal.aborted) {
    const now = await growth();
    const leftBytes = credit.bytes - (now.bytes - since.bytes);
    if (leftBytes < 0 || now.entries - since.entries > credit.entries) {
      since = now;
      onRenewal();
      credit = await allowance.renew();
    }
    const safeMs = Math.min(leftBytes / BYTES_PER_MS, LOOK_INTERVAL_MS_MAX);
    await pause(Math.max(safeMs, LOOK_INTERVAL_MS_MIN), signal);
  }
}
