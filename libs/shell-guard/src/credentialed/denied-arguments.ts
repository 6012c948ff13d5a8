import { LRUCache } from 'lru-cache';
import { RE2JS } from 're2js';
import { cacheBytes } from '#concurrency';
import { Flags } from '../text/flags.ts';
import { listOf } from '../text/names.ts';
import { hasSubcommand, subcommandPath } from '../text/subcommands.ts';
import { maskKeywords, type KeywordRule } from './keyword-allowlist.ts';
import type { CliPreset } from './presets/preset.ts';

/** An estimate for one step of a compiled pattern. */
const INSTRUCTION_BYTES = 400;
const LEADING_FLAGS_MAX = 16;

export interface CliRules {
  preset?: CliPreset;
  /** These add to the preset's lists. */
  denyArgs: readonly string[];
  denyVerbose: readonly string[];
  keywordRules: readonly KeywordRule[];
}

const compiled = new LRUCache<string, RE2JS>({
  maxSize: cacheBytes('argumentPatterns'),
  sizeCalculation: (expression) => expression.programSize() * INSTRUCTION_BYTES,
  memoMethod: (pattern) => RE2JS.compile(pattern),
});

/** A pattern that cannot be compiled matches everything, so that a mistake refuses. */
function matchesAny(pattern: string, texts: readonly string[]): boolean {
  try {
    const expression = compiled.memo(pattern);
    return texts.some((text) => expression.test(text));
  } catch {
    return true;
  }
}

/** The arguments as written, and as they read without flags before or within the subcommand. */
function viewsOf(args: readonly string[], valuedFlags: string): string[] {
  const isFlag = (argument = ''): boolean => argument.startsWith('-');
  const without = (takesValue: (flag: string) => boolean): string[] =>
    args.filter((argument, index) => !isFlag(argument) && !takesValue(args[index - 1] ?? ''));
  const valued = listOf(valuedFlags);
  const views = [
    args,
    without(() => false),
    without((flag) => valued.includes(flag)),
    without((flag) => isFlag(flag) && !flag.includes('=')),
  ];
  for (let index = 0; index < Math.min(args.length, LEADING_FLAGS_MAX); index += 1) {
    if (!isFlag(args[index]) && !isFlag(args[index - 1])) break;
    views.push(args.slice(index + 1));
  }
  // The final space lets `auth\s+` match a bare `auth`.
  return [...new Set(views.flatMap((view) => [view.join(' '), `${view.join(' ')} `]))];
}

/** Says why a credentialed CLI may not be called with these arguments, if it may not. */
export function deniedArguments(
  binary: string,
  args: readonly string[],
  { preset, denyArgs, denyVerbose, keywordRules }: CliRules,
): string | undefined {
  const valued = preset?.valued_flags ?? '';
  const subcommand = preset?.deny_subcommands.find((path) =>
    hasSubcommand(args, subcommandPath(path), valued),
  );
  if (subcommand !== undefined) {
    return `${binary} may not run this subcommand (its preset's deny_args cover "${subcommand}"). Use another, or ask an administrator to run it.`;
  }
  const flags = new Flags(args, preset?.syntax ?? {});
  const use = flags.find(preset?.deny_flags ?? '') ?? preset?.refuses?.(args, flags);
  if (use !== undefined) return `${binary}'s preset does not allow ${use}. Leave that out.`;

  const views = viewsOf(maskKeywords(binary, args, keywordRules, valued), valued);
  const denied = [...(preset?.deny_args ?? []), ...denyArgs].find((pattern) =>
    matchesAny(pattern, views),
  );
  if (denied !== undefined) {
    return `The arguments of ${binary} match the deny_args pattern "${denied}". If the match is only in prose, reword it, or ask an administrator to add the word to command_keyword_allowlist.`;
  }
  const words = [...args, ...flags.names];
  const verbose = denyVerbose.find((pattern) => matchesAny(`^(?:${pattern})`, words));
  if (verbose === undefined) return undefined;
  return `An argument of ${binary} matches the deny_verbose pattern "${verbose}", since it could reveal the credential. Leave that flag out.`;
}
