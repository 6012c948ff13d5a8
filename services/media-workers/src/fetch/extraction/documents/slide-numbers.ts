import { ordinalOf } from '../markdown-lines.ts';
import type { Format } from './word-styles.ts';

const ORDINAL_TYPES = new Map([
  ['alphaLc', 'a'],
  ['alphaUc', 'A'],
  ['romanLc', 'i'],
  ['romanUc', 'I'],
]);

/** Counts the numbered paragraphs of one box on a slide. */
export class SlideNumbers {
  private readonly levels: ({ key: string; count: number } | undefined)[] = [];

  /** Any other kind of paragraph on a level ends its count, and that of the levels below. */
  next({ autoNumber, listLevel = 0 }: Format): string {
    const level = Math.max(0, Math.trunc(listLevel));
    const [before] = this.levels.splice(level);
    if (!autoNumber) return '';
    const { type, start } = autoNumber;
    const key = `${type} ${start}`;
    const count = before?.key === key ? before.count + 1 : start;
    this.levels[level] = { key, count };
    const ordinal = ordinalOf(count, ORDINAL_TYPES.get(type.replace(/(?<=[LU]c).*/, '')));
    if (type.endsWith('ParenBoth')) return `(${ordinal})`;
    return type.endsWith('ParenR') ? `${ordinal})` : `${ordinal}.`;
  }
}
