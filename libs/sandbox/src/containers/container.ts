import type { Readable, Writable } from 'node:stream';
import { text } from 'node:stream/consumers';

const SCRIPT_TIMEOUT_MS = 30_000;
export const WORKSPACE_PATH = '/workspace';
export const GIT_SETTINGS_PATH = '/run/gitconfig';

/**
 * A container's first process. It writes git's settings from `$1`, says that it is ready, and reaps
 * orphans until its input closes, as it does when the service dies.
 */
export const KEEPER_SCRIPT = `printf %s "$1" >${GIT_SETTINGS_PATH}; echo ready
exec 3<&0; { while read -r line; do :; done; } <&3 & wait`;

export interface ProcessSpec {
  argv: string[];
  environment?: Record<string, string>;
  terminal?: boolean;
}

export interface ContainerProcess {
  /** Ending it closes the process's input, unless that is a terminal. */
  stdin: Writable;
  /** Both end with the process, or with the connection to it. */
  stdout: Readable;
  stderr: Readable;
  /** Once the streams have ended. Undefined if the container has gone. */
  exitCode(): Promise<number | undefined>;
  disconnect(): void;
}

/** All that a backend must give for commands to run in its containers. */
export interface Container {
  readonly name: string;
  /** Resolves when it has ended, for whatever reason. */
  readonly gone: Promise<void>;
  /** Undefined if the container has gone, and so nothing was started. */
  exec(spec: ProcessSpec): Promise<ContainerProcess | undefined>;
  remove(): Promise<void>;
  memoryBytes(): Promise<number>;
  /** Whether the kernel has killed one of its processes for want of memory. */
  lackedMemory(sinceMs: number): Promise<boolean>;
}

export interface ContainerPlan {
  /** Equal for plans whose containers would be alike. */
  digest: string;
  /** Resolves once `KEEPER_SCRIPT` is ready. */
  start(): Promise<Container>;
}

/** Runs one of our own scripts, with no supervisor, and returns its output. */
export async function runScript(
  container: Container,
  script: string,
  words: string[] = [],
  input?: Buffer,
): Promise<string> {
  const started = await container.exec({ argv: ['/bin/sh', '-c', script, 'sh', ...words] });
  if (!started) throw new Error('The container went away.');
  if (input) started.stdin.end(input);
  started.stderr.resume();
  const timer = setTimeout(() => started.disconnect(), SCRIPT_TIMEOUT_MS);
  return text(started.stdout).finally(() => {
    clearTimeout(timer);
    started.disconnect();
  });
}
