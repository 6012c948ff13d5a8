import { type Clock, planeTime, within } from '#concurrency';
import { type FileChanges, isFault } from '#contracts';
import { log } from '#telemetry';
import { TEAM_FOLDER, type Workspace } from '#workspace';

import { isFolder, isSame, reasonOf, wordsFor } from './entry.ts';
import { heldPath, shownPath } from './io.ts';
import type { Scan } from './memory.ts';
import { SCAN_MS_MAX, tooSlow } from './scanner.ts';
import type { Checkpoint, NamedFile } from './store.ts';
import { between, changesOf, type Difference } from './trees.ts';
import type { Visit } from './visit.ts';
import type { Place, Visits } from './visits.ts';

/** In a larger workspace, the next checkpoint also serves to tell what a command changed. */
const RESCANNED_ENTRIES_MAX = 2_000;
/** Of the time that a call has left, so that no scan makes it miss its deadline. */
const SCAN_TIME_SHARE = 1 / 5;

export interface Change {
  callId: string;
  tool: string;
  /** As the agent wrote them. Left out, any file may change. */
  paths?: string[];
  signal?: AbortSignal;
  deadlineMs?: number;
}

export interface Kept<Value> {
  value: Value;
  changes?: FileChanges;
  /** For the caller, if the change cannot be undone in full. */
  warning?: string;
}

interface Taken {
  checkpoint?: Checkpoint;
  isLarge?: boolean;
  warning?: string;
}

/** The system's own messages name folders of the host. */
export function causeOf(error: unknown): string {
  if (isFault(error)) return error.message;
  const { code } = error as NodeJS.ErrnoException;
  if (code === 'ENOSPC' || code === 'EDQUOT') return 'the disk is full';
  log.warn({ code, frames: (error as Error).stack?.match(/^\s+at .*/gm) }, 'A checkpoint failed');
  return `the volume answered ${code ?? 'with an error'}`;
}

const notTaken = (cause: string): string =>
  `No checkpoint was taken, so this cannot be undone: ${cause}.`;

const hasCommands = async (workspace: Workspace): Promise<boolean> =>
  (await workspace.commandsNear('.')).length > 0;

/** The wait for another call's scan counts too. */
async function scanInTime(visit: Visit, { signal, deadlineMs = Infinity }: Change): Promise<Scan> {
  const allowedMs = Math.min(
    SCAN_MS_MAX,
    Math.max(0, deadlineMs - planeTime.nowMs()) * SCAN_TIME_SHARE,
  );
  const scan = await within(allowedMs, visit.scan(signal, performance.now() + allowedMs));
  if (!scan) throw tooSlow();
  return scan;
}

/** Takes a checkpoint before a change, and notes afterwards what changed. */
export class Keeper {
  constructor(
    private readonly visits: Visits,
    private readonly clock: Clock,
  ) {}

  /** The work is done even if no checkpoint can be taken, but never during a restore. */
  async around<Value>(
    place: Place,
    change: Change,
    work: () => Promise<Value>,
    isFailure: (value: Value) => boolean = () => false,
  ): Promise<Kept<Value>> {
    const visit = await this.visits.withRoom(place, change.signal).catch((error: unknown) => {
      change.signal?.throwIfAborted();
      if (isFault(error, 'conflict')) throw error;
      return causeOf(error);
    });
    if (typeof visit === 'string') return { value: await work(), warning: notTaken(visit) };
    try {
      const { checkpoint, isLarge, warning } = await this.take(visit, change);
      change.signal?.throwIfAborted();
      const value = await work();
      if (!checkpoint) return { value, warning };
      const ending = checkpoint.files
        ? this.endNamed(visit, checkpoint, isFailure(value))
        : this.endWhole(visit, checkpoint, change, isLarge);
      // What is not noted now is worked out when someone asks.
      const found = await ending.catch(() => undefined);
      return {
        value,
        warning: found ? warningFor(found) : warning,
        changes: found && changesOf(found),
      };
    } finally {
      await visit.leave();
    }
  }

  private async take(visit: Visit, change: Change): Promise<Taken> {
    const { callId, tool, paths, signal } = change;
    const call = { callId, tool, takenAtMs: this.clock.now().getTime() };
    try {
      // While a command runs, other files change too, and no later checkpoint would show how they were.
      const scan =
        !paths || (await hasCommands(visit.store.workspace))
          ? await scanInTime(visit, change)
          : undefined;
      const files = paths && (await this.named(visit, paths));
      const checkpoint = await visit.record({ ...call, before: scan?.tree, files });
      const isLarge = (scan?.entryCount ?? 0) > RESCANNED_ENTRIES_MAX;
      return {
        checkpoint,
        isLarge,
        warning: warningOfRoom(scan?.leftOutCount),
      };
    } catch (error) {
      signal?.throwIfAborted();
      const missed = causeOf(error);
      await visit.record({ ...call, missed }).catch(() => undefined);
      return { warning: notTaken(missed) };
    }
  }

  private async named(visit: Visit, paths: string[]): Promise<NamedFile[]> {
    const { workspace } = visit.store;
    const scanner = await visit.scanner();
    const files = new Map<string, NamedFile>();
    for (const written of paths) {
      // The tool refuses the same paths.
      const resolved = await workspace.resolve(written).catch((error: unknown) => {
        if (!isFault(error, 'tool_failed')) throw error;
      });
      if (
        !resolved ||
        resolved === '.' ||
        (workspace.teamRoot && resolved.split('/')[0] === TEAM_FOLDER)
      )
        continue;
      const path = heldPath(resolved);
      const { entry: before, missing } = await scanner.one(path);
      if (!isFolder(before)) files.set(path, { path, before, missing });
    }
    return [...files.values()];
  }

  private async endNamed(
    visit: Visit,
    checkpoint: Checkpoint,
    hasFailed: boolean,
  ): Promise<Difference[]> {
    const scanner = await visit.scanner();
    const files: NamedFile[] = [];
    for (const file of checkpoint.files ?? []) {
      files.push({
        ...file,
        after: hasFailed ? file.before : (await scanner.one(file.path)).entry,
      });
    }
    const found = files
      .map(({ path, before: from, after: to }) => ({ path, from, to }))
      .filter(({ from, to }) => !isSame(from, to));
    await visit.store.amend(checkpoint, { files, changes: changesOf(found) });
    return found;
  }

  private async endWhole(
    visit: Visit,
    checkpoint: Checkpoint,
    change: Change,
    isLarge = false,
  ): Promise<Difference[] | undefined> {
    const { store } = visit;
    const learned: Partial<Checkpoint> = { endedBefore: await visit.nextNumber() };
    try {
      if (change.signal?.aborted || (isLarge && !(await hasCommands(store.workspace))))
        return undefined;
      const { tree: after } = await scanInTime(visit, change);
      const found = await between(store.objects, checkpoint.before ?? after, after);
      Object.assign(learned, { after, changes: changesOf(found) });
      return found;
    } finally {
      await store.amend(checkpoint, learned);
    }
  }
}

const warningOfRoom = (count = 0): string | undefined =>
  count === 0
    ? undefined
    : `The checkpoint had no room in the quota for ${count} of the files, so a change to those cannot be undone.`;

function warningFor(found: Difference[]): string | undefined {
  const [first, ...more] = found.filter(({ from }) =>
    ['room', 'large'].includes(reasonOf(from) ?? ''),
  );
  const reason = reasonOf(first?.from);
  if (!first || !reason) return undefined;
  const others = more.length > 0 ? ` The same goes for ${more.length} more.` : '';
  return `No checkpoint was taken of ${shownPath(first.path)}, so its change cannot be undone: ${wordsFor(reason)}.${others}`;
}
