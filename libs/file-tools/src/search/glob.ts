import { Fault } from '#contracts';

const ALTERNATIVES_MAX = 64;
const TOKEN = /\\(.)|\[([!^]?)(\]?[^\]]{0,255})\]|\*+|./gsu;
const ANY_RUN = Symbol('*');

type Test<Item> = ((item: Item) => boolean) | typeof ANY_RUN;

/** Goes back only to the latest star, so no pattern takes longer than its length times the text's. */
function fitsAll<Item>(tests: Test<Item>[], items: ArrayLike<Item>, first = 0): boolean {
  let next = 0;
  let star = -1;
  let starEnd = first;
  for (let at = first; at < items.length;) {
    const test = tests[next];
    if (test === ANY_RUN) {
      star = next++;
      starEnd = at;
    } else if (test?.(items[at] as Item)) {
      next += 1;
      at += 1;
    } else if (star < 0) {
      return false;
    } else {
      next = star + 1;
      at = ++starEnd;
    }
  }
  while (tests[next] === ANY_RUN) next += 1;
  return next === tests.length;
}

function characterTest([token, escaped, negation, members]: RegExpMatchArray): Test<string> {
  if (token[0] === '*') return ANY_RUN;
  if (token === '?') return () => true;
  if (!members) return (character) => character === (escaped ?? token);
  const ranges = [...members.matchAll(/\\?(.)(?:-\\?(.))?/gsu)];
  return (character) =>
    ranges.some(([, low = '', high = low]) => character >= low && character <= high) === !negation;
}

function nameTest(pattern: string): Test<string> {
  if (pattern === '**') return ANY_RUN;
  if (!/[*?[\\]/.test(pattern)) return (name) => name === pattern;
  const suffix = /^\*([^*?[\\]*)$/.exec(pattern)?.[1];
  if (suffix !== undefined) return (name) => name.endsWith(suffix);
  const tests = [...pattern.matchAll(TOKEN)].map(characterTest);
  // Frameworks name files `[id].tsx`, and whoever writes that means the file.
  return (name) =>
    name === pattern || fitsAll(tests, /[\uD800-\uDBFF]/.test(name) ? Array.from(name) : name);
}

/** A pattern as .gitignore has them, over the names of a path: `*`, `?`, `[a-z]` and `**`. */
export class Glob {
  private readonly tests: Test<string>[];

  constructor(pattern: string) {
    const names = pattern
      .normalize()
      .split('/')
      .filter((name) => name !== '' && name !== '.');
    // `a/**` is all that is inside `a`, and not `a` itself.
    if (names.at(-1) === '**') names.push('*');
    this.tests = names.map(nameTest);
  }

  /** The names before `first` lead to the folder that the pattern starts from. */
  matches(names: string[], first: number): boolean {
    const last = this.tests.at(-1);
    if (last !== ANY_RUN && !last?.(names.at(-1) ?? '')) return false;
    return fitsAll(this.tests, names, first);
  }

  mayMatchBelow(folder: string[], first: number): boolean {
    for (const [index, test] of this.tests.entries()) {
      const name = folder[first + index];
      if (test === ANY_RUN || name === undefined) return true;
      if (!test(name)) return false;
    }
    return false;
  }
}

/** Spells out `{a,b}`. */
export function alternativesOf(pattern: string): string[] {
  const patterns = [pattern];
  for (let index = 0; index < patterns.length;) {
    const current = patterns[index] ?? '';
    const braces = /(?<!\\)\{([^{},]*,[^{}]*)\}/.exec(current);
    if (!braces) {
      index += 1;
      continue;
    }
    const [head, tail] = [
      current.slice(0, braces.index),
      current.slice(braces.index + braces[0].length),
    ];
    patterns.splice(
      index,
      1,
      ...(braces[1] ?? '').split(',').map((choice) => head + choice + tail),
    );
    if (patterns.length > ALTERNATIVES_MAX) {
      throw new Fault(
        'invalid_arguments',
        `The glob has over ${ALTERNATIVES_MAX} alternatives. Use fewer braces.`,
      );
    }
  }
  return patterns;
}
