import { Fault, isFault } from '#contracts';

const CAUSES: Record<string, string> = {
  EACCES: 'its permissions do not allow that',
  EPERM: 'its permissions do not allow that',
  EDQUOT: 'the workspace has used up its disk quota',
  ENOSPC: 'the disk is full',
  EROFS: 'the disk is read-only',
  EISDIR: 'it is a folder. Name a file',
  ENOTDIR: 'a part of the path is a file, not a folder',
  ENAMETOOLONG: 'a name in it is too long',
  ENOENT: 'it was moved or removed during the call. Try again',
  ELOOP: 'it was replaced by a link during the call. Try again',
  ENXIO: 'it is a device, socket or pipe, not a regular file',
  EOPNOTSUPP: 'it is a device, socket or pipe, not a regular file',
};

export const codeOf = (error: unknown): string | undefined =>
  (error as NodeJS.ErrnoException | undefined)?.code;

export const cannotUse = (path: string, cause: string): Fault =>
  new Fault('tool_failed', `Cannot use ${path}: ${cause}.`);

export const outside = (path: string): Fault =>
  cannotUse(path, 'it leads outside the workspace. Use a path relative to the workspace root');

export const missing = (path: string, hint = ''): Fault =>
  new Fault('tool_failed', `No file at ${path}.${hint || ' Try list_files.'}`);

export const oversize = (path: string, bytesMax: number): Fault =>
  new Fault('too_large', `${path} is larger than the limit of ${bytesMax} bytes.`);

/** The system's own messages name folders of the host, which callers have no use for. */
export function explain(error: unknown, path: string): unknown {
  if (isFault(error) || !(error as NodeJS.ErrnoException | undefined)?.syscall) return error;
  const code = codeOf(error) ?? 'an unknown error';
  return cannotUse(path, CAUSES[code] ?? `the file system answered ${code}`);
}

/** For `.catch`: turns the errors with these codes into undefined. */
export const ignoring =
  (...codes: string[]) =>
  (error: unknown): undefined => {
    if (!codes.includes(codeOf(error) ?? '')) throw error;
  };
