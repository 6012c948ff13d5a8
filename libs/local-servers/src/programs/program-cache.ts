import { existsSync } from 'node:fs';
import fs from 'node:fs/promises';
import os from 'node:os';
import path from 'node:path';
import { messageOf } from '#contracts';
import { isRoot } from '../postgres/postgres-account.ts';

/** In order of preference. Root's is outside its home, where Postgres's account cannot look. */
export function cacheCandidates(env: NodeJS.ProcessEnv = process.env): string[] {
  if (env.TOOLPLANE_CACHE) return [path.resolve(env.TOOLPLANE_CACHE)];
  const userCache = env.XDG_CACHE_HOME || path.join(os.homedir(), '.cache');
  return [
    path.resolve(isRoot() ? '/var/cache' : userCache, 'toolplane'),
    path.join(os.tmpdir(), `toolplane-cache-${process.getuid?.()}`),
  ];
}

/** Programs in the cache get run, so nobody else may be able to put one there. */
export async function isOurs(folder: string): Promise<boolean> {
  const [link, target] = await Promise.all([fs.lstat(folder), fs.stat(folder)]).catch(() => []);
  if (link === undefined || target === undefined) return false;
  const uid = process.getuid?.();
  return link.uid === uid && target.uid === uid && (target.mode & 0o002) === 0;
}

export async function cacheFolder(env: NodeJS.ProcessEnv = process.env): Promise<string> {
  const reasons: string[] = [];
  for (const folder of cacheCandidates(env)) {
    try {
      const created = await fs.mkdir(folder, { recursive: true });
      if (created !== undefined) await fs.chmod(folder, 0o755);
      await fs.access(folder, fs.constants.W_OK);
      if (await isOurs(folder)) return folder;
      reasons.push(`other users can write to ${folder}`);
    } catch (error) {
      reasons.push(messageOf(error));
    }
  }
  throw new Error(`No cache folder (${reasons.join('; ')}). Set TOOLPLANE_CACHE to one of yours.`);
}

const draftPrefixOf = (folder: string): string => `.draft-${path.basename(folder)}-`;

/** Makes a folder appear whole or not at all. Of several processes that race, the first wins. */
export async function buildOnce(
  folder: string,
  fill: (draft: string) => Promise<unknown>,
): Promise<void> {
  if (existsSync(folder)) return;
  const draft = await fs.mkdtemp(path.join(path.dirname(folder), draftPrefixOf(folder)));
  try {
    await fill(draft);
    await fs.rename(draft, folder).catch((error: unknown) => {
      if (!existsSync(folder)) throw error;
    });
  } finally {
    await fs.rm(draft, { recursive: true, force: true });
  }
}

/** Removes what killed builders left. Only for a caller that has the parent folder locked. */
export async function removeDrafts(folder: string): Promise<void> {
  const parent = path.dirname(folder);
  for (const name of await fs.readdir(parent)) {
    if (!name.startsWith(draftPrefixOf(folder))) continue;
    // An orphaned initdb may still be writing there; the next start tries again.
    await fs.rm(path.join(parent, name), { recursive: true, force: true }).catch(() => undefined);
  }
}
