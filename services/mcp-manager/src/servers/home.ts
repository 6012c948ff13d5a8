import { join } from 'node:path';
import { pause } from '#concurrency';
import { quotasFor, type Snapshot } from '#config';
import { spaceAt, Workspace } from '#workspace';
import type { Home } from '../upstream/endpoint.ts';

const MIB = 1024 ** 2;
const LOOK_INTERVAL_MS = 100;
/** How much the whole disk grows before a home is looked at again: what is left, within these. */
const CREDIT_BYTES = { min: MIB, max: 256 * MIB };

/** An owner's folder for a stdio server. It has a workspace's quota, and counts for its tenant. */
export function homeOf(volumeRoot: string, owner: string, snapshot: () => Promise<Snapshot>): Home {
  async function untilFull(signal: AbortSignal): Promise<string | undefined> {
    let heldBytes = Infinity;
    let dueAtBytes = 0;
    for (; !signal.aborted; await pause(LOOK_INTERVAL_MS, signal)) {
      const { growth } = await spaceAt(volumeRoot);
      const current = growth.bytes >= dueAtBytes && (await snapshot().catch(() => undefined));
      if (!current) continue;
      const location = { folder: owner, team_folder: '' };
      const { quota } = new Workspace(volumeRoot, location, quotasFor(current));
      const room = await quota.room({ bytes: CREDIT_BYTES.min, entries: 1 });
      const { left, held, limitBytes, space } = room;
      const hasGrown = held.bytes > heldBytes + CREDIT_BYTES.min;
      const isOver = left.bytes < 0 || left.entries < 0;
      // Each new process could otherwise take a little more, until nothing is left.
      const isInReserve = space.room.bytes < 0 && held.bytes > Math.max(limitBytes, MIB);
      if ((isOver && hasGrown) || isInReserve) return room.cause;
      heldBytes = isOver ? Math.min(heldBytes, held.bytes) : held.bytes;
      const creditBytes = Math.min(Math.max(left.bytes, CREDIT_BYTES.min), CREDIT_BYTES.max);
      dueAtBytes = growth.bytes + creditBytes;
    }
    return undefined;
  }
  return { path: join(volumeRoot, owner), untilFull };
}
