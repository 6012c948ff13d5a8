import type { Flags, FlagSyntax } from '../../text/flags.ts';

interface PresetVariable {
  name: string;
  optional?: boolean;
  /** The stored value is a file's content. The variable gets the path of a private copy. */
  file?: boolean;
}

export interface CliPreset {
  env: PresetVariable[];
  /** Variables that it gets unless they are configured. */
  defaults?: Record<string, string>;
  /** The variable that says where it keeps its settings and caches its tokens. */
  settings_variable?: string;
  timeout_seconds: number;
  tips: string;
  adapter_name?: string;
  /** The hosts of its service, given its variables. Those that a variable names are added. */
  hosts: (variables: Record<string, string>) => string[];
  /** The programs that it may start, as globs over their names. */
  helpers?: string;
  /** Whether these arguments have it run the workspace's code, as its very job. */
  runsWorkspaceCode?: (args: readonly string[]) => boolean;

  syntax: FlagSyntax;
  /** Global flags that take a value. */
  valued_flags: string;
  /** Patterns that are searched in all the arguments. */
  deny_args?: string[];
  /** Flags that would show the credential, send it elsewhere, or start a program with it. */
  deny_flags?: string;
  /** Each word is a pattern for one argument. Flags before or between them hide nothing. */
  deny_subcommands: string[];
  /** Names another refused use, if the arguments hold one. */
  refuses?: (args: readonly string[], flags: Flags) => string | undefined;
}
