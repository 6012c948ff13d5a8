import { sandboxFor } from '#config';
import { Fault, isFault } from '#contracts';
import type { ToolContext } from '#tool-kit';
import { CHECKLIST_FILE } from '#workspace';

import type { Change } from './command-writers.ts';
import type { FileContext, FileToolDeps, SpaceFile } from './file-tools-deps.ts';

export const REWRITE_BYTES_MAX = 16 * 1024 * 1024;
const ATTEMPTS_MAX = 5;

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

/** A check-in is no subagent, so it would do for one what that one is denied. */
async function requireNotChecklist(
  path: string,
  { caller, workspace }: FileContext,
): Promise<void> {
  if (!caller.subagent) return;
  const checklist = await workspace.lockKey(CHECKLIST_FILE).catch(() => undefined);
  if (checklist !== (await workspace.lockKey(path))) return;
  throw new Fault('denied', `A subagent may only read ${CHECKLIST_FILE}. Leave it to your parent.`);
}

export const changeFile = <Value>(
  { path, change }: { path: string; change: Change },
  context: FileContext,
  deps: FileToolDeps,
  work: () => Promise<Value>,
): Promise<Value> => changeFiles({ paths: [path], change }, context, deps, work);

/**
 * Does `work` under the files' locks. Commands take no locks, and a lock ends with its database
 * connection, so `work` starts again if another has changed a file meanwhile.
 */
export async function changeFiles<Value>(
  { paths, change }: { paths: string[]; change: Change },
  context: FileContext,
  { locks, writers }: FileToolDeps,
  work: () => Promise<Value>,
): Promise<Value> {
  const { caller, workspace, signal } = context;
  requireAccess(context, 'change');
  const keys: string[] = [];
  for (const path of paths) {
    await requireNotChecklist(path, context);
    await writers.waitForNone(workspace, path, change, signal);
    keys.push(await workspace.lockKey(path));
  }
  return locks.holdAll(caller.tenant, keys, async () => {
    for (let attempt = 1; attempt <= ATTEMPTS_MAX; attempt += 1) {
      signal.throwIfAborted();
      try {
        return await work();
      } catch (error) {
        if (!isFault(error, 'conflict')) throw error;
      }
    }
    const changing = paths.length === 1 ? paths[0] : 'One of the files';
    throw new Fault(
      'tool_failed',
      `${changing} keeps changing, so nothing was written. Try again.`,
    );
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

/** Replaces a file with what `change` makes of it. Throws `conflict` if another changed it first. */
export async function rewrite(
  path: string,
  context: FileContext,
  deps: Pick<FileToolDeps, 'writers'>,
  change: (bytes: Buffer | undefined) => Buffer | Promise<Buffer>,
): Promise<void> {
  const { workspace, signal } = context;
  const { bytes, version } = await readForRewrite(path, context);
  const fence = (): Promise<void> => requireUnchanged(path, version, context, deps);
  await workspace.write(path, await change(bytes), { signal, fence });
}

export const readForRewrite = (
  path: string,
  context: FileContext,
): Promise<{ bytes?: Buffer; version?: string }> =>
  withFile(path, context, async (file) => {
    if (file && file.size > REWRITE_BYTES_MAX) throw tooLargeToRewrite(path);
    return { bytes: await file?.read(0, file.size), version: file?.version };
  });

/** Throws `conflict` unless the file is at this version, or is absent and has none. */
export async function requireUnchanged(
  path: string,
  version: string | undefined,
  context: FileContext,
  { writers }: Pick<FileToolDeps, 'writers'>,
): Promise<void> {
  await writers.requireNone(context.workspace, path, 'replace');
  if (version === (await withFile(path, context, (file) => file?.version))) return;
  throw new Fault('conflict', `${path} was changed meanwhile.`);
}

const tooLargeToRewrite = (path: string): Fault =>
  new Fault(
    'tool_failed',
    `${path} is over ${REWRITE_BYTES_MAX} bytes, too large for this change. Use a command.`,
  );
