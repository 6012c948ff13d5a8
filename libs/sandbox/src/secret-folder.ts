import { randomUUID } from 'node:crypto';
import { posix } from 'node:path';

/** To be entered and not listed. */
export const UNLISTED_MODE = 0o300;

/**
 * Where secret files go. A program may be told to upload any file or folder, its own home too. So
 * they lie under a name that cannot be guessed, in a folder that cannot be listed.
 */
export const secretFolderIn = (scratch: string): string =>
  posix.join(scratch, 'secrets', randomUUID());
