import type { Span } from '../span.ts';

const escaped = (name: string): string => name.replace(/\W/g, '\\$&');

/** Fields that an administrator has declared to hold no secret, whatever their values look like. */
export class KeptFields {
  readonly #names: Set<string>;
  readonly #assignment: RegExp;

  constructor(names: readonly string[]) {
    this.#names = new Set(names);
    const name = `(?<![\\w-])(?:${names.map(escaped).join('|')})`;
    const quote = `(?:\\\\{0,3}["'])?`;
    const value = `([^\\s"'\\\\&,;<>]+)`;
    this.#assignment = new RegExp(`${name}${quote} {0,8}[:=>] {0,8}${quote}${value}`, 'g');
  }

  has(name: string): boolean {
    return this.#names.has(name);
  }

  /** The spans that do not start in the value of such a field. */
  outside(text: string, spans: Span[]): Span[] {
    const values = [...text.matchAll(this.#assignment)].map((match) => {
      const end = match.index + match[0].length;
      return { start: end - (match[1]?.length ?? 0), end };
    });
    let index = 0;
    return spans
      .toSorted((left, right) => left.start - right.start)
      .filter(({ start }) => {
        while ((values[index]?.end ?? Infinity) <= start) index += 1;
        return start < (values[index]?.start ?? Infinity);
      });
  }
}
