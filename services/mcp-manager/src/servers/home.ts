import { pause } from '#concurrency';
import { quotasFor, type Snapshot } from '#config';
import { measure, spaceAt, Workspace } from '#workspace';
import type { Home } from '../upstream/endpoint.ts';

const MIB = 1024 ** 2;
const LOOK_INTERVAL_MS = 100;
const TEMPORARY_LOOK_INTERVAL_MS = 1_000;
/** How much the whole disk grows before a folder is looked at again: what is left, within these. */
const CREDIT_BYTES = { min: MIB, max: 256 * MIB };

/** Relative to the volume. */
export interface Folders {
  owner: string;
  workspace?: string;
}

/**
 * An owner's folders for a stdio server. Its home and its temporary files together have a workspace's
 * quota, its workspace has its own, and all count for the tenant.
 */
export function homeOf(
  volumeRoot: string,
  folders: Folders,
  snapshot: () => Promise<Snapshot>,
): Home {
  const at = (folder: string, current?: Snapshot): Workspace =>
    new Workspace(volumeRoot, { folder, team_folder: '' }, current && quotasFor(current));

  /** Gives a look at the folder, which says why it is full if it has grown past a quota. */
  function watch(
    folder: string,
  ): (grownBytes: number, unlistedBytes: number) => Promise<string | undefined> {
    let heldBytes = Infinity;
    let dueAtBytes = 0;
    return async (grownBytes, unlistedBytes) => {
      const current = grownBytes >= dueAtBytes && (await snapshot().catch(() => undefined));
      if (!current) return undefined;
      const unlisted = { workspace: unlistedBytes, tenant: unlistedBytes };
      const room = await at(folder, current).quota.room(
        { bytes: CREDIT_BYTES.min, entries: 1 },
        unlisted,
      );
      const { left, held, limitBytes, space } = room;
      const hasGrown = held.bytes > heldBytes + CREDIT_BYTES.min;
      const isOver = left.bytes < 0 || left.entries < 0;
      // Each new process could otherwise take a little more, until nothing is left.
      const isInReserve = space.room.bytes < 0 && held.bytes > Math.max(limitBytes, MIB);
      if ((isOver && hasGrown) || isInReserve) return room.cause;
      heldBytes = isOver ? Math.min(heldBytes, held.bytes) : held.bytes;
      dueAtBytes = grownBytes + Math.min(Math.max(left.bytes, CREDIT_BYTES.min), CREDIT_BYTES.max);
      return undefined;
    };
  }

  async function untilFull(temporary: string, signal: AbortSignal): Promise<string | undefined> {
    const lookAtHome = watch(folders.owner);
    const lookAtWorkspace = folders.workspace === undefined ? undefined : watch(folders.workspace);
    // They may be on another disk, whose growth is not seen.
    const scratch = { bytes: 0, grownBytes: 0, dueAtMs: 0 };
    for (; !signal.aborted; await pause(LOOK_INTERVAL_MS, signal)) {
      if (performance.now() >= scratch.dueAtMs) {
        const { bytes } = await measure(volumeRoot, [temporary], { opensClosed: false });
        scratch.grownBytes += Math.max(0, bytes - scratch.bytes);
        scratch.bytes = bytes;
        scratch.dueAtMs = performance.now() + TEMPORARY_LOOK_INTERVAL_MS;
      }
      const { growth } = await spaceAt(volumeRoot);
      const cause =
        (await lookAtHome(growth.bytes + scratch.grownBytes, scratch.bytes)) ??
        (await lookAtWorkspace?.(growth.bytes, 0));
      if (cause) return cause;
    }
    return undefined;
  }
  const workspace = folders.workspace === undefined ? undefined : at(folders.workspace);
  return { path: at(folders.owner).root, workspace, untilFull };
}
