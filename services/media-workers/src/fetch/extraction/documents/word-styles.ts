import { ordinalOf } from '../markdown-lines.ts';
import { type Attributes, isOn, type OfficeArchive } from './office-archive.ts';

const LEVELS = 9;
const INHERITANCE_MAX = 20;
const ORDINAL_TYPES = new Map([
  ['lowerLetter', 'a'],
  ['upperLetter', 'A'],
  ['lowerRoman', 'i'],
  ['upperRoman', 'I'],
]);

/** What a style, a paragraph or a run says that matters to its meaning. */
export interface Format {
  style?: string;
  outlineLevel?: number;
  listId?: string;
  listLevel?: number;
  isStruck?: boolean;
  isHidden?: boolean;
  alignment?: string;
  /** A slide's paragraph names its own numbering, such as `alphaLcParenR`. */
  autoNumber?: { type: string; start: number };
}

interface Level {
  start: number;
  format: string;
  pattern: string;
}

export function readFormat(format: Format, name: string, attributes: Attributes): void {
  const { val, type = '', startAt } = attributes;
  if (name === 'pStyle' || name === 'rStyle' || name === 'basedOn') format.style = val;
  else if (name === 'outlineLvl') format.outlineLevel = Number(val);
  else if (name === 'numId') format.listId = val;
  else if (name === 'ilvl') format.listLevel = Math.min(Number(val) || 0, LEVELS - 1);
  else if (name === 'strike' || name === 'dstrike') format.isStruck ||= isOn(val);
  else if (name === 'vanish') format.isHidden = isOn(val);
  else if (name === 'vertAlign') format.alignment = val;
  else if (name === 'buAutoNum') format.autoNumber = { type, start: Number(startAt) || 1 };
}

/** Word keeps headings and the numbers of clauses out of the text, in parts of their own. */
export class WordStyles {
  private readonly styles = new Map<string, Format>();
  private readonly definitions = new Map<string, { levels: Level[]; counts: number[] }>();
  private readonly lists = new Map<string, { definition: string; restarts: Map<number, number> }>();

  readStyles(archive: OfficeArchive, part: string): Promise<void> {
    let format: Format = {};
    return archive.read(part, {
      open: (name, attributes) => {
        if (name === 'style') this.styles.set(attributes.styleId ?? '', (format = {}));
        const heading = name === 'name' && /^heading (\d)$/i.exec(attributes.val ?? '');
        if (heading) format.outlineLevel = Number(heading[1]) - 1;
        readFormat(format, name, attributes);
      },
    });
  }

  readNumbering(archive: OfficeArchive, part: string): Promise<void> {
    let levels: Level[] = [];
    let level: Level = { start: 1, format: '', pattern: '' };
    let list = { definition: '', restarts: new Map<number, number>() };
    let index = 0;
    return archive.read(part, {
      open: (name, { val = '', ilvl, abstractNumId = '', numId = '' }) => {
        if (ilvl !== undefined) index = Math.min(Number(ilvl) || 0, LEVELS - 1);
        if (name === 'abstractNum')
          this.definitions.set(abstractNumId, { levels: (levels = []), counts: [] });
        else if (name === 'lvl')
          levels[index] = level = { start: 1, format: 'decimal', pattern: '' };
        else if (name === 'start') level.start = Number(val);
        else if (name === 'numFmt') level.format = val;
        else if (name === 'lvlText') level.pattern = val;
        else if (name === 'abstractNumId') list.definition = val;
        else if (name === 'startOverride') list.restarts.set(index, Number(val));
        else if (name === 'num') {
          levels = [];
          this.lists.set(numId, (list = { definition: '', restarts: new Map() }));
        }
      },
    });
  }

  /** With all that it inherits. */
  resolve(format: Format, depth = 0): Format {
    const inherited = depth < INHERITANCE_MAX && this.styles.get(format.style ?? '');
    return inherited ? { ...this.resolve(inherited, depth + 1), ...format } : format;
  }

  /** Counts a paragraph, and gives its number or bullet. */
  nextMarker({ listId = '', listLevel = 0 }: Format): string {
    const list = this.lists.get(listId);
    const { levels = [], counts = [] } = (list && this.definitions.get(list.definition)) ?? {};
    const level = levels[listLevel];
    if (!list || !level || level.format === 'none') return '';
    counts[listLevel] = list.restarts.get(listLevel) ?? (counts[listLevel] ?? level.start - 1) + 1;
    counts.length = listLevel + 1;
    list.restarts.delete(listLevel);
    if (level.format === 'bullet') return '-';
    return level.pattern.replace(/%(\d)/g, (_match, digit: string) => {
      const { start = 1, format = '' } = levels[Number(digit) - 1] ?? {};
      return ordinalOf(counts[Number(digit) - 1] ?? start, ORDINAL_TYPES.get(format));
    });
  }
}
