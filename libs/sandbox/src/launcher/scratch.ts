import { lstatSync, mkdirSync, mkdtempSync, readdirSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { Fault } from '#contracts';
import { removeTree } from '#workspace';
import { realPath } from '../paths.ts';
import type { SandboxCommand } from '../sandbox.ts';
import { secretFolderIn, UNLISTED_MODE } from '../secret-folder.ts';

const userId = process.getuid?.() ?? 0;

/** One parent for every private folder, so that it can be hidden from a read path such as /tmp. */
export const SCRATCH_ROOT: string = join(realPath(tmpdir()), `toolplane-${userId}`);

function ensureRoot(): void {
  mkdirSync(SCRATCH_ROOT, { recursive: true, mode: 0o700 });
  const status = lstatSync(SCRATCH_ROOT);
  if (status.isDirectory() && status.uid === userId && (status.mode & 0o022) === 0) return;
  throw new Fault('unavailable', `${SCRATCH_ROOT} is not private. Remove it, or set TMPDIR.`);
}

/** A sandbox's private folder. The calls are synchronous because a thread hop costs more. */
export function createScratch(): string {
  ensureRoot();
  return mkdtempSync(join(SCRATCH_ROOT, `${process.pid}-`));
}

/** Returns each variable with the path of its file or folder. */
export function writeSecretFiles(
  scratch: string,
  { secretFiles = {}, secretFolderVariable }: SandboxCommand,
): Record<string, string> {
  const files = Object.entries(secretFiles);
  if (files.length === 0 && !secretFolderVariable) return {};
  const folder = secretFolderIn(scratch);
  mkdirSync(dirname(folder), UNLISTED_MODE);
  mkdirSync(folder);
  const written = files.map(([variable, text], index) => {
    const path = join(folder, `secret-${index}`);
    writeFileSync(path, text, { mode: 0o600, flag: 'wx' });
    return [variable, path] as const;
  });
  return {
    ...(secretFolderVariable && { [secretFolderVariable]: folder }),
    ...Object.fromEntries(written),
  };
}

export function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code !== 'ESRCH';
  }
}

/** Removes what was left when a service and its launchers died together, as in a power cut. */
export async function sweepScratch(): Promise<void> {
  ensureRoot();
  for (const name of readdirSync(SCRATCH_ROOT)) {
    const owner = Number(/^(\d+)-/.exec(name)?.[1]);
    if (owner > 0 && !isRunning(owner)) await removeTree(join(SCRATCH_ROOT, name));
  }
}
