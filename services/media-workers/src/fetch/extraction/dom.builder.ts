import { parseHTML } from 'linkedom';
import { type DefaultTreeAdapterTypes, parse } from 'parse5';
import type { DomDocument, DomElement } from './dom.types.ts';

type ParsedNode = DefaultTreeAdapterTypes.ChildNode;
type ParsedElement = DefaultTreeAdapterTypes.Element;

/** Deeper elements give their text to their ancestor, so that no later walk overflows the stack. */
const DEPTH_MAX = 200;
const UNSEEN = new Set(
  'script style template svg canvas iframe object embed link select input textarea'.split(' '),
);
const KEPT_ATTRIBUTES = new Set(
  `id class role href src alt data-src colspan rowspan start style hidden aria-hidden aria-modal
  name property itemprop content rel http-equiv data-lang data-language alttext`.split(/\s+/),
);

export interface ParsedPage {
  /** A fresh DOM each time, since the article extractor takes its input apart. */
  build(): DomDocument;
}

/** parse5 mends markup exactly as browsers do, and linkedom is the light DOM to work on. */
export function parsePage(html: string): ParsedPage {
  const tree = parse(html, { scriptingEnabled: false });
  const root = tree.childNodes.find((node): node is ParsedElement => node.nodeName === 'html');
  return { build: () => copy(root?.childNodes ?? []) };
}

function copy(nodes: ParsedNode[]): DomDocument {
  const document: DomDocument = parseHTML('<html></html>').document;
  const pending: [ParsedNode, DomElement, number][] = [];
  const enqueue = (children: ParsedNode[], parent: DomElement, depth: number): void => {
    for (const child of children.toReversed()) pending.push([child, parent, depth]);
  };
  enqueue(nodes, document.documentElement, 0);
  for (let next = pending.pop(); next; next = pending.pop()) {
    const [node, parent, depth] = next;
    if ('value' in node) parent.appendChild(document.createTextNode(node.value));
    if (!('tagName' in node) || UNSEEN.has(node.tagName)) continue;
    if (depth >= DEPTH_MAX) {
      parent.appendChild(document.createTextNode(' '));
      enqueue(node.childNodes, parent, depth);
      continue;
    }
    const element = document.createElement(node.tagName);
    for (const { name, value } of node.attrs) {
      if (KEPT_ATTRIBUTES.has(name)) element.setAttribute(name, value);
    }
    parent.appendChild(element);
    enqueue(node.childNodes, element, depth + 1);
  }
  return document;
}
