import { sandboxFor } from '#config';
import { Fault, isFault } from '#contracts';
import type { ToolContext } from '#tool-kit';

import type { FileContext, FileToolDeps, SpaceFile, VirtualFiles } from './file-tools.deps.ts';

export const REWRITE_BYTES_MAX = 16 * 1024 * 1024;
const REWRITE_ATTEMPTS_MAX = 5;

export const noSuchFile = (path: string): Fault =>
  new Fault('tool_failed', `No file at ${path}. Try list_files.`);

export function fileContext(context: ToolContext, deps: FileToolDeps): FileContext {
  const space = deps.spaceOf?.(context);
  if (!space) return context;
  const { caller, snapshot, signal } = context;
  return { caller, snapshot, signal, workspace: space };
}

/** The file tools give no more than the agent's commands get. Virtual files are not affected. */
export function requireAccess({ caller, snapshot }: FileContext, need: 'read' | 'change'): void {
  const access = sandboxFor(snapshot, caller.context.agent_id).workspace_access;
  if (access === 'rw' || (access === 'ro' && need === 'read')) return;
  throw new Fault(
    'tool_failed',
    `This agent cannot ${need} workspace files: sandbox.workspace_access is ${access}.`,
  );
}

export interface VirtualFile {
  store: VirtualFiles;
  path: string;
}

/** Goes by the path as it is spelled, which costs no system call. */
export function virtualFileNamed(
  spelled: string,
  context: FileContext,
  { virtualFiles: store }: FileToolDeps,
): VirtualFile | undefined {
  if (!store) return undefined;
  const path = context.workspace.relative(spelled);
  return store.claims(path, context) ? { store, path } : undefined;
}

/** Also finds a virtual file that is reached through a link to a folder. */
export async function virtualFileAt(
  path: string,
  context: FileContext,
  deps: FileToolDeps,
): Promise<VirtualFile | undefined> {
  if (!deps.virtualFiles) return undefined;
  const named = virtualFileNamed(path, context, deps);
  return named ?? virtualFileNamed(await context.workspace.resolve(path), context, deps);
}

export async function underLock<Value>(
  path: string,
  context: FileContext,
  { locks }: FileToolDeps,
  work: () => Promise<Value>,
): Promise<Value> {
  requireAccess(context, 'change');
  return locks.hold(await context.workspace.lockKey(path), () => {
    context.signal.throwIfAborted();
    return work();
  });
}

export async function withFile<Value>(
  path: string,
  { workspace }: FileContext,
  use: (file: SpaceFile | undefined) => Value | Promise<Value>,
): Promise<Value> {
  const file = await workspace.open(path);
  try {
    return await use(file);
  } finally {
    await file?.close();
  }
}

/**
 * Replaces a file with what `change` makes of it. Commands take no locks, and a lock ends with its
 * database connection, so if another has changed the file meanwhile, this starts again from there.
 */
export async function rewrite(
  path: string,
  context: FileContext,
  change: (bytes: Buffer | undefined) => Buffer,
): Promise<void> {
  for (let attempt = 1; attempt <= REWRITE_ATTEMPTS_MAX; attempt += 1) {
    const { bytes, version } = await withFile(path, context, async (file) => {
      if (file && file.size > REWRITE_BYTES_MAX) throw tooLargeToRewrite(path);
      return { bytes: await file?.read(0, file.size), version: file?.version };
    });
    let isPublished = false;
    const writing = context.workspace.write(path, change(bytes), {
      signal: context.signal,
      fenced: true,
      async around(publish) {
        if (version !== (await withFile(path, context, (file) => file?.version))) return;
        await publish();
        isPublished = true;
      },
    });
    await writing.catch((error: unknown) => {
      if (!isFault(error, 'conflict')) throw error;
    });
    if (isPublished) return;
  }
  throw new Fault('tool_failed', `${path} keeps changing, so nothing was written. Try again.`);
}

const tooLargeToRewrite = (path: string): Fault =>
  new Fault(
    'tool_failed',
    `${path} is over ${REWRITE_BYTES_MAX} bytes, too large for this change. Use a command.`,
  );
