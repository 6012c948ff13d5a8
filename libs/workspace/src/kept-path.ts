import { posix } from 'node:path';

/**
 * A kept copy is named by a folder for its contents, and below that the path that the file had:
 * `.sent-<id>/out/q3.pdf`. A task's attachment also names the folder of the user who attached it.
 */
const KEPT_NAME = /^\.(?:sent|attached-([0-9a-f]{24}))-([0-9a-f]{32})$/;

export const SENT_SUFFIX = '-sent';
export const ATTACHED_SUFFIX = '-attached';

interface Roots {
  root: string;
  teamRoot?: string;
}

const matchOf = (path: string): RegExpExecArray | null =>
  path.startsWith('.') ? KEPT_NAME.exec(path.split('/', 1)[0] ?? '') : null;

/** The id of the kept copy that a path, in its one spelling, leads into. */
export const keptIdOf = (path: string): string | undefined => matchOf(path)?.[2];

/** The path that a kept copy's file had. Any other path stays as it is. */
export function originalOf(path: string): string {
  const name = matchOf(path)?.[0];
  return name === undefined ? path : path.slice(name.length + 1) || '.';
}

/** Where the folder of that name lies: outside every root, and inside a user's folder. */
export function keptFolderOf({ root, teamRoot }: Roots, name: string): string | undefined {
  const [, user, id] = matchOf(name) ?? [];
  if (!user) return id && `${root}${SENT_SUFFIX}/${id}`;
  const tenant = posix.dirname(posix.dirname(root));
  return teamRoot && `${tenant}/${user}/${posix.basename(teamRoot)}${ATTACHED_SUFFIX}/${id}`;
}
