import { attribute, closest, type Element, findAll, isElement } from './nodes.ts';
import { type Node, parentOf, textOf } from './nodes.ts';

const REACT_PART = /S:[0-9a-f]+$/;
const MARKO_PART = /^af(?!ph)\w*\d+$/;
const PLACEHOLDER = /^pl-|[BH]:[0-9a-f]+$/;
/** React's `$RC(to, from)`, `$RR(to, from)` and `$RS(from, to)`, and Solid's `$df(from)`. */
const MOVE = /\$(RC|RR|RS|df)\(\s*["']([^"']{1,100})["'](?:\s*,\s*["']([^"']{1,100})["'])?/g;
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

/**
 * A streamed page sends placeholders first, and each slow part later, hidden, with a line of script
 * that swaps the two. This does the swapping, and says whether a placeholder is left.
 */
export function placeStreamedParts(body: Element): { hasPlaceholders: boolean } {
  const byId = new Map(
    findAll(body, (element) => idOf(element) !== '').map((element) => [idOf(element), element]),
  );
  const placed = new Set<Element>();
  for (const [part, to] of movesIn(body, byId)) {
    const placeholder = byId.get(to);
    if (!part || !placeholder || placed.has(part) || placed.has(placeholder)) continue;
    if (closest(placeholder, (ancestor) => ancestor === part)) continue;
    replace(placeholder, part);
    placed.add(part).add(placeholder);
  }
  const isLeft = (element: Element): boolean =>
    element.tagName === 'template' && PLACEHOLDER.test(idOf(element));
  return { hasPlaceholders: findAll(body, isLeft).length > 0 };
}

function* movesIn(
  body: Element,
  byId: Map<string, Element>,
): Generator<[Element | undefined, string]> {
  for (const element of findAll(body, ({ tagName }) => /^(script|template)$/.test(tagName))) {
    if (element.tagName === 'script') {
      for (const [, verb, first = '', second = ''] of textOf(element).matchAll(MOVE)) {
        if (verb === 'df') yield [byId.get(first), `pl-${first}`];
        else yield verb === 'RS' ? [byId.get(first), second] : [byId.get(second), first];
      }
      continue;
    }
    const to = ['data-bid', 'data-pid', 'data-hono-target', 'for']
      .map((name) => attribute(element, name))
      .find(Boolean);
    if (to) yield [byId.get(attribute(element, 'data-sid') ?? '') ?? element, to];
  }
  // Where the scripts were stripped, or are not understood, the ids usually still pair up.
  for (const [id, part] of byId) {
    if (REACT_PART.test(id)) for (const kind of 'BP') yield [part, id.replace(/S(?=:\w+$)/, kind)];
    if (MARKO_PART.test(id)) yield [part, `afph${id.slice(2)}`];
  }
}

function replace(placeholder: Element, part: Element): void {
  const parent = parentOf(placeholder);
  const start = parent?.childNodes.indexOf(placeholder) ?? -1;
  if (!parent || start < 0) return;
  const content = part.childNodes.splice(0);
  for (const node of content) node.parentNode = parent;
  const siblings = parent.childNodes;
  const end = PLACEHOLDER.test(idOf(placeholder))
    ? fallbackEnd(siblings, start, idOf(placeholder))
    : start;
  parent.childNodes = [...siblings.slice(0, start), ...content, ...siblings.slice(end + 1)];
}

/** What is shown meanwhile lies between the placeholder and a closing comment. */
function fallbackEnd(siblings: Node[], start: number, id: string): number {
  let depth = 0;
  for (let index = start; index < siblings.length; index += 1) {
    const node = siblings[index];
    const comment = node && 'data' in node ? node.data : '';
    if (id.startsWith('pl-')) {
      if (comment === id) return index;
    } else if (/^\$[?!~]?$/.test(comment)) depth += 1;
    else if (comment === '/$' && depth-- === 0) return index;
  }
  return start;
}
