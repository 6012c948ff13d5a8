import { randomInt, randomUUID } from 'node:crypto';
import fs from 'node:fs/promises';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '#contracts';
import { identityOf, isAlive, pidOf } from './process-identity.ts';

/** An owner that is on its way out gets this long to finish. */
const PATIENCE_MS = 2_000;
const BACK_OFF_MS_MAX = 150;
const CLAIM = /^\.lock\.(\d+-[0-9a-f]+)\.(\d+)\./;

export interface FolderLock {
  release(): Promise<void>;
}

/** Written into records about a folder, so that a copy of the folder does not inherit them. */
export async function inodeOf(folder: string): Promise<string> {
  return String((await fs.stat(folder, { bigint: true })).ino);
}

async function makeWritable(folder: string): Promise<void> {
  try {
    await fs.mkdir(folder, { recursive: true, mode: 0o700 });
    await fs.access(folder, fs.constants.R_OK | fs.constants.W_OK);
  } catch (error) {
    throw new Error(
      `Cannot keep data in ${folder} (${messageOf(error)}). ` +
        'Choose a folder that this user can write to with --data.',
    );
  }
}

async function findRival(folder: string, ownClaim: string): Promise<string | undefined> {
  for (const name of await fs.readdir(folder)) {
    const [, identity, inode] = CLAIM.exec(name) ?? [];
    if (identity === undefined || name === ownClaim) continue;
    if (inode === (await inodeOf(folder)) && (await isAlive(identity))) return identity;
    await fs.rm(path.join(folder, name), { force: true });
  }
  return undefined;
}

/**
 * Makes the folder if need be and takes it for this process, until release or death. Everyone
 * files a claim before looking for others, so of two that race at least one sees the other.
 */
export async function lockFolder(folder: string): Promise<FolderLock> {
  const identity = await identityOf(process.pid);
  if (identity === undefined) throw new Error(`Cannot lock ${folder}: /proc or ps is missing.`);
  await makeWritable(folder);
  const claim = `.lock.${identity}.${await inodeOf(folder)}.${randomUUID()}`;
  const release = (): Promise<void> => fs.rm(path.join(folder, claim), { force: true });

  const deadline = performance.now() + PATIENCE_MS;
  while (true) {
    await fs.writeFile(path.join(folder, claim), '', { mode: 0o600 });
    const rival = await findRival(folder, claim);
    if (rival === undefined) return { release };
    await release();
    if (performance.now() > deadline) {
      throw new Error(
        `${folder} is in use: Toolplane is already running there (process ${pidOf(rival)}). ` +
          'Stop it, or choose another folder with --data.',
      );
    }
    await sleep(randomInt(BACK_OFF_MS_MAX));
  }
}
