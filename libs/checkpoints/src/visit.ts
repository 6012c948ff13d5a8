import type { UndoConfig } from '#config';
import { Fault, type FileChanges, messageOf, type UncoveredPath } from '#contracts';
import { log } from '#telemetry';

import { type Entry, folderEntry, isSame, reasonOf } from './entry.ts';
import type { Memory, Scan } from './memory.ts';
import { planOf, Restorer } from './restoring.ts';
import { Scanner, type ScanSetting } from './scanner.ts';
import type { Checkpoint, Store, Tally } from './store.ts';
import { between, changesOf, type Difference, withEntry } from './trees.ts';
import type { Turn } from './turn.ts';

/** Holds the tree to go back to, for as long as a restore is half made. */
export const RESTORING = 'restoring';

/** Work on one workspace's checkpoints, during one turn. */
export class Visit {
  private now?: Promise<Scan>;

  constructor(
    readonly store: Store,
    readonly turn: Turn,
    readonly tally: Tally,
    private readonly config: UndoConfig,
    private readonly memory: Memory,
  ) {}

  scan(signal?: AbortSignal, endMs?: number): Promise<Scan> {
    return this.memory.scan(this.store, this.tally.era, () => this.setting(signal, endMs));
  }

  async scanner(): Promise<Scanner> {
    return new Scanner(await this.setting());
  }

  async record(checkpoint: Omit<Checkpoint, 'number' | 'turn'>): Promise<Checkpoint> {
    const added = await this.store.add(
      { ...checkpoint, turn: this.turn.name },
      await this.nextNumber(),
    );
    this.memory.numbers.set(this.tally.era, added.number + 1);
    return added;
  }

  async nextNumber(): Promise<number> {
    let number =
      this.memory.numbers.get(this.tally.era) ?? ((await this.store.numbers()).at(-1) ?? 0) + 1;
    while (await this.store.has(`calls/${number}`)) number += 1;
    return number;
  }

  /**
   * The whole workspace as it was before a checkpoint. One that saved only some files rests on the
   * next whole one, or on the present, with the files of those between put back.
   */
  async treeBefore(first: number): Promise<{ tree: string; gaps: UncoveredPath[] }> {
    const partial: Checkpoint[] = [];
    let whole: string | undefined;
    for (const number of (await this.store.numbers()).filter((each) => each >= first)) {
      const checkpoint = await this.store.read(number);
      if ((whole = checkpoint?.before)) break;
      if (checkpoint) partial.unshift(checkpoint);
    }
    let top: Entry | undefined = folderEntry(whole ?? (await this.present()).tree);
    for (const { path, before, missing } of partial.flatMap(({ files = [] }) => files)) {
      if (reasonOf(before) === 'ignored') continue;
      top = await withEntry(this.store.objects, top, (missing ?? path).split('/'), before);
    }
    const gaps = partial.flatMap(({ callId, missed }) =>
      missed
        ? [{ path: '.', reason: `what the call ${callId} changed had no checkpoint: ${missed}` }]
        : [],
    );
    return { tree: top?.id ?? '', gaps };
  }

  /** One scan serves the whole visit. A store that is past its budget must still be of use. */
  present(signal?: AbortSignal): Promise<Scan> {
    this.store.objects.roomBytes = Math.max(0, this.store.objects.roomBytes);
    return (this.now ??= this.scan(signal));
  }

  /** What a call changed, worked out now if it was not at its end. Undefined while it runs. */
  async differencesOf(checkpoint: Checkpoint): Promise<Difference[] | undefined> {
    const { number, before, after, files, endedBefore, changes, turn, missed } = checkpoint;
    if (files && changes) {
      const all = files.map(({ path, before: from, after: to }) => ({ path, from, to }));
      return all.filter(({ from, to }) => !isSame(from, to));
    }
    if (missed || (!endedBefore && !after && (await this.turn.others('shared')).includes(turn)))
      return undefined;
    const from = before ?? (await this.treeBefore(number)).tree;
    const to = after ?? (await this.treeBefore(endedBefore ?? number + 1)).tree;
    const found = await between(this.store.objects, from, to);
    if (!files && !after)
      await this.store.amend(checkpoint, { after: to, changes: changesOf(found) });
    return found;
  }

  async changesOf(checkpoint: Checkpoint): Promise<FileChanges | undefined> {
    if (checkpoint.changes) return checkpoint.changes;
    const found = await this.differencesOf(checkpoint);
    return found && changesOf(found);
  }

  /** Makes all of the steps, or none. It takes the sole turn. */
  async apply(steps: Difference[], now: string, signal: AbortSignal): Promise<void> {
    const restorer = new Restorer(this.store, steps);
    try {
      await restorer.stage(await this.store.leftBytes(this.tally.bytes), signal);
      await this.store.replace(RESTORING, now);
      await restorer.publish(async () => {
        signal.throwIfAborted();
        await this.turn.renew();
      });
      await this.store.remove(RESTORING);
    } catch (error) {
      // Whoever took the turn from a gateway that stalled has put the files back already.
      await this.turn.renew();
      if (await this.takeBack()) throw error;
      const advice =
        'Some files could not be put back. Restore to before this call to try that again.';
      throw new Fault('outcome_unknown', `The restore failed: ${messageOf(error)} ${advice}`);
    } finally {
      await restorer.discard();
    }
  }

  /** Undoes a restore that was left half made. Says whether all is as it was. It takes the sole turn. */
  async takeBack(): Promise<boolean> {
    const wanted = await this.store.readText(RESTORING);
    if (wanted === undefined) return true;
    try {
      // What it has put in place is in the store already, so this scan needs no room.
      this.store.objects.roomBytes = Infinity;
      const { steps } = await planOf(this.store, (await this.scan()).tree, wanted);
      const restorer = new Restorer(this.store, steps);
      await restorer.stage(Infinity);
      await restorer.publish(() => this.turn.renew());
      await restorer.discard();
      return true;
    } catch (error) {
      log.error({ code: (error as Fault).code }, 'A half-made restore could not be taken back');
      return false;
    } finally {
      await this.store.remove(RESTORING);
    }
  }

  async leave(): Promise<void> {
    await this.store.tallyAdded().catch(() => undefined);
    await this.turn.leave();
  }

  private async setting(signal?: AbortSignal, endMs?: number): Promise<ScanSetting> {
    const { workspace, io, objects } = this.store;
    return {
      workspace,
      io,
      objects,
      config: this.config,
      signal,
      endMs,
      startMs: await this.turn.volumeTimeMs(),
    };
  }
}
