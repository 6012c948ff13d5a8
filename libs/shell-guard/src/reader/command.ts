/** Something about a command that only the reader can see, as opposed to its words. */
export type Hazard =
  | 'unparsed'
  | 'too_complex'
  | 'too_deep'
  | 'unknown_program'
  | 'disguised_program'
  | 'hidden_expansion'
  | 'computed_code'
  | 'decoded_code'
  | 'downloaded_code'
  | 'fork_bomb';

export interface Variable {
  name: string;
  value: string;
}

/** Source text that an interpreter such as Python is given on its command line or its input. */
export interface InlineCode {
  language: string;
  /** The code with its string literals replaced by `"0"`, `"1"`… and its comments removed. */
  skeleton: string;
  strings: string[];
}

/** One thing that a command line may do. Its texts may hold the marks of `unknown-text.ts`. */
export interface Command {
  /** The base name in lower case. Empty for an assignment, a redirection or a hazard. */
  program: string;
  /** The program without a version suffix. */
  family: string;
  /** The program as it is written, with any folder. */
  path: string;
  args: readonly string[];
  /** Resolved paths that it creates, changes or removes. */
  writes: readonly string[];
  /** Resolved paths that its arguments and redirections may name. */
  paths: readonly string[];
  assigns: readonly Variable[];
  /** Whether a pipe, a here-document or a file feeds it. */
  isFed: boolean;
  /** Whether it only starts the commands that are listed after it. */
  isWrapper: boolean;
  /** Text that is handed to a shell or another interpreter. */
  source?: string;
  code?: InlineCode;
  hazard?: Hazard;
  /** What a hazard is about, for the refusal. */
  detail?: string;
  /** Where it stands in the line. It does not depend on the values of variables. */
  site: string;
}

export const NO_COMMAND: Command = {
  program: '',
  family: '',
  path: '',
  args: [],
  writes: [],
  paths: [],
  assigns: [],
  isFed: false,
  isWrapper: false,
  site: '',
};
