import { listOf } from './names.ts';

/**
 * Whether the arguments can be read as starting with the subcommand `path`, whatever flags stand
 * before or within it. A flag that is not listed in `valued` is tried with and without a value.
 */
export function hasSubcommand(
  args: readonly string[],
  path: readonly RegExp[],
  valued = '',
): boolean {
  const valuedFlags = listOf(valued);
  // For each place in the arguments, how many parts of the path some reading has matched by then.
  const reached = Array.from({ length: args.length + 2 }, () => new Set<number>());
  reached[0]?.add(0);
  for (const [index, argument] of args.entries()) {
    for (const matched of reached[index] ?? []) {
      if (argument.startsWith('-')) {
        if (!valuedFlags.includes(argument)) reached[index + 1]?.add(matched);
        if (!argument.includes('=') && argument !== '--') reached[index + 2]?.add(matched);
      } else if (path[matched]?.test(argument)) {
        if (matched + 1 === path.length) return true;
        reached[index + 1]?.add(matched + 1);
      }
    }
  }
  return false;
}

/** `'repo delete|remove'` as a path: each word is a pattern for one whole argument. */
export const subcommandPath = (words: string): RegExp[] =>
  listOf(words).map((word) => new RegExp(`^(?:${word})$`, 'i'));
