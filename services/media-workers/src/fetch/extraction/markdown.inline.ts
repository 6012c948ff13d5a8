import { type DomElement, type DomNode, isElement } from './dom.types.ts';

const TEXT_NODE = 3;
const EMPHASIS = new Map([
  ['strong', '**'],
  ['b', '**'],
  ['em', '*'],
  ['i', '*'],
  ['del', '~~'],
  ['s', '~~'],
]);

export const BLOCK_NAMES = new Set(
  `address article aside blockquote body caption center dd details dialog div dl dt fieldset
  figcaption figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr legend li main menu nav ol p pre
  section summary table tbody td tfoot th thead tr ul`.split(/\s+/),
);

export interface Style {
  baseUrl: string;
  /** Words only, with no Markdown marks or addresses. */
  plain: boolean;
}

/** Text in which a line break stands for `<br>`. Spaces are tidied by whoever ends the line. */
export function inline(node: DomNode, style: Style): string {
  if (node.nodeType === TEXT_NODE) return (node.textContent ?? '').replace(/\s+/g, ' ');
  if (!isElement(node)) return '';
  const name = node.localName;
  if (name === 'br') return '\n';
  if (name === 'img') return image(node, style);
  if (name === 'math' && node.getAttribute('alttext')) return `$${node.getAttribute('alttext')}$`;
  const isCode = name === 'code' || name === 'kbd' || name === 'tt';
  const content = inlineChildren(node, isCode ? { ...style, plain: true } : style);
  if (BLOCK_NAMES.has(name)) return ` ${content} `;
  if (style.plain) return content;
  if (isCode) return around(content, codeSpan);
  if (name === 'a') return around(content, (text) => link(node, text, style));
  const mark = EMPHASIS.get(name);
  return mark ? around(content, (text) => mark + text + mark) : content;
}

export const inlineChildren = (element: DomElement, style: Style): string =>
  element.childNodes.map((child) => inline(child, style)).join('');

export const oneLine = (text: string): string => text.replace(/\s+/g, ' ').trim();

/** A run of backticks that the text cannot close. */
export function fenceFor(text: string, lengthMin: number): string {
  const runs = text.match(/`+/g) ?? [];
  return '`'.repeat(runs.reduce((length, run) => Math.max(length, run.length + 1), lengthMin));
}

/** Marks must touch the words, so spaces at either end stay outside. */
function around(content: string, wrap: (text: string) => string): string {
  const text = content.trim();
  if (text === '') return content;
  const start = content.length - content.trimStart().length;
  return content.slice(0, start) + wrap(text) + content.slice(start + text.length);
}

function codeSpan(text: string): string {
  const fence = fenceFor(text, 1);
  return fence.length > 1 ? `${fence} ${text} ${fence}` : fence + text + fence;
}

function link(anchor: DomElement, text: string, { baseUrl }: Style): string {
  const href = anchor.getAttribute('href')?.trim() ?? '';
  const url = href.startsWith('#') ? undefined : absolute(href, baseUrl);
  return url ? `[${oneLine(text)}](${url})` : text;
}

function image(element: DomElement, { baseUrl, plain }: Style): string {
  const description = oneLine(element.getAttribute('alt') ?? '').replace(/[[\]]/g, '');
  const url = absolute(element.getAttribute('data-src') ?? element.getAttribute('src'), baseUrl);
  const isWorthShowing = description !== '' || element.closest('figure, p') !== null;
  return url && isWorthShowing && !plain ? `![${description}](${url})` : '';
}

function absolute(reference: string | null, baseUrl: string): string | undefined {
  if (!reference || !URL.canParse(reference, baseUrl)) return undefined;
  const { protocol, href } = new URL(reference, baseUrl);
  if (!['http:', 'https:', 'mailto:'].includes(protocol)) return undefined;
  return href.replaceAll('(', '%28').replaceAll(')', '%29');
}
