/** A program that another one starts directly. */
interface ArgvLaunch {
  kind: 'argv';
  argv: readonly string[];
  /** `NAME=value` pairs for its environment. */
  assignments?: readonly string[];
  directory?: string;
  inSameShell?: boolean;
  /** Whether the starter uses up the input, as `xargs` does. */
  takesInput?: boolean;
}

/** Shell text that a program runs. */
export interface ScriptLaunch {
  kind: 'script';
  source: string;
  /** Its `$0`. */
  name?: string;
  args?: readonly string[];
  inSameShell?: boolean;
  isEval?: boolean;
}

/** Text in another language that an interpreter runs. */
interface CodeLaunch {
  kind: 'code';
  language: string;
  source: string;
}

/** A file that is run, or the input (`-`). It is followed only if the line itself supplies it. */
interface FileLaunch {
  kind: 'file';
  path: string;
  /** Left out for shell, and for a program, whose first line says. */
  language?: string;
  args?: readonly string[];
  inSameShell?: boolean;
  isProgram?: boolean;
}

export type Launch = ArgvLaunch | ScriptLaunch | CodeLaunch | FileLaunch;

export type Launcher = (args: readonly string[], stdin: string | undefined) => Launch[];

export const argvLaunch = (argv: readonly string[]): Launch[] =>
  argv.length > 0 ? [{ kind: 'argv', argv }] : [];

export const scriptLaunches = (sources: readonly string[]): Launch[] =>
  sources.filter(Boolean).map((source) => ({ kind: 'script', source }));
