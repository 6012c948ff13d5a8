import type { Readable, Writable } from 'node:stream';

/** A stdio server that has started, with all that it starts in turn. */
export interface ServerProcess {
  stdin: Writable;
  stdout: Readable;
  stderr: Readable;
  /** Its `TMPDIR` is this folder, or lies in it. */
  temporary: string;
  /** How it ended, in words such as "with status 1". */
  ended: Promise<string>;
  /** Its start is over, so what it reads of its workspace from now on is a caller's wish. */
  onFirstCall?(): void;
  end(): Promise<void>;
}

export const EXIT_GRACE_MS = 1_000;

export const notFound = (command: string): Error =>
  new Error(`the command "${command}" was not found`);
