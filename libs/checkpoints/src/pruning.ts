import { Pacer } from '#concurrency';
import { isFault } from '#contracts';
import { ENTRY_BYTES, measure, removeTree } from '#workspace';

import { type Entry, folderEntry, isFolder, reasonOf } from './entry.ts';
import { storedSize } from './objects.ts';
import type { Checkpoint, Store, Tally } from './store.ts';

export const CHECKPOINTS_MAX = 1_000;
const TALLY_LINES_MAX = 8 * CHECKPOINTS_MAX;
/** Shares of the budget: when pruning is due, how much must be new by then, and what it leaves. */
const [DUE_SHARE, NEW_SHARE, KEPT_SHARE] = [3 / 4, 1 / 10, 1 / 2];
const LEFTOVER = /^(draft-|staged$)/;

export const isCrowded = ({ bytes, prunedBytes, lineCount }: Tally, budgetBytes: number): boolean =>
  lineCount > TALLY_LINES_MAX ||
  bytes > budgetBytes ||
  (bytes > budgetBytes * DUE_SHARE && bytes - prunedBytes > budgetBytes * NEW_SHARE);

const entriesOf = ({ before, after, files = [] }: Checkpoint): (Entry | undefined)[] => [
  ...[before, after].map((id) => (id ? folderEntry(id) : undefined)),
  ...files.flatMap((file) => [file.before, file.after]),
];

/**
 * Keeps the newest checkpoints that are young enough and fit, and deletes what they do not need.
 * An older one may rest on newer ones, never the other way round. It takes the sole turn.
 */
export async function prune(store: Store, budgetBytes: number, oldestMs: number): Promise<void> {
  const { io, objects, folder } = store;
  const pacer = new Pacer();
  const needed = new Set<string>();
  async function weigh(entry: Entry | undefined, found: Set<string>): Promise<number> {
    if (!entry || reasonOf(entry) || needed.has(entry.id) || found.has(entry.id)) return 0;
    found.add(entry.id);
    await pacer.pace();
    const stats = await io.lstat(objects.pathOf(entry.id)).catch(() => undefined);
    let bytes = storedSize(stats?.size ?? 0);
    if (!isFolder(entry)) return bytes;
    for (const inner of (await objects.treeOf(entry)).values()) bytes += await weigh(inner, found);
    return bytes;
  }

  const numbers = await store.numbers();
  let { droppedUpToMs } = await store.tally();
  let [keptBytes, keptCount] = [0, 0];
  for (let number = numbers.at(-1); number !== undefined; number = numbers.at(-1)) {
    const checkpoint = await store.read(number);
    if (checkpoint) {
      const found = new Set<string>();
      let bytes = ENTRY_BYTES;
      for (const entry of entriesOf(checkpoint)) {
        bytes += await weigh(entry, found).catch((error: unknown) => {
          if (isFault(error, 'unavailable')) return Infinity;
          throw error;
        });
      }
      // Once the workspace itself is paid for, an older checkpoint that adds little is worth keeping.
      const isCheap = keptCount === 0 || bytes < keptBytes * NEW_SHARE;
      const fits =
        keptBytes + bytes <= budgetBytes * (keptCount === 0 ? 1 : isCheap ? DUE_SHARE : KEPT_SHARE);
      if (!fits || checkpoint.takenAtMs < oldestMs || keptCount === CHECKPOINTS_MAX) {
        droppedUpToMs = checkpoint.takenAtMs;
        break;
      }
      for (const id of found) needed.add(id);
      keptBytes += bytes;
      keptCount += 1;
    }
    numbers.pop();
  }

  // First of all, so that no replica trusts what it remembers if this one dies halfway.
  await store.startEra(droppedUpToMs, keptBytes);
  for (const number of numbers) await store.remove(`calls/${number}`);
  if (keptCount === 0) await store.remove('seen');
  for (const name of await io.readdir(folder))
    if (LEFTOVER.test(name)) await removeTree(`${folder}/${name}`);
  for (const shelf of await io.readdir(objects.folder)) {
    const names = await io.readdir(`${objects.folder}/${shelf}`);
    const spare = names.filter((name) => !needed.has(shelf + name));
    for (const name of spare) {
      await store.remove(`objects/${shelf}/${name}`);
      await pacer.pace();
    }
    if (spare.length === names.length) await removeTree(`${objects.folder}/${shelf}`);
  }
  const { bytes } = await measure(store.workspace.volumeRoot, [
    objects.folder,
    `${folder}/calls`,
    `${folder}/seen`,
  ]);
  // What cannot be pruned must not make pruning due again.
  await store.startEra(droppedUpToMs, Math.min(bytes, budgetBytes));
}
