import { Fault } from '#contracts';

import { readForRewrite, requireUnchanged } from '../file-access.ts';
import type { FileContext, FileToolDeps } from '../file-tools-deps.ts';
import type { FileChange } from './patch-plan.ts';

export async function readFromDisk(
  path: string,
  context: FileContext,
): Promise<FileChange['before']> {
  const { bytes, version } = await readForRewrite(path, context);
  return bytes && { bytes, version, mode: (await context.workspace.stat(path))?.mode };
}

/**
 * Every file is written aside, within the quota, and found unchanged, before the first takes its
 * place. `made` gets each change that has become visible.
 */
export async function writeToDisk(
  changes: FileChange[],
  made: FileChange[],
  context: FileContext,
  deps: FileToolDeps,
): Promise<void> {
  const { workspace, signal } = context;
  requireNoneNested(changes);
  const verify = async (): Promise<void> => {
    for (const { path, before } of changes)
      await requireUnchanged(path, before?.version, context, deps);
    signal.throwIfAborted();
  };
  // A write calls its fence when it is ready to be published, which is when the next one starts.
  const writeFrom = async ([change, ...others]: FileChange[]): Promise<void> => {
    if (!change?.after) return verify();
    const { bytes, mode } = change.after;
    const isModeKept = mode === change.before?.mode;
    await workspace.write(change.path, bytes, {
      mode: isModeKept ? undefined : mode,
      fence: () => writeFrom(others),
    });
    made.push(change);
  };
  await writeFrom(changes.filter(({ after }) => after));
  // Last, so that a crash in the middle of a move loses nothing.
  for (const change of changes.filter(({ after }) => !after)) {
    await workspace.remove(change.path);
    made.push(change);
  }
}

function requireNoneNested(changes: FileChange[]): void {
  for (const { path } of changes) {
    if (!changes.some((other) => other.path.startsWith(`${path}/`))) continue;
    throw new Fault('tool_failed', `The patch uses ${path} both as a file and as a folder.`);
  }
}
