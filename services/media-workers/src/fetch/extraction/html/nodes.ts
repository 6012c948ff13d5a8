import type { DefaultTreeAdapterTypes } from 'parse5';

export type Node = DefaultTreeAdapterTypes.ChildNode;
export type Element = DefaultTreeAdapterTypes.Element;

export const namesIn = (list: string): ReadonlySet<string> => new Set(list.split(/\s+/));

export const BLOCK_NAMES = namesIn(
  `address article aside blockquote body caption center dd details dialog div dl dt fieldset
  figcaption figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr legend li main menu nav ol p pre
  section summary table tbody td tfoot th thead tr ul`,
);

export const oneLine = (text: string): string => text.replace(/\s+/g, ' ').trim();

export const isElement = (node: Node): node is Element => 'tagName' in node;

export const attribute = (element: Element, name: string): string | undefined =>
  element.attrs.find((held) => held.name === name)?.value;

export const classesOf = (element: Element): string[] =>
  attribute(element, 'class')?.split(/\s+/) ?? [];

export const childrenOf = (element: Element): Element[] => element.childNodes.filter(isElement);

export const parentOf = ({ parentNode }: Node): Element | undefined =>
  parentNode && 'tagName' in parentNode ? parentNode : undefined;

const isCode = ({ nodeName }: Node): boolean => nodeName === 'script' || nodeName === 'style';

/** Without the scripts and style sheets within it. */
export function textOf(node: Node): string {
  if (isElement(node))
    return node.childNodes.reduce(
      (text, child) => (isCode(child) ? text : text + textOf(child)),
      '',
    );
  return 'value' in node ? node.value : '';
}

export type Test = (element: Element) => boolean;

export function named(list: string): Test {
  const names = namesIn(list);
  return ({ tagName }) => names.has(tagName);
}

/** The first element below `root` that passes. */
export function find(root: Element, test: Test): Element | undefined {
  for (const child of root.childNodes) {
    const found = isElement(child) && (test(child) ? child : find(child, test));
    if (found) return found;
  }
  return undefined;
}

export function findAll(root: Element, test: Test): Element[] {
  const found: Element[] = [];
  find(root, (element) => {
    if (test(element)) found.push(element);
    return false;
  });
  return found;
}

/** The element itself, or its nearest ancestor, that passes. */
export function closest(element: Element | undefined, test: Test): Element | undefined {
  return !element || test(element) ? element : closest(parentOf(element), test);
}
