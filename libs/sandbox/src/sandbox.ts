import type { Readable, Writable } from 'node:stream';
import type { Failure, Result } from '#contracts';
import type { NetworkRules } from '#egress';
import type { Allowance } from './allowance.ts';
import type { SandboxHome } from './home.ts';
import type { CapturedOutput } from './output-capture.ts';

export interface Mount {
  path: string;
  access: 'rw' | 'ro';
}

/** Keeps a program that holds a credential from running what an agent chose. See launcher/seal.c. */
export interface Seal {
  /** The programs that it may start, as globs over their names. */
  helpers: string[];
}

/** Keeps a program that is starting from finding what an agent left for it. See launcher/veil.c. */
export interface Veil {
  /** Globs. A file or folder of such a name, anywhere in the workspace, seems not to exist. */
  names: string[];
  lifted: Promise<void>;
}

export interface SandboxCommand {
  /** The program and its arguments. No shell reads them. */
  argv: string[];
  /** Where it starts. With `none` it gets an empty folder instead. */
  workspace: { root: string; access: 'rw' | 'ro' | 'none' };
  /** The lasting sandbox to run in. Without one, or if isolated, it has a sandbox of its own. */
  home?: SandboxHome;
  /** Relative to the workspace. */
  workingDirectory?: string;
  /** Further folders that belong to the caller, each at its own path. */
  mounts?: Mount[];
  /** Read-only paths from configuration. Whatever the sandbox hides stays hidden in them. */
  readPaths?: string[];
  /** Folders that it may list, though not what lies below them. For `landlock`, as is the next. */
  listPaths?: string[];
  veil?: Veil;
  /** Without it, the command has only its sandbox's loopback. */
  network?: NetworkRules;
  /** How the launcher finds the gate from a container. The backend sets it. */
  gateFlags?: string[];
  /** Added to a small fixed environment. Nothing is inherited from the service. */
  environment?: Record<string, string>;
  /** Commands in one container can read each other's environment, so each name gets its own. */
  compartment?: string;
  /** Each text goes to a private file, and its variable is set to that file's path. */
  secretFiles?: Record<string, string>;
  /** A variable to set to the folder of those files, for a program that caches its tokens. */
  secretFolderVariable?: string;
  /** For a command with credentials: an empty `HOME`, and no container shared with others. */
  isolated?: boolean;
  /** Only for an isolated command. */
  seal?: Seal;
  /** Its three streams are one terminal, whose output counts as standard output. */
  terminal?: boolean;
  /** Without it, the input is empty. */
  input?: Readable;
  /** They get the output as it comes, and are not ended. The command waits while one is full. */
  output?: { stdout: Writable; stderr: Writable };
  /** For a command with input: its first process's id, as other commands of the sandbox know it. */
  onStart?: (pid: number) => void;
  /** It lasts until its last process ends, and not only its first. */
  keepsChildren?: boolean;
  /** May be `Infinity`. */
  timeoutMs: number;
  /** Of each stream. Past it, the first half and the last half are kept. */
  outputBytesMax: number;
  memoryMbMax?: number;
  processCountMax?: number;
  allowance?: Allowance;
  signal?: AbortSignal;
}

export type Ending = 'exited' | 'timeout' | 'cancelled' | 'memory' | 'processes' | 'cpu';

export interface CommandOutcome {
  ending: Ending;
  /** As a shell gives it: 127 for a missing program, 128 + n after signal n. */
  exitCode: number;
  stdout: CapturedOutput;
  stderr: CapturedOutput;
  /** The processor time of its processes, and the time from its start to its end. */
  cpuMs: number;
  wallMs: number;
  /** Whether processes outlived its first, and so were ended. */
  leftChildren?: boolean;
  /** Why its allowance was revoked, as whoever gave it fills in. */
  revocation?: Failure;
}

export interface Sandbox {
  /** Why it is unusable, or else a sentence for each promise that it cannot keep on this machine. */
  check(): Promise<Result<string[]>>;
  /** The `argv` that runs a script: with bash where there is one, and else with sh. */
  shell(script: string): string[];
  /**
   * Resolves once every process of the command has ended.
   * Throws `unavailable` if the sandbox is unusable: nothing ever runs unconfined instead.
   */
  run(command: SandboxCommand): Promise<CommandOutcome>;
}
