import { listOf } from './names.ts';

/** How a program spells its flags. */
export interface FlagSyntax {
  /** Whether `-As` is `-A -s`. Then these letters take the rest of their word as a value. */
  bundles?: { valuedLetters: string };
  /** Whether the start of a long name stands for it. */
  shortens?: boolean;
  /** Flags that certainly take no value, so that a `--` after one ends the flags. */
  switches?: string;
}

interface Flag {
  name: string;
  /** What its value is, if it takes one. */
  value: string;
}

function readWord(word: string, next: string, { bundles }: FlagSyntax): Flag[] {
  if (word.startsWith('--') || !bundles) {
    const [name = '', ...value] = word.split('=');
    return [{ name: name.replaceAll('_', '-'), value: value.length > 0 ? value.join('=') : next }];
  }
  const flags: Flag[] = [];
  for (const letter of /^-(\w*)/.exec(word)?.[1] ?? '') {
    const rest = word.slice(flags.length + 2);
    flags.push({ name: `-${letter}`, value: rest === '' ? next : rest.replace(/^=/, '') });
    if (bundles.valuedLetters.includes(letter)) break;
  }
  return flags;
}

/**
 * Every flag that a program may find in its arguments. Which flags take a value differs by
 * subcommand and by version, so a word counts both as a flag and as the value of the one before.
 */
export class Flags {
  private readonly flags: Flag[] = [];

  constructor(
    args: readonly string[],
    private readonly syntax: FlagSyntax,
  ) {
    const switches = listOf(syntax.switches ?? '');
    let mayBeValue = false;
    for (const [index, word] of args.entries()) {
      if (word === '--' && !mayBeValue) break;
      const isFlag = word.startsWith('-') && word !== '--';
      for (const flag of isFlag ? readWord(word, args[index + 1] ?? '', syntax) : []) {
        this.flags.push(flag);
      }
      mayBeValue = isFlag && !switches.includes(word) && !/^-[^=]+=/.test(word);
    }
  }

  get names(): string[] {
    return [...new Set(this.flags.map(({ name }) => name))];
  }

  /** The first of these flags that is given, by its full name. */
  find(names: string): string | undefined {
    return listOf(names).find((name) => this.values(name).length > 0);
  }

  values(names: string): string[] {
    const wanted = listOf(names);
    const spells = (given: string): boolean =>
      this.syntax.shortens && /^--./.test(given)
        ? wanted.some((name) => name.startsWith(given))
        : wanted.includes(given);
    return this.flags.filter(({ name }) => spells(name)).map(({ value }) => value);
  }
}
