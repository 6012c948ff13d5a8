import { mkdir } from 'node:fs/promises';
import { dirname } from 'node:path';

import { type Disk, pooledDisk, volumeAt } from './disk.ts';
import { ignoring } from './faults.ts';
import { below, TEAM_FOLDER } from './path.ts';
import type { Roots } from './walk.ts';

/** A full disk must not stop the command that would free it. */
const NO_ROOM = ['ENOSPC', 'EDQUOT'];
const ALONE = 'alone';

/** Says that a command can write in a folder, and which replica runs it. No agent can reach one. */
export interface CommandMark {
  replica: string;
  id: string;
  /** No file may be changed or made while it runs. */
  isAlone: boolean;
  remove(): Promise<void>;
}

function markIn(folders: string[], name: string, disk: Disk = pooledDisk): CommandMark {
  const [replica = '', id = '', manner] = name.split('.');
  const remove = async (): Promise<void> => {
    for (const folder of folders) await disk.unlink(`${folder}/${name}`).catch(ignoring('ENOENT'));
  };
  return { replica, id, isAlone: manner === ALONE, remove };
}

export async function markCommand(
  { root, teamRoot, volumeRoot }: Roots & { volumeRoot: string },
  { replica, id, isAlone }: Omit<CommandMark, 'remove'>,
): Promise<CommandMark> {
  const name = [replica, id, ...(isAlone ? [ALONE] : [])].join('.');
  const folders = (teamRoot ? [root, teamRoot] : [root]).map((area) => `${area}.commands`);
  const { disk } = volumeAt(volumeRoot);
  for (const folder of folders) {
    await disk.makeEmpty(`${folder}/${name}`).catch(async () => {
      await mkdir(dirname(folder), { recursive: true }).catch(ignoring(...NO_ROOM));
      await mkdir(folder, { mode: 0o700 }).catch(ignoring('EEXIST', 'ENOENT', ...NO_ROOM));
      await disk.makeEmpty(`${folder}/${name}`).catch(ignoring('ENOENT', ...NO_ROOM));
    });
  }
  return markIn(folders, name, disk);
}

/** The commands that could have this file open. The path has its links resolved. */
export async function commandsNear(
  roots: Roots & { volumeRoot: string },
  resolved: string,
): Promise<CommandMark[]> {
  const area = (below(TEAM_FOLDER, resolved) && roots.teamRoot) ?? roots.root;
  const names = await volumeAt(roots.volumeRoot)
    .disk.names(`${area}.commands`)
    .catch(ignoring('ENOENT'));
  return (names ?? []).map((name) => markIn([`${area}.commands`], name));
}
