import type { Command } from '../reader/command.ts';
import { setOf } from '../text/names.ts';
import { Options } from '../text/options.ts';
import { hasSubcommand, subcommandPath } from '../text/subcommands.ts';

export type DenyGroup =
  | 'destructive_ops'
  | 'data_exfiltration'
  | 'reverse_shell'
  | 'code_injection'
  | 'privilege_escalation'
  | 'dangerous_paths'
  | 'env_injection'
  | 'container_escape'
  | 'crypto_mining'
  | 'filter_bypass'
  | 'network_recon'
  | 'package_install'
  | 'persistence'
  | 'process_control'
  | 'env_dump';

export type Matcher = (command: Command) => boolean;

export interface ShellRule {
  group: DenyGroup;
  /** What is wrong, and what to do instead. */
  reason: string;
  matches: Matcher;
  /** Lines that this rule must match. They are read, never run. */
  blocks: string[];
  /** Lines that no rule may match. */
  allows: string[];
  /** Applies even to what an administrator wrote into a custom tool. */
  bindsTemplates?: boolean;
}

export const rulesOf = (group: DenyGroup, rules: Omit<ShellRule, 'group'>[]): ShellRule[] =>
  rules.map((rule) => ({ group, ...rule }));

export const anyOf =
  (...matchers: Matcher[]): Matcher =>
  (command) =>
    matchers.some((matches) => matches(command));

/** One of the named programs, with arguments that pass the test. */
export function runs(
  programs: string,
  test?: (options: Options, command: Command) => boolean,
): Matcher {
  const names = setOf(programs);
  return (command) =>
    names.has(command.family) && (test?.(Options.of(command.args), command) ?? true);
}

/** One of the named programs with one of these subcommands, such as `'pip install|sync'`. */
export function runsSubcommand(programs: string, ...subcommands: string[]): Matcher {
  const paths = subcommands.map(subcommandPath);
  return runs(programs, (_, { args }) => paths.some((path) => hasSubcommand(args, path)));
}

/** Inline code whose own syntax, as opposed to its strings, matches. */
export const inlineCode =
  (pattern: RegExp, language?: string): Matcher =>
  ({ code }) =>
    code !== undefined &&
    (language ?? code.language) === code.language &&
    pattern.test(code.skeleton);
