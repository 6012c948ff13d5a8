import { MarkdownGrid } from '../markdown-grid.ts';
import {
  type End,
  type MarkdownLines,
  type Marks,
  ordinalOf,
  together,
} from '../markdown-lines.ts';
import { isCell, isDataTable, isEmptyRow, spanOf, widthOf } from './markdown-table.ts';
import { attribute, BLOCK_NAMES, childrenOf, closest, type Element, find } from './nodes.ts';
import { isElement, named, type Node, oneLine, parentOf, textOf } from './nodes.ts';
import type { TextStyles } from './text-styles.ts';

const EMPHASIS = new Map<string, Marks>([
  ['strong', ['**', '**']],
  ['b', ['**', '**']],
  ['em', ['*', '*']],
  ['i', ['*', '*']],
]);
/** Marks that a browser draws, or that keep a reading apart from its word. */
const PUNCTUATION = new Map<string, Marks>([
  ['q', ['“', '”']],
  ['rt', ['(', ')']],
  ['math', ['$', '$']],
]);

const isBlock = ({ tagName }: Element): boolean => BLOCK_NAMES.has(tagName);
const isStructure = named('table pre ul ol');
const isCodeSpan = named('code kbd tt');
const isFrame = named('figure p');
const NOTHING: End = () => {};

export interface Style {
  baseUrl: string;
  /** Words only, with no addresses, and only the marks that change their meaning. */
  plain: boolean;
  texts: TextStyles;
}

/** Turns elements into Markdown as it meets them, so a page need not be whole to be written. */
export class MarkdownWriter {
  private list?: { next: number; step: number; type?: string };
  private grid?: MarkdownGrid;
  private codeSpans = 0;

  constructor(
    private readonly lines: MarkdownLines,
    private readonly style: Style,
  ) {}

  write(node: Node): void {
    if (!isElement(node)) return this.lines.words(textOf(node));
    if (node.tagName === 'tr' && this.grid && isEmptyRow(node)) return this.grid.skipRow();
    const leave = this.enter(node);
    for (const child of node.childNodes) this.write(child);
    leave();
  }

  /** Begins an element, judging it by the children that it has so far. */
  enter(element: Element): End {
    const end = isBlock(element) ? this.block(element) : this.inline(element);
    const marks = this.style.texts.marksFor(element).map((pair) => this.lines.mark(pair));
    return marks.length === 0 ? end : together(end, ...marks);
  }

  private get isPlain(): boolean {
    return this.style.plain || this.codeSpans > 0 || this.lines.isCode;
  }

  private block(element: Element): End {
    const { lines, grid } = this;
    const name = element.tagName;
    if (lines.isFlat || lines.isCode) return lines.block();
    if (grid && name === 'tr') return grid.row();
    if (grid && isCell(element))
      return grid.cell(spanOf(element, 'colspan'), spanOf(element, 'rowspan'));
    if (grid && /^t(head|body|foot)$/.test(name)) return NOTHING;
    return together(lines.block(), this.blockContent(element));
  }

  private blockContent(element: Element): End {
    const { lines, isPlain } = this;
    const name = element.tagName;
    if (/^h[1-6]$/.test(name)) {
      const marker = isPlain ? '' : `${'#'.repeat(Number(name[1]))} `;
      return together(lines.indent(marker), lines.within('flat'));
    }
    if (name === 'pre') {
      return lines.codeBlock(isPlain ? '' : fenceFor(textOf(element), 3), languageOf(element));
    }
    if (name === 'ul' || name === 'ol') return this.beginList(element);
    if (name === 'li') return this.item(element);
    if (name === 'table') return this.table(element);
    if (name === 'hr' && !isPlain) lines.rule('---');
    return name === 'blockquote' && !isPlain ? lines.indent('> ', '> ') : NOTHING;
  }

  private beginList(element: Element): End {
    const outer = this.list;
    const isReversed = attribute(element, 'reversed') !== undefined;
    const next = numberIn(element, 'start') ?? (isReversed ? childrenOf(element).length : 1);
    const type = element.tagName === 'ol' ? (attribute(element, 'type') ?? '1') : undefined;
    this.list = { next, step: isReversed ? -1 : 1, type };
    const isMisplaced = /^[ou]l$/.test(parentOf(element)?.tagName ?? '');
    const margin = isMisplaced ? this.lines.indent('  ') : NOTHING;
    return together(() => (this.list = outer), margin, this.lines.within('tight'));
  }

  private item(element: Element): End {
    const { list } = this;
    if (list?.type === undefined) return list ? this.lines.indent('- ') : NOTHING;
    const number = numberIn(element, 'value') ?? list.next;
    list.next = number + list.step;
    return this.lines.indent(`${ordinalOf(number, list.type)}. `);
  }

  private table(element: Element): End {
    const outer = this.grid;
    const { lines, style } = this;
    this.grid = isDataTable(element)
      ? new MarkdownGrid(lines, widthOf(element), style.plain)
      : undefined;
    return () => (this.grid = outer);
  }

  private inline(element: Element): End {
    const { lines } = this;
    const name = element.tagName;
    if (name === 'br') lines.lineBreak();
    if (name === 'img') lines.words(this.image(element));
    if (name === 'input') lines.words(tickOf(element));
    const marks = PUNCTUATION.get(name) ?? (this.isPlain ? undefined : EMPHASIS.get(name));
    if (marks) return lines.mark(marks);
    if (this.isPlain) return NOTHING;
    if (name === 'a') return this.link(element);
    return isCodeSpan(element) && !find(element, isBlock) ? this.codeSpan(element) : NOTHING;
  }

  private codeSpan(element: Element): End {
    const fence = fenceFor(textOf(element), 1);
    const gap = fence.length > 1 ? ' ' : '';
    this.codeSpans += 1;
    return together(() => (this.codeSpans -= 1), this.lines.mark([fence + gap, gap + fence]));
  }

  private link(anchor: Element): End {
    const { lines } = this;
    const href = attribute(anchor, 'href')?.trim() ?? '';
    const url = href.startsWith('#') ? undefined : absolute(href, this.style.baseUrl);
    if (!url) return NOTHING;
    const marks: Marks = ['[', `](${url.replaceAll('|', '%7C')})`];
    if (find(anchor, isStructure)) return lines.mark(marks);
    const block = find(anchor, isBlock) ? lines.block() : NOTHING;
    return together(block, lines.within('flat'), lines.mark(marks));
  }

  private image(element: Element): string {
    const description = oneLine(attribute(element, 'alt') ?? '').replace(/[[\]]/g, '');
    const source = attribute(element, 'data-src') ?? attribute(element, 'src');
    const url = this.isPlain ? undefined : absolute(source, this.style.baseUrl);
    if (url)
      return description !== '' || closest(element, isFrame) ? `![${description}](${url})` : '';
    // In a cell or as a formula, the picture is the content.
    const isContent =
      this.grid ?? /math|tex|equation|emoji/i.test(attribute(element, 'class') ?? '');
    return isContent ? description : '';
  }
}

function tickOf(input: Element): string {
  const isChecked = attribute(input, 'checked') !== undefined;
  const isBox = attribute(input, 'type') === 'checkbox';
  const isListed = isBox && closest(input, ({ tagName }) => tagName === 'li' || tagName === 'td');
  return isListed ? `[${isChecked ? 'x' : ' '}] ` : '';
}

function numberIn(element: Element, name: string): number | undefined {
  const number = Number.parseInt(attribute(element, name) ?? '', 10);
  return Number.isSafeInteger(number) ? number : undefined;
}

/** A run of backticks that the text cannot close. */
function fenceFor(text: string, lengthMin: number): string {
  const runs = text.match(/`+/g) ?? [];
  return '`'.repeat(runs.reduce((length, run) => Math.max(length, run.length + 1), lengthMin));
}

function languageOf(pre: Element): string {
  for (const element of [pre, find(pre, isCodeSpan), parentOf(pre)]) {
    if (!element) continue;
    const given = attribute(element, 'data-lang') ?? attribute(element, 'data-language');
    const classes = attribute(element, 'class') ?? '';
    const language = given ?? /\b(?:language|lang|highlight-source)-(\S+)/.exec(classes)?.[1];
    if (language && /^[\w+#-]+$/.test(language)) return language;
  }
  return '';
}

function absolute(reference: string | undefined, baseUrl: string): string | undefined {
  if (!reference || !URL.canParse(reference, baseUrl)) return undefined;
  const { protocol, href } = new URL(reference, baseUrl);
  if (!['http:', 'https:', 'mailto:'].includes(protocol)) return undefined;
  return href.replaceAll('(', '%28').replaceAll(')', '%29');
}
