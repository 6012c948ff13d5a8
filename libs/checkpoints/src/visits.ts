import { type Clock, pause } from '#concurrency';
import type { UndoConfig } from '#config';
import { Fault } from '#contracts';
import { ignoring, type Workspace } from '#workspace';

import { Memory } from './memory.ts';
import { CHECKPOINTS_MAX, isCrowded, prune } from './pruning.ts';
import { Store } from './store.ts';
import { Turn, type TurnKind } from './turn.ts';
import { RESTORING, Visit } from './visit.ts';

export const DAY_MS = 86_400_000;
const POLL_MS = 25;
const SHARED_WAIT_MS_MAX = 45_000;

export interface Place {
  workspace: Workspace;
  config: UndoConfig;
}

/** Lets calls, readers, restores and pruning take turns at a workspace, on every replica. */
export class Visits {
  private readonly memory = new Memory();

  constructor(private readonly clock: Clock) {}

  oldestMs({ config }: Place): number {
    return this.clock.now().getTime() - config.retention_days * DAY_MS;
  }

  /** Waits for a restore to end, or else throws `conflict`. */
  async shared(place: Place, signal?: AbortSignal): Promise<Visit> {
    const store = new Store(place.workspace);
    for (const endMs = performance.now() + SHARED_WAIT_MS_MAX; performance.now() < endMs;) {
      signal?.throwIfAborted();
      const turn = await this.mark(store, 'shared');
      const visit = await this.enter(
        store,
        turn,
        place,
        async () => (await turn.others('sole')).length === 0 && !(await store.has(RESTORING)),
      );
      if (visit) return visit;
      // The gateway that was restoring may have died.
      if (await store.has(RESTORING)) await (await this.sole(place, 0))?.leave();
      await pause(POLL_MS * (1 + Math.random()), signal);
    }
    throw new Fault(
      'conflict',
      "The workspace's files are being restored, so nothing was done. Try again.",
    );
  }

  /** Undefined if others are still at work after the wait. Newcomers stay out meanwhile. */
  async sole(place: Place, waitMs: number): Promise<Visit | undefined> {
    const store = new Store(place.workspace);
    const endMs = performance.now() + waitMs;
    do {
      const turn = await this.mark(store, 'sole');
      const visit = await this.enter(store, turn, place, async () => {
        if ((await turn.others('sole')).length > 0) return false;
        while ((await turn.others('shared')).length > 0) {
          if (performance.now() >= endMs) return false;
          await pause(POLL_MS);
        }
        return true;
      });
      if (visit) {
        const { roomBytes } = store.objects;
        await visit.takeBack().catch(async (error: unknown) => {
          await visit.leave();
          throw error;
        });
        store.objects.roomBytes = roomBytes;
        return visit;
      }
      if (waitMs > 0) await pause(POLL_MS * (1 + Math.random()));
    } while (performance.now() < endMs);
    return undefined;
  }

  /** As `shared`, after making room if that is due and nobody else is at work. */
  async withRoom(place: Place, signal?: AbortSignal): Promise<Visit> {
    const visit = await this.shared(place, signal);
    if (!isCrowded(visit.tally, visit.tally.bytes + visit.store.objects.roomBytes)) return visit;
    await visit.leave();
    await this.prune(place);
    return this.shared(place, signal);
  }

  /** Prunes if checkpoints have expired, are too many, or take too much room. */
  async pruneIfDue(place: Place): Promise<void> {
    const store = new Store(place.workspace);
    const numbers = await store.numbers();
    if (numbers[0] === undefined) return;
    const [oldest, tally] = [await store.read(numbers[0]), await store.tally()];
    const isOld = (oldest?.takenAtMs ?? 0) < this.oldestMs(place);
    if (
      isOld ||
      numbers.length > CHECKPOINTS_MAX ||
      isCrowded(tally, await store.budgetBytes(tally.bytes))
    ) {
      await this.prune(place);
    }
  }

  private async prune(place: Place): Promise<void> {
    const visit = await this.sole(place, 0);
    if (!visit) return;
    const { store, tally } = visit;
    await prune(store, tally.bytes + store.objects.roomBytes, this.oldestMs(place)).finally(() =>
      visit.leave(),
    );
  }

  private mark(store: Store, kind: TurnKind): Promise<Turn> {
    const take = (): Promise<Turn> => Turn.take(store.io, `${store.folder}/turns`, kind);
    return take().catch(async (error: unknown) => {
      ignoring('ENOENT')(error);
      await store.create();
      return take();
    });
  }

  /** Gives the turn up unless it becomes a visit. */
  private async enter(
    store: Store,
    turn: Turn,
    { config }: Place,
    isClear: () => Promise<boolean>,
  ): Promise<Visit | undefined> {
    let visit: Visit | undefined;
    try {
      if (!(await isClear())) return undefined;
      const tally = await store.tally();
      store.objects.roomBytes = (await store.budgetBytes(tally.bytes)) - tally.bytes;
      return (visit = new Visit(store, turn, tally, config, this.memory));
    } finally {
      if (!visit) await turn.leave();
    }
  }
}
