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

const onlyAsks = ({ args }: Command): boolean =>
  args.length === 1 && (args[0] === '--version' || args[0] === '--help');

/** One of the named programs, with arguments that pass the test. */
export function runs(
  programs: string,
  test?: (options: Options, command: Command) => boolean,
): Matcher {
  const names = setOf(programs);
  return (command) =>
    names.has(command.family) &&
    !onlyAsks(command) &&
    (test?.(Options.of(command.args), command) ?? true);
}

/** One of the named programs with one of these subcommands, such as `'pip install|sync'`. */
export function runsSubcommand(programs: string, ...subcommands: string[]): Matcher {
  const paths = subcommands.map(subcommandPath);
  return runs(programs, (_, { args }) => paths.some((path) => hasSubcommand(args, path)));
}

/** Inline code with a string that matches. */
export const inlineString =
  (pattern: RegExp): Matcher =>
  ({ code }) =>
    code?.strings.some((text) => pattern.test(text)) ?? false;

export const allOf =
  (...matchers: Matcher[]): Matcher =>
  (command) =>
    matchers.every((matches) => matches(command));

/** Inline code whose own syntax, as opposed to its strings, matches. */
export const inlineCode =
  (pattern: RegExp, language?: string): Matcher =>
  ({ code }) =>
    code !== undefined &&
    (language ?? code.language) === code.language &&
    pattern.test(code.skeleton);
