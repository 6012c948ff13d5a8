import { realpathSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';

export const isWithin = (path: string, folder: string): boolean =>
  path === folder || path.startsWith(folder.endsWith('/') ? folder : `${folder}/`);

/** Follows links in as much of the path as exists. */
export function realPath(path: string): string {
  const absolute = resolve(path);
  try {
    return realpathSync.native(absolute);
  } catch {
    return join(realPath(dirname(absolute)), basename(absolute));
  }
}
