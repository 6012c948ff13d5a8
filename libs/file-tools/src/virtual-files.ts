import { sandboxFor } from '#config';
import { isFault } from '#contracts';
import type { FolderEntry } from '#workspace';

import type { FileToolDeps, Place, VirtualFiles } from './file-tools-deps.ts';

export interface VirtualFile {
  store: VirtualFiles;
  path: string;
}

const seesDisk = ({ snapshot, caller }: Place): boolean =>
  sandboxFor(snapshot, caller.context.agent_id).workspace_access !== 'none';

/**
 * What is on the disk wins over a virtual file of its name, so that the file tools and commands
 * agree. So does all that is in a real folder, unless that folder is empty: agents make one out of
 * habit before they save a note.
 */
async function isOnDisk(path: string, place: Place): Promise<boolean> {
  if (!seesDisk(place)) return false;
  const { workspace } = place;
  const [top = path] = path.split('/');
  const found = await workspace.stat(top);
  if (found?.kind !== 'folder') return found !== undefined && top === path;
  if (top !== path && !/\.(md|markdown)$/i.test(path)) return true;
  return workspace.hasEntries(top);
}

/** Gives undefined for a path on the disk. It also finds a file through a link to a folder. */
export async function virtualFileAt(
  spelled: string,
  place: Place,
  { virtualFiles: store }: Pick<FileToolDeps, 'virtualFiles'>,
): Promise<VirtualFile | undefined> {
  if (!store) return undefined;
  const named = place.workspace.relative(spelled);
  const path = store.claims(named, place) ? named : await place.workspace.resolve(spelled);
  return store.claims(path, place) && !(await isOnDisk(path, place)) ? { store, path } : undefined;
}

/** The virtual entries of a folder on the disk, without those that something there stands in front of. */
export async function virtualEntriesIn(
  folder: string,
  place: Place,
  store: VirtualFiles | undefined,
): Promise<FolderEntry[]> {
  if (!store || folder !== '.') return [];
  const entries: FolderEntry[] = [];
  for (const entry of await store.list(folder, place)) {
    // What the resolver refuses, such as a link that leads outside, is on the disk too.
    const isHidden = await isOnDisk(entry.name, place).catch((error: unknown) => {
      if (isFault(error, 'tool_failed')) return true;
      throw error;
    });
    if (!isHidden) entries.push(entry);
  }
  return entries;
}
