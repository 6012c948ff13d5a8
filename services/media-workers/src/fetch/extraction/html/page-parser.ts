import { Tokenizer } from 'htmlparser2';
import { type DefaultTreeAdapterMap, defaultTreeAdapter, html, Parser, Token } from 'parse5';
import { headOf } from '#contracts';
import { childrenOf, type Element, isElement, namesIn, parentOf } from './nodes.ts';
import type { Range } from './streamed-order.ts';

/** Mending costs time for each open element. Wrappers are left out first, and then everything. */
const WRAPPER_DEPTH_MAX = 128;
const DEPTH_MAX = 256;
const TEXT_PIECE_LENGTH = 8 * 1024;
const ATTRIBUTE_LENGTH_MAX = 16 * 1024;
const NAME_LENGTH_MAX = 100;

/** What each adds to a tree's weight, which is roughly the bytes that working on it takes. */
const WEIGHTS = { element: 300, attribute: 30, text: 40, character: 5 };

const CODE = namesIn('script style');
const RAW = namesIn('script style title textarea xmp');
const WRAPPERS = namesIn('div span font center section b i u em strong small big blockquote');
const SHAPES = namesIn('path g circle rect line polygon polyline ellipse use stop link');
const KEPT_ATTRIBUTES = namesIn(
  `id class role href src alt data-src colspan rowspan start reversed value type checked style hidden
  aria-hidden aria-modal aria-label itemprop rel data-lang data-language alttext encoding display
  open close separators linethickness notation shadowrootmode shadowroot for data-hono-target`,
);

/** A template's content stays below it, where the parts of a streamed page can be found. */
const treeAdapter: typeof defaultTreeAdapter = {
  ...defaultTreeAdapter,
  setTemplateContent() {},
  getTemplateContent: (template) => template as never,
};

/**
 * parse5 mends markup as browsers do. Its own tokenizer builds text a character at a time, at some
 * 30 bytes each, so htmlparser2's feeds it slices of the source.
 */
export class PageParser {
  /** Of all that was added to the tree. Whoever takes nodes out may lower it. */
  weight = 0;
  private readonly builder = new Parser<DefaultTreeAdapterMap>({
    scriptingEnabled: false,
    treeAdapter,
  });
  /** End tags to ignore, since their start tags were too deep. */
  private readonly leftOut = new Map<html.TAG_ID, number>();
  private tag = tagToken(Token.TokenType.START_TAG, '');
  private attribute = { name: '', value: '' };

  constructor(private readonly source: string) {}

  get root(): Element | undefined {
    return this.builder.document.childNodes.find(isElement);
  }

  get body(): Element | undefined {
    return this.root && childrenOf(this.root).find(({ tagName }) => tagName === 'body');
  }

  /** The elements that may still get more content. */
  unfinished(): Set<Element> {
    const { items, stackTop } = this.builder.openElements;
    const found = new Set<Element>();
    for (const open of items.slice(0, stackTop + 1)) {
      let element = 'tagName' in open ? open : undefined;
      for (; element && !found.has(element); element = parentOf(element)) found.add(element);
    }
    return found;
  }

  /** `onGrowth` is called whenever the weight has gone up. */
  parse(ranges: Range[], onGrowth: () => void): void {
    for (const range of ranges) this.feed(this.source.slice(...range), onGrowth);
    this.builder.onEof({ type: Token.TokenType.EOF, location: null });
  }

  private feed(markup: string, onGrowth: () => void): void {
    const slice = (start: number, end: number): string => markup.slice(start, end);
    const grow = (weight: number): void => {
      this.weight += weight;
      onGrowth();
    };
    const addValue = (text: string): void => {
      if (this.attribute.value.length <= ATTRIBUTE_LENGTH_MAX) this.attribute.value += text;
    };
    const tokenizer = new Tokenizer(
      {},
      {
        onopentagname: (start, end) => {
          this.tag = tagToken(Token.TokenType.START_TAG, slice(start, end));
        },
        onattribname: (start, end) => {
          this.attribute = { name: lowered(slice(start, end)), value: '' };
        },
        onattribdata: (start, end) => addValue(slice(start, end)),
        onattribentity: (code) => addValue(String.fromCodePoint(code)),
        onattribend: () => this.endAttribute(),
        onopentagend: () => grow(this.startTag(false)),
        onselfclosingtag: () => grow(this.startTag(true)),
        onclosetag: (start, end) => grow(this.endTag(slice(start, end))),
        ontext: (start, end) => this.text(slice(start, end), grow),
        ontextentity: (code) => this.text(String.fromCodePoint(code), grow),
        oncomment() {},
        oncdata() {},
        ondeclaration() {},
        onprocessinginstruction() {},
        onend() {},
      },
    );
    tokenizer.write(markup);
    tokenizer.end();
  }

  private endAttribute(): void {
    const { name, value } = this.attribute;
    const isKept = KEPT_ATTRIBUTES.has(name) && value.length <= ATTRIBUTE_LENGTH_MAX;
    if (isKept && Token.getTokenAttr(this.tag, name) === null) this.tag.attrs.push({ name, value });
  }

  private get depth(): number {
    return this.builder.openElements.stackTop + 1;
  }

  /** Formatting that was left unclosed is opened again in every later block. */
  private get formattingCount(): number {
    let count = 0;
    for (let entry = this.builder.activeFormattingElements.newest; entry; entry = entry.older)
      count += 1;
    return count;
  }

  private startTag(selfClosing: boolean): number {
    const { tagName, tagID, attrs } = this.tag;
    if (SHAPES.has(tagName)) return 0;
    const depth = Math.max(this.depth, this.formattingCount);
    const isWrapper =
      WRAPPERS.has(tagName) && !attrs.some(({ name }) => /^(hidden|style)$/.test(name));
    if (depth >= (isWrapper ? WRAPPER_DEPTH_MAX : DEPTH_MAX) && !RAW.has(tagName)) {
      this.leftOut.set(tagID, (this.leftOut.get(tagID) ?? 0) + 1);
      return this.characters(' ');
    }
    if (depth < WRAPPER_DEPTH_MAX && this.leftOut.size > 0) this.leftOut.clear();
    this.builder.onStartTag({ ...this.tag, selfClosing });
    return attrs.reduce(
      (sum, { value }) => sum + WEIGHTS.attribute + value.length,
      WEIGHTS.element,
    );
  }

  private endTag(name: string): number {
    const token = tagToken(Token.TokenType.END_TAG, name);
    if (SHAPES.has(token.tagName)) return 0;
    const leftOut = this.leftOut.get(token.tagID) ?? 0;
    if (leftOut > 0) {
      this.leftOut.set(token.tagID, leftOut - 1);
      return this.characters(' ');
    }
    const depth = this.depth;
    this.builder.onEndTag(token);
    // An end tag that closes nothing, as `</p>` or `</br>` may, makes an element.
    return this.depth < depth ? 0 : WEIGHTS.element;
  }

  private text(text: string, grow: (weight: number) => void): void {
    const { current } = this.builder.openElements;
    if (current && CODE.has(current.nodeName)) {
      this.builder.onCharacter({ type: Token.TokenType.CHARACTER, chars: text, location: null });
      return;
    }
    for (let start = 0; start < text.length;) {
      const rest = text.slice(start);
      const piece = rest.length > TEXT_PIECE_LENGTH ? headOf(rest, TEXT_PIECE_LENGTH) : rest;
      start += piece.length;
      grow(this.characters(piece.replace(/\r\n?/g, '\n').replaceAll('\0', '')));
    }
  }

  private characters(chars: string): number {
    if (chars === '') return 0;
    const depth = this.depth;
    const isSpace = !/[^ \t\n\f]/.test(chars);
    const type = isSpace ? Token.TokenType.WHITESPACE_CHARACTER : Token.TokenType.CHARACTER;
    this.builder[isSpace ? 'onWhitespaceCharacter' : 'onCharacter']({
      type,
      chars,
      location: null,
    });
    // Text reopens the formatting that an earlier block left unclosed.
    const reopened = Math.max(0, this.depth - depth) * WEIGHTS.element;
    return reopened + WEIGHTS.text + chars.length * (isSpace ? 1 : WEIGHTS.character);
  }
}

const lowered = (name: string): string => name.slice(0, NAME_LENGTH_MAX).toLowerCase();

function tagToken(type: Token.TagToken['type'], name: string): Token.TagToken {
  const tagName = lowered(name);
  const tagID = html.getTagID(tagName);
  return {
    type,
    tagName,
    tagID,
    selfClosing: false,
    ackSelfClosing: false,
    attrs: [],
    location: null,
  };
}
