/** Linux takes no longer argument, so a longer command could not start. */
export const COMMAND_BYTES_MAX = 131_071;
/** Wrappers nested deeper than this are refused under `filter_bypass`. */
export const WRAPPER_DEPTH_MAX = 3;
/** Levels of syntax: groups, loops, substitutions, function calls and wrapped scripts together. */
const NESTING_MAX = 100;
/** Values kept for one variable, and readings kept for one word or command. */
export const READINGS_MAX = 64;
/** Words kept from one brace expansion. */
export const BRACE_WORDS_MAX = 256;
/** Work on one command line, in characters read or produced. */
const WORK_MAX = 1_500_000;
/** Commands, assignments and redirections in one line. Every rule is tried on each of them. */
export const COMMANDS_MAX = 3_000;
/** What one command or word counts as, besides its characters. */
const STEP_COST = 50;

export class TooComplex extends Error {}

/** For a step whose result may be far larger than its input: call it before building the result. */
export function checkSize(characters: number): void {
  if (characters > WORK_MAX) throw new TooComplex();
}

export class Budget {
  private work = 0;
  private nesting = 0;

  spend(texts: readonly string[]): void {
    for (const text of texts) this.work += STEP_COST + text.length;
    if (this.work > WORK_MAX) throw new TooComplex();
  }

  descend<Value>(read: () => Value): Value {
    this.nesting += 1;
    this.work += STEP_COST;
    if (this.nesting > NESTING_MAX || this.work > WORK_MAX) throw new TooComplex();
    const value = read();
    this.nesting -= 1;
    return value;
  }
}
