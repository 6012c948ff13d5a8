import { readdir } from 'node:fs/promises';

import { volumeAt } from './disk.ts';
import { ignoring } from './faults.ts';
import { tenantFolder } from './location.ts';

/** Of the folder beside a workspace that holds its checkpoints. */
export const CHECKPOINTS_SUFFIX = '.undo';

/** A tenant's workspaces that have checkpoints, relative to the volume. */
export async function* checkpointedFolders(
  volumeRoot: string,
  namingKey: string,
  tenant: string,
): AsyncGenerator<string> {
  const namesIn = async (folder: string): Promise<string[]> =>
    (await readdir(`${volumeAt(volumeRoot).root}/${folder}`).catch(
      ignoring('ENOENT', 'ENOTDIR'),
    )) ?? [];
  const top = tenantFolder(namingKey, tenant);
  for (const user of await namesIn(top)) {
    for (const name of await namesIn(`${top}/${user}`)) {
      if (name.endsWith(CHECKPOINTS_SUFFIX))
        yield `${top}/${user}/${name.slice(0, -CHECKPOINTS_SUFFIX.length)}`;
    }
  }
}
