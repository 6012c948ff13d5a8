import { createHash } from 'node:crypto';
import { statSync } from 'node:fs';
import type { Readable, Writable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { Fault, isBug, isFault, messageOf } from '#contracts';
import type { SandboxCommand } from '../sandbox.ts';

const SCRIPT_TIMEOUT_MS = 30_000;
const SCRATCH_PATHS = ['/tmp', '/var/tmp', '/run'];
const PICK_SHELL = 'exec "$(command -v bash || echo /bin/sh)" -c -- "$1"';
export const EXIT_KILLED = 137;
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
  /** For a container that its runtime does not hold to every limit. */
  measure?(): Promise<{ processCount: number; memoryBytes: number }>;
  /** Whether the kernel has killed one of its processes for want of memory. */
  lackedMemory(sinceMs: number): Promise<boolean>;
}

export interface ContainerPlan {
  /** Equal for plans whose containers would be alike. */
  digest: string;
  /** Resolves once `KEEPER_SCRIPT` is ready. */
  start(): Promise<Container>;
}

type Contents = Pick<SandboxCommand, 'workspace' | 'mounts' | 'readPaths'>;

/** The service's folders that a command's container is given. */
export function foldersOf({
  workspace: { root, access },
  mounts = [],
  readPaths = [],
}: Contents): { source: string; target: string; access: string }[] {
  return [
    ...(access === 'none' ? [] : [{ source: root, target: WORKSPACE_PATH, access }]),
    ...mounts.map((mount) => ({ source: mount.path, target: mount.path, access: mount.access })),
    ...readPaths.map((path) => ({ source: path, target: path, access: 'ro' })),
  ];
}

/** The folders that it has in memory. */
export const scratchPathsOf = ({ workspace }: Contents): string[] =>
  workspace.access === 'none' ? [...SCRATCH_PATHS, WORKSPACE_PATH] : SCRATCH_PATHS;

export function digestOf(description: object, contents: Contents): string {
  // A folder that was erased and made again has the same path, but the old mount misses it.
  const folders = foldersOf(contents).map(({ source }) => statSync(source).ino);
  const identity = JSON.stringify([description, folders, contents.workspace]);
  return createHash('sha256').update(identity).digest('hex');
}

export const containerShell = (script: string): string[] => [
  '/bin/sh',
  '-c',
  PICK_SHELL,
  'sh',
  script,
];

export const unusable = (backend: string, error: unknown): unknown =>
  isFault(error) || isBug(error)
    ? error
    : new Fault('unavailable', `The ${backend} sandbox is unusable. ${messageOf(error).trim()}`);

/** A server that has hung must not hang its callers. */
export function withinTime<Answer>(
  answer: Promise<Answer>,
  timeoutMs: number,
  server: string,
): Promise<Answer> {
  let timer: NodeJS.Timeout | undefined;
  const silence = new Promise<never>((_, reject) => {
    const complaint = `${server} gave no answer in ${timeoutMs / 1000} s.`;
    timer = setTimeout(() => reject(new Error(complaint)), timeoutMs);
  });
  return Promise.race([answer, silence]).finally(() => clearTimeout(timer));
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
