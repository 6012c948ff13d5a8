/** The little of the DOM that extraction uses. The browser's own types are not loaded. */
export interface DomNode {
  nodeType: number;
  /** Only on elements. */
  localName?: string;
  textContent: string | null;
  childNodes: DomNode[];
}

export interface DomElement extends DomNode {
  localName: string;
  children: DomElement[];
  parentElement: DomElement | null;
  getAttribute(name: string): string | null;
  setAttribute(name: string, value: string): void;
  removeAttribute(name: string): void;
  appendChild(node: DomNode): void;
  remove(): void;
  closest(selector: string): DomElement | null;
  querySelector(selector: string): DomElement | null;
  querySelectorAll(selector: string): DomElement[];
}

export interface DomDocument extends Pick<DomElement, 'querySelector' | 'querySelectorAll'> {
  documentElement: DomElement;
  body: DomElement;
  createElement(name: string): DomElement;
  createTextNode(text: string): DomNode;
}

export const isElement = (node: DomNode): node is DomElement => node.nodeType === 1;
