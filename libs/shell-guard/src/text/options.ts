import { listOf } from './names.ts';
import { knownPart } from './unknown-text.ts';

interface Flag {
  name: string;
  value?: string;
}

/** GNU programs accept any unambiguous start of a long option, so `--rec` is `--recursive`. */
const spells = (given: string, name: string): boolean =>
  given === name || (given.length > 2 && given.startsWith('--') && name.startsWith(given));

const spellsAny = (given: string, names: string[]): boolean =>
  names.some((name) => spells(given, name));

/** A program's arguments as getopt reads them: in any order, bundled, shortened, ended by `--`. */
export class Options {
  readonly flags: Flag[] = [];
  readonly operands: string[] = [];

  /** `valued` lists the flags that take a value. */
  static of(args: readonly string[], valued = ''): Options {
    return new Options(args, listOf(valued), false);
  }

  /** For programs whose own options end at the first operand. */
  static leading(args: readonly string[], valued = ''): Options {
    return new Options(args, listOf(valued), true);
  }

  private constructor(args: readonly string[], valued: string[], endsAtOperand: boolean) {
    let ended = false;
    let waiting: Flag | undefined;
    for (const argument of args) {
      const text = knownPart(argument);
      if (waiting) {
        waiting.value = argument;
        waiting = undefined;
      } else if (ended || !text.startsWith('-') || text === '-') {
        this.operands.push(argument);
        ended ||= endsAtOperand;
      } else if (argument === '--') {
        ended = true;
      } else {
        waiting = text.startsWith('--')
          ? this.readLong(argument, valued)
          : this.readBundle(argument, valued);
      }
    }
  }

  has(names: string): boolean {
    const wanted = listOf(names);
    return this.flags.some(({ name }) => spellsAny(name, wanted));
  }

  values(names: string): string[] {
    const wanted = listOf(names);
    return this.flags.flatMap(({ name, value }) =>
      value !== undefined && spellsAny(name, wanted) ? [value] : [],
    );
  }

  /** Both readers return the flag whose value is the next argument, if there is one. */
  private readLong(argument: string, valued: string[]): Flag | undefined {
    const equals = argument.indexOf('=');
    const flag: Flag = { name: knownPart(equals < 0 ? argument : argument.slice(0, equals)) };
    this.flags.push(flag);
    if (equals < 0) return spellsAny(flag.name, valued) ? flag : undefined;
    flag.value = argument.slice(equals + 1);
    return undefined;
  }

  private readBundle(argument: string, valued: string[]): Flag | undefined {
    for (let index = argument.indexOf('-') + 1; index < argument.length; index += 1) {
      const flag: Flag = { name: `-${argument.charAt(index)}` };
      this.flags.push(flag);
      if (!valued.includes(flag.name)) continue;
      if (index + 1 === argument.length) return flag;
      flag.value = argument.slice(index + 1);
      break;
    }
    return undefined;
  }
}
