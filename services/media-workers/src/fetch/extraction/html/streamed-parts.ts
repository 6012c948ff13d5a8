import { attribute, type Element, isElement, parentOf } from './nodes.ts';

export const REACT_PART = /S:[0-9a-f]+$/;
export const MARKO_PART = /^af(?!ph)\w*\d+$/;
const PART_ATTRIBUTES = ['shadowrootmode', 'shadowroot', 'for', 'data-hono-target'];

const idOf = (element: Element): string => attribute(element, 'id') ?? '';

/** Whether an element is hidden only until the browser, or a line of script, puts it in place. */
export function isStreamedPart(element: Element): boolean {
  if (element.tagName === 'template') {
    const holder = parentOf(element)?.tagName ?? '';
    const isNamed = PART_ATTRIBUTES.some((name) => attribute(element, name) !== undefined);
    return isNamed || holder === 'turbo-stream' || holder === 'blazor-ssr';
  }
  if (REACT_PART.test(idOf(element)) || MARKO_PART.test(idOf(element))) return true;
  if (element.tagName === 'preact-island') return true;
  // Rows come wrapped in a hidden table, and Preact's islands in a hidden div.
  const first = element.childNodes.find(isElement);
  return !!first && /^(table|tbody|tr|preact-island)$/.test(first.tagName) && isStreamedPart(first);
}
