import { randomInt, randomUUID } from 'node:crypto';
import fs from 'node:fs/promises';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { identityOf, isAlive, pidOf } from './process-identity.ts';

const ATTEMPTS_MAX = 6;
const BACK_OFF_MS_MAX = 150;
const CLAIM = /^\.lock\.(\d+-[0-9a-f]+)\./;

export interface FolderLock {
  release(): Promise<void>;
}

async function findRival(folder: string, ownClaim: string): Promise<string | undefined> {
  for (const name of await fs.readdir(folder)) {
    const identity = CLAIM.exec(name)?.[1];
    if (identity === undefined || name === ownClaim) continue;
    if (await isAlive(identity)) return identity;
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
  await fs.mkdir(folder, { recursive: true, mode: 0o700 });
  const claim = `.lock.${identity}.${randomUUID()}`;
  const release = (): Promise<void> => fs.rm(path.join(folder, claim), { force: true });

  for (let attempt = 1; ; attempt++) {
    await fs.writeFile(path.join(folder, claim), '', { mode: 0o600 });
    const rival = await findRival(folder, claim);
    if (rival === undefined) return { release };
    await release();
    if (attempt === ATTEMPTS_MAX) {
      throw new Error(
        `${folder} is in use: Toolplane is already running there (process ${pidOf(rival)}). ` +
          'Stop it, or choose another folder with --data.',
      );
    }
    await sleep(randomInt(BACK_OFF_MS_MAX));
  }
}
