import type { Fault } from '#contracts';
import { missing, suggestionFor } from '#workspace';

import type { FileContext, FileToolDeps } from './file-tools-deps.ts';

/** For a path on the disk. */
export async function missedFile(
  path: string,
  context: FileContext,
  { virtualFiles: store }: FileToolDeps,
): Promise<Fault> {
  const relative = context.workspace.relative(path);
  const isStored =
    store?.claims(relative, context) && (await store.read(relative, context)) !== undefined;
  const hint = isStored
    ? ' The folder is a real one here. Read the memory file of that name with memory_get.'
    : await suggestionFor(path, context.workspace);
  return missing(path, hint);
}
