import { Tokenizer } from 'htmlparser2';
import { namesIn } from './nodes.ts';
import { MARKO_PART, REACT_PART } from './streamed-parts.ts';

const SPOTS_MAX = 50_000;
const MAY_BE_STREAMED = /<template|afph/i;
const PLACEHOLDER = /^pl-|^afph|[BHP]:[0-9a-f]+$/;
/** React's `$RC(to, from)` and `$RR(to, from)`. Before version 19 their numbers differ. */
const MOVE = /\$R[CR]\(\s*["']([^"']{1,100})["']\s*,\s*["']([^"']{1,100})["']/g;
const HOLDERS = namesIn('div span template table math svg noscript');
const TABLE_PARTS = namesIn('tbody tr colgroup');
const NAMING = namesIn('id data-hono-target data-bid data-sid');

export type Range = readonly [start: number, end: number];

export interface Order {
  /** Of the source, as a browser would show them. */
  ranges: Range[];
  /** Whether a part found no place, or a placeholder no part. */
  hasStrays: boolean;
  /** Whether the server left something for the browser to render. */
  isLeftToScript: boolean;
}

/** A placeholder with what is shown meanwhile, or a late part with its wrapper. */
interface Spot {
  index: number;
  id: string;
  start: number;
  end: number;
  /** Only a part has it. */
  content?: [start: number, end: number];
  /** What takes a placeholder's place. */
  part?: Spot;
  isMoved?: boolean;
}

/**
 * A streamed page sends placeholders first, and each slow part later, hidden, with a line of script
 * that swaps the two. They are swapped in the source, since a large page is never held as a tree.
 */
export function streamedOrder(source: string): Order {
  const scan = new Scan(source);
  if (MAY_BE_STREAMED.test(source)) scan.run();
  const { spots, byId, targets, isLeftToScript } = scan;
  for (const part of spots.filter(({ content }) => content)) {
    const names = [targets.get(part.id) ?? '', ...usualTargets(part.id)];
    const placeholder = names.map((name) => byId.get(name)).find((spot) => spot && !spot.part);
    // Parts only move backwards, so none can end up inside itself.
    if (!placeholder || placeholder.start > part.start) continue;
    placeholder.part = part;
    part.isMoved = true;
  }
  const { ranges, hasStrays } = walk(spots, source.length);
  return { ranges, hasStrays: hasStrays || spots.length === SPOTS_MAX, isLeftToScript };
}

/** React's two, Marko's, Solid's, and Hono's, whose parts name their target. */
const usualTargets = (id: string): string[] => [
  id.replace(/S(?=:\w+$)/, 'B'),
  id.replace(/S(?=:\w+$)/, 'P'),
  id.replace(/^af/, 'afph'),
  `pl-${id}`,
  id,
];

function walk(spots: Spot[], length: number): Pick<Order, 'ranges' | 'hasStrays'> {
  const ranges: Range[] = [];
  let hasStrays = false;
  const stack = [{ start: 0, end: length, next: 0 }];
  for (let frame = stack.at(-1); frame; frame = stack.at(-1)) {
    const spot = spots[frame.next++];
    if (!spot || spot.start >= frame.end) {
      ranges.push([frame.start, frame.end]);
      stack.pop();
    } else if (spot.start < frame.start) {
      continue;
    } else if (spot.part || spot.isMoved) {
      ranges.push([frame.start, spot.start]);
      frame.start = spot.end;
      const { content, index = 0 } = spot.part ?? {};
      if (content) stack.push({ start: content[0], end: content[1], next: index + 1 });
    } else {
      hasStrays = true;
    }
  }
  return { ranges: ranges.filter(([start, end]) => start < end), hasStrays };
}

/** Finds the spots. Servers close the tags that they generate, so counting them is enough. */
class Scan {
  readonly spots: Spot[] = [];
  /** The placeholders. */
  readonly byId = new Map<string, Spot>();
  /** By a part's id, that of its placeholder. */
  readonly targets = new Map<string, string>();
  isLeftToScript = false;
  private readonly depths = new Map<string, number>();
  private readonly open: { spot: Spot; holder: string; name: string; depth: number }[] = [];
  /** What `<!--/$-->` will close. */
  private readonly boundaries: (Spot | 'waiting' | 'whole')[] = [];
  private tag = { name: '', start: 0, attributes: new Map<string, string>() };
  private closed = { name: '', start: 0 };
  private tableStart = 0;

  constructor(private readonly source: string) {}

  run(): void {
    const slice = (start: number, end: number): string => this.source.slice(start, end);
    let attribute = '';
    const tokenizer = new Tokenizer(
      { decodeEntities: false },
      {
        onopentagname: (start, end) => {
          const name = slice(start, end).toLowerCase();
          this.tag = { name, start: start - '<'.length, attributes: new Map() };
        },
        onattribname: (start, end) => (attribute = slice(start, end)),
        onattribdata: (start, end) => {
          if (NAMING.has(attribute)) this.tag.attributes.set(attribute, slice(start, end));
        },
        onopentagend: (last) => this.startTag(last + 1),
        onclosetag: (start, end) => this.endTag(slice(start, end).toLowerCase(), start, end),
        oncomment: (start, last, offset) => this.comment(slice(start, last - offset), last + 1),
        ontext: (start, end) => {
          if (this.tag.name !== 'script') return;
          for (const [, to, from] of slice(start, end).matchAll(MOVE)) this.aim(from, to);
        },
        onattribentity() {},
        onattribend() {},
        onselfclosingtag() {},
        ontextentity() {},
        oncdata() {},
        ondeclaration() {},
        onprocessinginstruction() {},
        onend() {},
      },
    );
    tokenizer.write(this.source);
    tokenizer.end();
  }

  private aim(from?: string, to?: string): void {
    if (from && to && this.targets.size < SPOTS_MAX) this.targets.set(from, to);
  }

  private startTag(end: number): void {
    const { name, attributes } = this.tag;
    if (HOLDERS.has(name)) this.depths.set(name, (this.depths.get(name) ?? 0) + 1);
    if (name === 'table') this.tableStart = this.tag.start;
    this.aim(attributes.get('data-sid'), attributes.get('data-bid'));
    const target = attributes.get('data-hono-target');
    const id = target ?? attributes.get('id');
    // Rows come wrapped in a table of their own.
    const [holder, start] = TABLE_PARTS.has(name)
      ? ['table', this.tableStart]
      : [name, this.tag.start];
    if (!id || !HOLDERS.has(holder) || this.spots.length === SPOTS_MAX) return;

    const isTemplate = name === 'template';
    const spot: Spot = { index: this.spots.length, id, start, end };
    if (target || REACT_PART.test(id) || MARKO_PART.test(id) || this.isSolidPart(id)) {
      spot.end = this.source.length;
      spot.content = [end, spot.end];
    } else if (PLACEHOLDER.test(id) && (isTemplate || (id.startsWith('afph') && holder === name))) {
      this.byId.set(id, spot);
      if (/[BH]:\w+$/.test(id)) {
        if (this.boundaries.at(-1) === 'waiting') this.boundaries.pop();
        this.boundaries.push(spot);
      }
    } else return;
    this.spots.push(spot);
    this.open.push({ spot, holder, name, depth: this.depths.get(holder) ?? 0 });
  }

  private isSolidPart(id: string): boolean {
    return this.tag.name === 'template' && this.byId.has(`pl-${id}`);
  }

  private endTag(name: string, nameStart: number, nameEnd: number): void {
    const before = this.closed;
    this.closed = { name, start: nameStart - '</'.length };
    const depth = this.depths.get(name);
    if (!depth) return;
    this.depths.set(name, depth - 1);
    const last = this.open.at(-1);
    if (last?.holder !== name || last.depth !== depth) return;
    this.open.pop();
    last.spot.end = Math.max(nameEnd, this.source.indexOf('>', nameEnd) + 1);
    const isWrapped = last.name !== name && before.name === last.name;
    if (last.spot.content) last.spot.content[1] = (isWrapped ? before : this.closed).start;
  }

  private comment(data: string, end: number): void {
    if (data === '$!') this.isLeftToScript = true;
    if (/^\$[?!~]?$/.test(data)) this.boundaries.push(/[?~]/.test(data) ? 'waiting' : 'whole');
    const isSolidEnd = data.startsWith('pl-');
    const ended = data === '/$' ? this.boundaries.pop() : isSolidEnd && this.byId.get(data);
    if (typeof ended === 'object') ended.end = end;
  }
}
