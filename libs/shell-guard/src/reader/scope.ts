import { ABSENT, COMPUTED, INHERITED } from '../text/unknown-text.ts';
import { possibilities } from './readings.ts';

/** The variable that holds the positional parameters, as an array. */
export const POSITIONAL = '@';

const STARTING_VALUES = new Map([
  ['HOME', '~'],
  ['PWD', '.'],
  ['IFS', ' \t\n'],
  ['SHELL', '/bin/sh'],
  ['BASH', '/bin/bash'],
  ['0', 'sh'],
  // A job of the line's own, which it may signal.
  ['!', '%1'],
  ['PPID', '1'],
  ...['_', 'REPLY', 'MAPFILE', 'OPTARG', 'BASH_REMATCH'].map((name) => [name, COMPUTED] as const),
]);

/** The values that each shell variable may have at one point of a script. */
export class Scope {
  private readonly current = new Map<string, string[]>();
  /** Every value given here, since a branch may be left at any point. */
  private readonly history = new Map<string, string[]>();
  private readonly obscured: Set<string>;

  constructor(
    private readonly parent?: Scope,
    private readonly isNewShell = false,
  ) {
    this.obscured = parent?.obscured ?? new Set();
  }

  get(name: string, { unset = INHERITED } = {}): string[] {
    const values = this.assigned(name) ?? [STARTING_VALUES.get(name) ?? unset];
    return this.obscured.has(name) ? [...values, COMPUTED] : values;
  }

  /** From now on the variable may hold anything, whatever is assigned to it. */
  obscure(name: string): void {
    this.obscured.add(name);
  }

  set(name: string, values: readonly string[]): void {
    this.current.set(name, possibilities(values));
    this.history.set(name, possibilities([...(this.history.get(name) ?? []), ...values]));
  }

  /** For code that may not run, or that runs in a subshell. */
  branch(): Scope {
    return new Scope(this);
  }

  /** For another shell, which sees a variable only if it was exported. */
  newShell(): Scope {
    return new Scope(this, true);
  }

  /** Makes what this branch assigned possible in its parent. */
  merge({ except = [] }: { except?: string[] } = {}): void {
    for (const [name, values] of this.history) {
      if (except.includes(name)) continue;
      const before = this.parent?.assigned(name) ?? [STARTING_VALUES.get(name) ?? ABSENT];
      this.parent?.set(name, [...before, ...values]);
    }
  }

  /** After one round of a loop: later rounds may give its variables values not yet seen. */
  widen({ except }: { except?: string }): boolean {
    const changed = [...this.history].filter(([name]) => name !== except);
    for (const [name, values] of changed) this.set(name, [...values, COMPUTED]);
    return changed.length > 0;
  }

  private assigned(name: string): string[] | undefined {
    const own = this.current.get(name);
    if (own) return own;
    const outer = this.parent?.assigned(name);
    const mayBeLost = this.isNewShell && !STARTING_VALUES.has(name);
    return outer && mayBeLost ? possibilities([...outer, ABSENT]) : outer;
  }
}
