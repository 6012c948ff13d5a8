import { OPEN_FILE } from '#workspace';

import type { FoundFile } from './file-finder.ts';
import type { MatchingThread } from './matching-threads.ts';
import type { Pattern, SiftJob } from './matching.types.ts';

const BATCH_FILES = 256;
const BATCHES_AHEAD_MAX = 3;

/** The files that may hold a match, in order. The thread sifts some while the next are found. */
export async function* candidatesAmong(
  found: AsyncIterable<FoundFile[]>,
  pattern: Pattern,
  thread: MatchingThread,
): AsyncGenerator<FoundFile> {
  const ahead: Promise<FoundFile[]>[] = [];
  try {
    for await (const batch of inBatches(found)) {
      const sifted = sift(batch, pattern, thread);
      // It fails below, when its turn comes.
      sifted.catch(() => undefined);
      if (ahead.push(sifted) > BATCHES_AHEAD_MAX) yield* (await ahead.shift()) ?? [];
    }
    for (const sifted of ahead) yield* await sifted;
  } finally {
    await Promise.allSettled(ahead);
  }
}

/** The last may be empty, so that a bad pattern is refused even where there is no file. */
async function* inBatches(found: AsyncIterable<FoundFile[]>): AsyncGenerator<FoundFile[]> {
  let batch: FoundFile[] = [];
  for await (const files of found) {
    for (const file of files) {
      if (batch.push(file) < BATCH_FILES) continue;
      yield batch;
      batch = [];
    }
  }
  yield batch;
}

async function sift(
  files: FoundFile[],
  pattern: Pattern,
  thread: MatchingThread,
): Promise<FoundFile[]> {
  const folders: SiftJob['folders'] = [];
  for (const { folder: place, name } of files) {
    const last = folders.at(-1);
    if (last && last.place === place) last.names.push(name);
    else if (place) folders.push({ place, names: [name] });
  }
  const passes = await thread.sift({ pattern, folders, openFlags: OPEN_FILE });
  let index = 0;
  return files.filter(({ folder }) => !folder || passes[index++]);
}
