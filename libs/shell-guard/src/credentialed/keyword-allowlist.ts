import { listOf } from '../text/names.ts';

export interface KeywordRule {
  command: string;
  subcommands: readonly string[];
  /** Flags whose values may hold the keywords. */
  args: readonly string[];
  /** Counted from 0, after the subcommand. */
  arg_positions: readonly number[];
  keywords: readonly string[];
  enabled: boolean;
}

const MASK = '\uFFFD';

function maskWords(text: string, keywords: readonly string[]): string {
  const escaped = keywords
    .filter(Boolean)
    .toSorted((left, right) => right.length - left.length)
    .map((keyword) => keyword.replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&'));
  if (escaped.length === 0) return text;
  const wholeWord = String.raw`(?<![\p{L}\p{N}_])(?:${escaped.join('|')})(?![\p{L}\p{N}_])`;
  return text.replace(new RegExp(wholeWord, 'giu'), MASK);
}

/** Where the arguments after the rule's subcommand start, if the call is to that subcommand. */
function contentStart(rule: KeywordRule, args: readonly string[], valued: string): number {
  if (rule.subcommands.length === 0) return 0;
  let start = 0;
  while (args[start]?.startsWith('-')) start += listOf(valued).includes(args[start] ?? '') ? 2 : 1;
  const lengths = rule.subcommands
    .map(listOf)
    .filter((words) =>
      words.every((word, at) => word.toLowerCase() === args[start + at]?.toLowerCase()),
    )
    .map((words) => start + words.length);
  return Math.max(-1, ...lengths);
}

function applyRule(rule: KeywordRule, args: readonly string[], valued: string): readonly string[] {
  const start = contentStart(rule, args, valued);
  if (start < 0) return args;
  return args.map((argument, index) => {
    if (index < start) return argument;
    const flag = rule.args.find((name) => argument.startsWith(`${name}=`));
    if (flag !== undefined)
      return `${flag}=${maskWords(argument.slice(flag.length + 1), rule.keywords)}`;
    const isValue = rule.args.includes(args[index - 1] ?? '');
    // Without a subcommand, a position could be the command path itself.
    const isPositional = rule.subcommands.length > 0 && rule.arg_positions.includes(index - start);
    return isValue || isPositional ? maskWords(argument, rule.keywords) : argument;
  });
}

/** The arguments as the deny scan sees them. The program gets them unchanged. */
export function maskKeywords(
  binary: string,
  args: readonly string[],
  rules: readonly KeywordRule[],
  valuedFlags: string,
): readonly string[] {
  return rules
    .filter((rule) => rule.enabled && rule.command.toLowerCase() === binary.toLowerCase())
    .reduce((masked, rule) => applyRule(rule, masked, valuedFlags), args);
}
