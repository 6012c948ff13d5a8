import { type DomDocument, type DomElement, isElement } from './dom.types.ts';
import { BLOCK_NAMES, oneLine } from './markdown.inline.ts';
import { isDataTable } from './markdown.table.ts';

/** Shorter pieces, such as "Home", also occur outside the article and say nothing about a place. */
const TELLING_LENGTH_MIN = 20;
const PROSE_LENGTH_MIN = 80;
const SURE_ARTICLE_LENGTH = 500;
const CORE_SHARE = 0.95;
const TEASER_COUNT_MIN = 4;

const ASIDE_TAGS = new Set(['nav', 'aside', 'footer', 'form']);
const ASIDE_NAMES = new RegExp(
  '(^|[^a-z])(ads?|advert\\w*|breadcrumbs?|comments?|consent|cookies?|disqus|footer|menu|modal|' +
    'nav\\w*|newsletter|outbrain|popup|promo\\w*|recommend\\w*|related|share|sharing|sidebar|' +
    'signup|social|sponsor\\w*|subscri\\w*|taboola|toc|trending)([^a-z]|$)',
);

/** Characters below an element. */
interface Measure {
  all: number;
  linked: number;
  /** In pieces that Readability kept. */
  kept: number;
  /** Those of them that tell where the article is. */
  chosen: number;
}
type Measures = (element: DomElement) => Measure;

/**
 * Readability finds the article well, but drops headings, code, tables, leads and whole sections
 * on the way. So its choice only marks the place, which is then pruned more gently.
 * Gives undefined, and changes nothing, for a page that is no article.
 */
export function selectArticle(document: DomDocument, chosen: Set<string>): DomElement | undefined {
  const measures = new Map<DomElement, Measure>();
  const page = measure(document.body, chosen, measures);
  const of: Measures = (element) => measures.get(element) ?? page;
  const isSubstantial = page.chosen >= SURE_ARTICLE_LENGTH || page.chosen > page.all / 4;
  if (!isSubstantial) return undefined;

  const core = coreOf(document.body, page.chosen * CORE_SHARE, of);
  if (isIndex(core, of)) return undefined;
  const frame = core.closest('article') ?? core.closest('main, [role=main]');
  const root = frame ?? (core === document.body ? core : (core.parentElement ?? core));
  prune(root, of, new Set(boxesIn(core, of)));
  return root;
}

function measure(
  element: DomElement,
  chosen: Set<string>,
  into: Map<DomElement, Measure>,
): Measure {
  const sum = { all: 0, linked: 0, kept: 0, chosen: 0 };
  for (const child of element.childNodes) {
    if (isElement(child)) {
      const below = measure(child, chosen, into);
      sum.all += below.all;
      sum.linked += below.linked;
      sum.kept += below.kept;
      sum.chosen += below.chosen;
    } else {
      const text = oneLine(child.textContent ?? '');
      sum.all += text.length;
      if (!chosen.has(text)) continue;
      sum.kept += text.length;
      if (text.length >= TELLING_LENGTH_MIN) sum.chosen += text.length;
    }
  }
  if (element.localName === 'a' && element.getAttribute('href') !== null) {
    // Headlines repeat in menus and teasers, so linked text marks no place either.
    Object.assign(sum, { linked: sum.all, chosen: 0 });
  }
  into.set(element, sum);
  return sum;
}

/** The deepest element that holds this much of the chosen text. */
function coreOf(element: DomElement, chosenMin: number, of: Measures): DomElement {
  const holder = element.children.find((child) => of(child).chosen >= chosenMin);
  return holder ? coreOf(holder, chosenMin, of) : element;
}

/** Mostly links, or a run of teasers whose headings lead to other pages. */
function isIndex(core: DomElement, of: Measures): boolean {
  const { all, linked, chosen } = of(core);
  const teasers = headlineLinks(core, of);
  const isTeasers = teasers.length >= TEASER_COUNT_MIN && chosen / teasers.length < 400;
  return isTeasers || (linked > all / 2 && chosen < SURE_ARTICLE_LENGTH);
}

const headlineLinks = (element: DomElement, of: Measures): DomElement[] =>
  element
    .querySelectorAll('h1 a, h2 a, h3 a, h4 a')
    .filter((anchor) => /^[^#]/.test(anchor.getAttribute('href') ?? '') && of(anchor).all > 0);

/** Prose that is set apart within the article itself, as the notes of a book or a manual are. */
function boxesIn(core: DomElement, of: Measures): DomElement[] {
  return core.querySelectorAll('aside, .sidebar').filter((box) => {
    const { all, linked } = of(box);
    const isFurniture = ASIDE_NAMES.test(labelOf(box).replaceAll('sidebar', ''));
    return !isFurniture && all - linked >= PROSE_LENGTH_MIN && linked < all / 4;
  });
}

const labelOf = (element: DomElement): string =>
  `${element.getAttribute('class')} ${element.getAttribute('id')}`.toLowerCase();

function prune(parent: DomElement, of: Measures, boxes: ReadonlySet<DomElement>): void {
  const besideProse = parent.children.some(
    (child) => child.localName === 'p' && of(child).chosen > 0,
  );
  for (const child of parent.children) {
    if (boxes.has(child)) continue;
    if (!belongs(child, besideProse, of)) child.remove();
    else if (!isWhole(child)) prune(child, of, boxes);
  }
}

/** Parts that are kept or dropped as one. */
const isWhole = (element: DomElement): boolean =>
  /^(p|pre|h[1-6]|ul|ol|dl|blockquote|figure)$/.test(element.localName) ||
  (element.localName === 'table' && isDataTable(element));

function belongs(element: DomElement, besideProse: boolean, of: Measures): boolean {
  const { all, linked, kept, chosen } = of(element);
  const name = element.localName;
  if (!BLOCK_NAMES.has(name) || /^(h[1-6]|pre)$/.test(name)) return true;
  if (ASIDE_TAGS.has(name) || ASIDE_NAMES.test(labelOf(element))) return chosen >= PROSE_LENGTH_MIN;
  if (chosen > 0 || kept > all / 2 || (besideProse && isWhole(element))) return true;
  const tables = name === 'table' ? [element] : element.querySelectorAll('table');
  if (element.querySelector('h1, pre') || tables.some(isDataTable)) return true;
  if (linked > all / 2 || headlineLinks(element, of).length > 0) return false;
  return besideProse || isWhole(element) || all - linked >= PROSE_LENGTH_MIN || isTitled(element);
}

const isTitled = (element: DomElement): boolean => element.querySelector('h2, h3, h4') !== null;
