import { chmod, open, opendir, rmdir, unlink } from 'node:fs/promises';

import { anchorOf, bytesOf, OPEN_FOLDER, volumeAt } from './disk.ts';
import { codeOf, ignoring } from './faults.ts';
import { tenantFolder, userFolder } from './location.ts';

const PASSES_MAX = 5;

/** Removes one person's workspaces with every agent. What they put in a team's folder stays. */
export async function eraseUserFiles(
  volumeRoot: string,
  namingKey: string,
  { tenant, userId }: { tenant: string; userId: string },
): Promise<void> {
  await removeTree(`${volumeAt(volumeRoot).root}/${userFolder(namingKey, tenant, userId)}`);
}

export async function eraseTenantFiles(
  volumeRoot: string,
  namingKey: string,
  tenant: string,
): Promise<void> {
  await removeTree(`${volumeAt(volumeRoot).root}/${tenantFolder(namingKey, tenant)}`);
}

/** Unlike `fs.rm`, this cannot be led elsewhere by a link that takes a folder's place meanwhile. */
export async function removeTree(path: string): Promise<void> {
  await removeEntry(Buffer.from(path).toString('latin1'));
}

async function removeEntry(path: string): Promise<void> {
  for (let pass = 1; ; pass += 1) {
    try {
      await unlink(bytesOf(path)).catch(async (error: unknown) => {
        ignoring('EISDIR', 'EPERM')(error);
        await emptyFolder(path);
        await rmdir(bytesOf(path));
      });
      return;
    } catch (error) {
      if (codeOf(error) === 'ENOENT') return;
      if (pass === PASSES_MAX) throw error;
      ignoring('ENOTEMPTY', 'ENOTDIR', 'ELOOP')(error);
    }
  }
}

async function emptyFolder(path: string): Promise<void> {
  const folder = await open(bytesOf(path), OPEN_FOLDER).catch(async (error: unknown) => {
    ignoring('EACCES')(error);
    await chmod(bytesOf(path), 0o700);
    return open(bytesOf(path), OPEN_FOLDER);
  });
  try {
    await folder.chmod(0o700).catch(ignoring('EPERM'));
    const anchor = anchorOf(folder.fd, path);
    for await (const { name } of await opendir(bytesOf(anchor), { encoding: 'latin1' })) {
      await removeEntry(`${anchor}/${name}`);
    }
  } finally {
    await folder.close();
  }
}
