import { type DomElement, type DomNode, isElement } from './dom.types.ts';
import { BLOCK_NAMES, fenceFor, inline, inlineChildren } from './markdown.inline.ts';
import { oneLine, type Style } from './markdown.inline.ts';
import { isDataTable, tableBlocks } from './markdown.table.ts';

/** Takes time in proportion to the page, which converters that re-trim their output do not. */
export const toMarkdown = (root: DomElement, style: Style): string =>
  blocksIn(root, style).join('\n\n');

const holdsBlocks = (element: DomElement): boolean =>
  element.children.some((child) => BLOCK_NAMES.has(child.localName) || holdsBlocks(child));

function blocksIn(parent: DomElement, style: Style): string[] {
  const blocks: string[] = [];
  let words = '';
  for (const child of parent.childNodes) {
    if (isElement(child) && (BLOCK_NAMES.has(child.localName) || holdsBlocks(child))) {
      blocks.push(paragraph(words));
      words = '';
      for (const block of blocksOf(child, style)) blocks.push(block);
    } else {
      words += inline(child, style);
    }
  }
  blocks.push(paragraph(words));
  return blocks.filter((block) => block !== '');
}

const paragraph = (words: string): string =>
  words
    .split('\n')
    .map(oneLine)
    .join('\n')
    .replace(/\n{3,}/g, '\n\n')
    .trim();

function blocksOf(element: DomElement, style: Style): string[] {
  const name = element.localName;
  if (/^h[1-6]$/.test(name)) {
    const text = oneLine(inlineChildren(element, style));
    return [style.plain || text === '' ? text : `${'#'.repeat(Number(name[1]))} ${text}`];
  }
  if (name === 'pre') return [codeBlock(element, style)];
  if (name === 'ul' || name === 'ol') return [list(element, style)];
  if (name === 'table' && isDataTable(element)) return tableBlocks(element, style);
  if (style.plain) return blocksIn(element, style);
  if (name === 'hr') return ['---'];
  if (name === 'a') return [paragraph(inline(element, style))];
  if (name !== 'blockquote') return blocksIn(element, style);
  const quoted = toMarkdown(element, style);
  return [quoted && quoted.replace(/^/gm, '> ')];
}

function list(element: DomElement, style: Style): string {
  let number = Number.parseInt(element.getAttribute('start') ?? '', 10) || 1;
  const items = element.childNodes.map((child) => {
    if (!isElement(child)) return paragraph(inline(child, style));
    const text = blocksOf(child, style).join('\n');
    if (text === '') return '';
    if (child.localName !== 'li') return text.replace(/^/gm, '  ');
    const marker = element.localName === 'ol' ? `${number++}. ` : '- ';
    return marker + text.replaceAll('\n', `\n${' '.repeat(marker.length)}`);
  });
  return items.filter((item) => item !== '').join('\n');
}

function codeBlock(element: DomElement, style: Style): string {
  const code = verbatim(element).replace(/^\n+/, '').trimEnd();
  if (style.plain || code === '') return code;
  const fence = fenceFor(code, 3);
  return `${fence}${languageOf(element)}\n${code}\n${fence}`;
}

/** Highlighters end lines with `<br>`, or put each in a block of its own. */
function verbatim(node: DomNode): string {
  if (!isElement(node)) return node.textContent ?? '';
  if (node.localName === 'br') return '\n';
  const text = node.childNodes.map(verbatim).join('');
  return BLOCK_NAMES.has(node.localName) && !text.endsWith('\n') ? `${text}\n` : text;
}

function languageOf(pre: DomElement): string {
  for (const element of [pre, pre.querySelector('code'), pre.parentElement]) {
    const named = element?.getAttribute('data-lang') ?? element?.getAttribute('data-language');
    const classes = element?.getAttribute('class') ?? '';
    const language = named ?? /\b(?:language|lang|highlight-source)-(\S+)/.exec(classes)?.[1];
    if (language && /^[\w+#-]+$/.test(language)) return language;
  }
  return '';
}
