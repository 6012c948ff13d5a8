import { randomUUID } from 'node:crypto';
import { link, mkdir, readFile, rm, statfs, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { type Finding, messageOf } from '#contracts';
import { found } from './finding.ts';

const ID_FILE = '.volume-id';
const FREE_SHARE_MIN = 0.1;

export async function spaceOn(root: string): Promise<{ freeBytes: number; sizeBytes: number }> {
  const { bavail, blocks, bsize } = await statfs(root);
  return { freeBytes: bavail * bsize, sizeBytes: blocks * bsize };
}

export async function checkVolume(root: string): Promise<{ id: string; finding: Finding }> {
  try {
    const id = await identify(root);
    const { freeBytes, sizeBytes } = await spaceOn(root);
    const isFull = freeBytes < sizeBytes * FREE_SHARE_MIN;
    const finding = isFull
      ? found.warning('volume', `${root} is over 90% full.`, 'Grow it, or remove files.')
      : found.ok('volume', `${root} is writable and has room.`);
    return { id, finding };
  } catch (error) {
    const advice = "Mount the volume at TOOLPLANE_WORKSPACE_ROOT, writable by the service's user.";
    const message = `${root} cannot be written: ${messageOf(error)}`;
    return { id: '', finding: found.failed('volume', message, advice) };
  }
}

/** Proves that the volume takes a write. The first writer's id stays, and all who share it read it. */
async function identify(root: string): Promise<string> {
  const id = randomUUID();
  const [draft, path] = [join(root, `${ID_FILE}.${id}`), join(root, ID_FILE)];
  await mkdir(root, { recursive: true });
  await writeFile(draft, id);
  try {
    await link(draft, path);
  } catch (error) {
    // Some network file systems have no hard links.
    const { code } = error as NodeJS.ErrnoException;
    if (code !== 'EEXIST') await writeFile(path, id, { flag: 'wx' }).catch(() => undefined);
  } finally {
    await rm(draft);
  }
  return readFile(path, 'utf8');
}
