import { defaultTreeAdapter, html } from 'parse5';
import { formulaOf, isFormulaPicture, isOnlyMath } from './formulas.ts';
import { attribute, classesOf, closest, type Element, find, findAll, isElement } from './nodes.ts';
import { namesIn, type Node, oneLine, parentOf, textOf } from './nodes.ts';
import { isStreamedPart } from './streamed-parts.ts';

const HIDDEN_STYLE = /display\s*:\s*none|visibility\s*:\s*hidden/i;
const NO_TEXT = namesIn(
  'script style title svg canvas iframe object embed noembed noframes select datalist textarea rp',
);
const CONTROL_CLASSES = namesIn('mw-editsection headerlink linenos');
const CHROME_ROLES = namesIn('navigation contentinfo banner search');

function isHidden(element: Element): boolean {
  if (element.attrs.length === 0) return false;
  const hidden = attribute(element, 'hidden');
  if (hidden !== undefined && hidden !== 'until-found') return true;
  return HIDDEN_STYLE.test(attribute(element, 'style') ?? '');
}

const isControl = (element: Element): boolean =>
  element.tagName === 'dialog' ||
  attribute(element, 'role') === 'dialog' ||
  classesOf(element).some((name) => CONTROL_CLASSES.has(name));

/** Drops what a reader would not see, which is also where instructions for a model get planted. */
export class PageCleaner {
  /** Characters that were dropped for being hidden. */
  hiddenLength = 0;

  constructor(private readonly showsHidden: boolean) {}

  isUnseen(element: Element): boolean {
    if (NO_TEXT.has(element.tagName)) return true;
    if (element.tagName === 'template') return !isStreamedPart(element);
    if (this.showsHidden) return false;
    return isControl(element) || (isHidden(element) && !isStreamedPart(element));
  }

  /** Leaves each formula as one `math` with its TeX. Unfinished children are not touched. */
  clean(parent: Element, unfinished?: ReadonlySet<Element>): void {
    const siblings = parent.childNodes;
    const pictures = siblings.map((_node, index) => isFormulaPicture(siblings, index));
    const kept: Node[] = [];
    for (const [index, node] of siblings.entries()) {
      if (!isElement(node)) {
        if ('value' in node) kept.push(node);
      } else if (unfinished?.has(node)) {
        kept.push(node);
      } else if (!pictures[index]) {
        const cleaned = this.cleaned(node, parent, !!pictures[index + 1] || !!pictures[index + 2]);
        if (cleaned) kept.push(cleaned);
      }
    }
    parent.childNodes = kept;
  }

  private cleaned(
    element: Element,
    parent: Element,
    precedesPicture: boolean,
  ): Element | undefined {
    // A formula's source is often hidden beside its picture.
    const isSource = precedesPicture && isOnlyMath(element);
    const formula = isHidden(element) && !isSource ? undefined : formulaOf(element);
    if (formula !== undefined) return formula ? holding('math', formula, parent) : undefined;
    if (element.tagName === 'svg') return labelOf(element, parent);
    if (this.isUnseen(element) && !isSource) {
      if (isHidden(element) && !isControl(element)) this.hiddenLength += textOf(element).length;
      return undefined;
    }
    this.clean(element);
    return element;
  }
}

function holding(tagName: string, text: string, parent: Element): Element {
  const element = defaultTreeAdapter.createElement(tagName, html.NS.HTML, []);
  defaultTreeAdapter.insertText(element, text);
  return Object.assign(element, { parentNode: parent });
}

/** In a table, an icon is often all that says yes or no. */
function labelOf(icon: Element, parent: Element): Element | undefined {
  const title = find(icon, ({ tagName }) => tagName === 'title');
  const label = oneLine(attribute(icon, 'aria-label') ?? (title ? textOf(title) : ''));
  const isShown = label !== '' && !isHidden(icon) && attribute(icon, 'aria-hidden') !== 'true';
  const isInCell = isShown && closest(parent, ({ tagName }) => tagName === 'td');
  return isInCell ? holding('span', ` ${label} `, parent) : undefined;
}

const isMain = ({ tagName }: Element): boolean => tagName === 'main' || tagName === 'article';

/** Drops a site's own frame from a page that is not an article, unless it is most of the page. */
export function removeChrome(body: Element): void {
  const length = oneLine(textOf(body)).length;
  const isChrome = (element: Element): boolean =>
    /^(nav|footer)$/.test(element.tagName) || CHROME_ROLES.has(attribute(element, 'role') ?? '');
  const frame = findAll(body, isChrome).filter(
    (element) =>
      !closest(parentOf(element), isMain) && oneLine(textOf(element)).length < length / 2,
  );
  const contents = frame.map((element) => element.childNodes.splice(0));
  if (textOf(body).trim() !== '') return;
  for (const [index, element] of frame.entries()) element.childNodes = contents[index] ?? [];
}
