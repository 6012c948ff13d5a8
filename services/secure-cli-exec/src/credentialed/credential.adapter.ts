import type { UserCredential } from '#config';
import type { CommandOutcome } from '#sandbox';
import type { Program } from '../running/job.ts';

/** How a credential reaches one process. Its files are private, and removed when it ends. */
export interface Injection {
  /** What comes before the arguments: the program, and anything that prepares for it. */
  argvPrefix: string[];
  args: string[];
  environment?: Record<string, string>;
  /** Each text goes to a file, and its variable is set to that file's path. */
  secretFiles?: Record<string, string>;
  /** Programs that it may start, besides those of its preset and its configuration. */
  helpers?: string[];
  /** Where its credential is good, each as `host:port`. They replace the preset's. */
  hosts?: string[];
  /** It has no credential to lose, so it may also go where the agent's commands do. */
  isAnonymous?: boolean;
  /** Forms of the credential that the adapter has derived, which no result may show. */
  scrubValues?: string[];
  /** The user's typed credential, if one is used. */
  credential?: UserCredential;
}

/** One use of a registered CLI, as an adapter sees it. */
export interface CliCall {
  /** The registered name. */
  binary: string;
  preset?: string;
  program: string;
  args: string[];
  userCredentials: UserCredential[];
  /** Runs a program as any of the agent's commands, with no credential. */
  runPlain: (program: Program) => Promise<CommandOutcome>;
  /** Records the injection, then runs it with the CLI's own variables added and its hosts open. */
  runInjected: (injection: Injection) => Promise<CommandOutcome>;
}

/** Gives stored credentials the shape that a program expects. */
export interface CredentialAdapter {
  /** As in `adapter_name`. */
  name: string;
  run(call: CliCall): Promise<CommandOutcome>;
}
