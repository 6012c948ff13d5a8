import { hash } from 'node:crypto';
import { constants, type Stats } from 'node:fs';

const { S_IFDIR, S_IFLNK, S_IFMT } = constants;
/** Git's mode for a submodule: the one kind of entry whose object need not be in the store. */
const UNCOVERED_MODE = 0o160000;

export const PERMISSIONS = 0o777;

/** A file, link or folder as a git tree holds it, but with all of its permissions. */
export interface Entry {
  mode: number;
  id: string;
}

/** An entry's id begins with the place of its reason here, so add only at the end. */
const REASONS = {
  ignored: 'it is an ignored folder',
  large: 'it is too large',
  room: 'the quota had no room for it',
  unreadable: 'it could not be read',
  special: 'it is a device, socket or pipe',
  linked: 'it has hard links that may lie outside the workspace',
};
export type Reason = keyof typeof REASONS;
const ORDER = Object.keys(REASONS) as Reason[];

/** Stands for what was there but was not saved. `version` lets a change of it be seen. */
export const uncovered = (reason: Reason, version = ''): Entry => ({
  mode: UNCOVERED_MODE,
  id: ORDER.indexOf(reason) + hash('sha256', version).slice(1),
});

/** The same under any name. An inode's number alone is soon given to another. */
export const ignoredFolder = ({ ino, birthtimeMs }: Stats): Entry =>
  uncovered('ignored', `${ino} ${birthtimeMs}`);

export const reasonOf = (entry?: Entry): Reason | undefined =>
  entry?.mode === UNCOVERED_MODE ? ORDER[Number(entry.id[0])] : undefined;

export const wordsFor = (reason: Reason): string => REASONS[reason];

export const isFolder = (entry?: Entry): boolean => ((entry?.mode ?? 0) & S_IFMT) === S_IFDIR;
export const isLink = (entry?: Entry): boolean => ((entry?.mode ?? 0) & S_IFMT) === S_IFLNK;
export const isSame = (one?: Entry, other?: Entry): boolean =>
  one?.id === other?.id && one?.mode === other?.mode;

export const folderEntry = (id: string): Entry => ({ mode: S_IFDIR | 0o755, id });
export const joined = (folder: string, name: string): string =>
  folder ? `${folder}/${name}` : name;
