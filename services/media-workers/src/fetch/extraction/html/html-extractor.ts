import { headOf } from '#contracts';
import type { Conversion, Job } from '../extraction.types.ts';
import { MarkdownLines } from '../markdown-lines.ts';
import type { TextSink } from '../text-sink.ts';
import { selectArticle } from './article-selector.ts';
import { MarkdownWriter, type Style } from './markdown-writer.ts';
import { attribute, type Element, find, findAll, named, oneLine, textOf } from './nodes.ts';
import { PageCleaner, removeChrome } from './page-cleaner.ts';
import { PageParser } from './page-parser.ts';
import { type Order, streamedOrder } from './streamed-order.ts';
import { TextStyles } from './text-styles.ts';
import { TreeDrain } from './tree-drain.ts';

/** Some 30,000 elements. A heavier page is written as it is parsed. */
const WHOLE_TREE_WEIGHT_MAX = 12_000_000;
const BATCH_WEIGHT = 200_000;
const TITLE_LENGTH_MAX = 300;
const SHELL_LENGTH_MAX = 200;
const SHELL_WORDS = /\b(loading|please wait|javascript)\b/i;

const NOTES = {
  article: 'This is the article alone. For the rest of the page, call again with `fullPage: true`.',
  scripted: 'Some of this page may be filled in by JavaScript, which is not run, and be missing.',
  hidden: 'The page hides its text until JavaScript has run, so hidden text is included.',
};

type Options = Pick<Job, 'url' | 'mode' | 'fullPage'>;

/** Says what it finds in `conversion` as it goes, since a full sink may end it at any point. */
export function extractHtml(
  html: string,
  options: Options,
  sink: TextSink,
  conversion: Conversion,
): void {
  if (new Page(html, options, sink, conversion, false).write()) return;
  conversion.notes.push(NOTES.hidden);
  new Page(html, options, sink, conversion, true).write();
}

class Page {
  private readonly parser: PageParser;
  private readonly order: Order;
  private readonly cleaner: PageCleaner;
  private readonly style: Style;
  private readonly writer: MarkdownWriter;
  private drain?: TreeDrain;

  constructor(
    html: string,
    private readonly options: Options,
    private readonly sink: TextSink,
    private readonly conversion: Conversion,
    private readonly showsHidden: boolean,
  ) {
    this.parser = new PageParser(html);
    this.order = streamedOrder(html);
    this.cleaner = new PageCleaner(showsHidden);
    this.style = {
      baseUrl: options.url ?? '',
      plain: options.mode === 'text',
      texts: new TextStyles(),
    };
    this.writer = new MarkdownWriter(new MarkdownLines(sink), this.style);
    conversion.format = 'page';
  }

  /** False, with nothing written, when all that is worth reading is hidden. */
  write(): boolean {
    const { parser, order, sink, cleaner } = this;
    if (order.hasStrays || order.isLeftToScript) this.noteScripts();
    parser.parse(order.ranges, () => {
      if (parser.weight < (this.drain ? BATCH_WEIGHT : WHOLE_TREE_WEIGHT_MAX)) return;
      parser.weight = 0;
      this.drainTree(parser.unfinished());
    });
    if (!this.drain) return this.writeWhole();
    this.drainTree(new Set());
    if (sink.isEmpty && cleaner.hiddenLength > 0 && !this.showsHidden) return false;
    if (cleaner.hiddenLength > sink.writtenLength) this.noteScripts();
    return true;
  }

  private noteScripts(): void {
    const { notes } = this.conversion;
    if (!notes.includes(NOTES.scripted)) notes.push(NOTES.scripted);
  }

  private drainTree(unfinished: ReadonlySet<Element>): void {
    const { body } = this.parser;
    this.readSettings();
    this.drain ??= new TreeDrain(this.writer, this.cleaner);
    if (body) this.drain.drain(body, unfinished);
    for (const other of this.parser.root?.childNodes ?? []) {
      if (other !== body && 'childNodes' in other) other.childNodes = [];
    }
  }

  /** The title, the base URL and the style sheets, of as much of the tree as is held. */
  private readSettings(): void {
    const { root } = this.parser;
    if (!root) return;
    const title = find(
      root,
      (element) => element.tagName === 'title' && element.namespaceURI === root.namespaceURI,
    );
    this.conversion.title ||= oneLine(
      headOf(title ? textOf(title).trimStart() : '', TITLE_LENGTH_MAX),
    );
    const base = find(
      root,
      (element) => element.tagName === 'base' && !!attribute(element, 'href'),
    );
    const href = base && attribute(base, 'href');
    const { url } = this.options;
    if (href && URL.canParse(href, url)) this.style.baseUrl = new URL(href, url).href;
    for (const sheet of findAll(root, named('style'))) this.style.texts.readSheet(textOf(sheet));
  }

  private writeWhole(): boolean {
    const { conversion, cleaner } = this;
    const { body } = this.parser;
    this.readSettings();
    if (!body) return true;
    cleaner.clean(body);
    // A part that found no place lies outside the article that it belongs to.
    const isWhole = this.options.fullPage || this.order.hasStrays;
    const article = isWhole ? undefined : selectArticle(body);
    if (!article && !this.options.fullPage) removeChrome(body);

    const shown = oneLine(textOf(article?.root ?? body));
    const isShell = shown.length < SHELL_LENGTH_MAX && SHELL_WORDS.test(shown);
    const hiddenMin = shown === '' ? 1 : isShell ? SHELL_LENGTH_MAX : Infinity;
    if (!this.showsHidden && cleaner.hiddenLength >= hiddenMin) return false;
    if (article) conversion.format = 'article';
    if (article?.isPartial) conversion.notes.push(NOTES.article);
    if (isShell) this.noteScripts();
    this.writer.write(article?.root ?? body);
    return true;
  }
}
