import { Readability } from '@mozilla/readability';
import { parseHTML } from 'linkedom';
import { type Element, isElement, oneLine, textOf } from './nodes.ts';

/** The little of the DOM that is used here. The browser's own types are not loaded. */
interface DomNode {
  nodeType: number;
  textContent: string | null;
  childNodes: DomNode[];
  appendChild(node: DomNode): void;
}

const ELEMENT_NODE = 1;
/** A DOM costs over 1 kB an element, and further rows or items do not move an article. */
const ITEMS_MAX = 200;
const LISTS = /^(tbody|ul|ol|dl|pre|code)$/;

/** The pieces of text that Readability takes for the article. */
export function articleTexts(body: Element): Set<string> {
  const { document } = parseHTML('<html><head></head></html>');
  const copy = (source: Element): DomNode => {
    const element = document.createElement(source.tagName);
    for (const { name, value } of source.attrs) element.setAttribute(name, value);
    const children = source.childNodes.slice(0, LISTS.test(source.tagName) ? ITEMS_MAX : Infinity);
    for (const child of children) {
      element.appendChild(isElement(child) ? copy(child) : document.createTextNode(textOf(child)));
    }
    return element;
  };
  document.documentElement.appendChild(copy(body));

  const texts = new Set<string>();
  const collect = (node: DomNode): void => {
    if (node.nodeType === ELEMENT_NODE) node.childNodes.forEach(collect);
    else texts.add(oneLine(node.textContent ?? ''));
  };
  new Readability(document, { serializer: collect, disableJSONLD: true }).parse();
  return texts;
}
