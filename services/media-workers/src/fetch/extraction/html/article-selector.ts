import { isDataTable } from './markdown-table.ts';
import { attribute, BLOCK_NAMES, childrenOf, classesOf, closest, type Element } from './nodes.ts';
import { find, findAll, isElement, named, oneLine, parentOf, textOf } from './nodes.ts';
import { articleTexts } from './readability.ts';

/** Shorter pieces, such as "Home", also occur outside the article and say nothing about a place. */
const TELLING_LENGTH_MIN = 20;
const PROSE_LENGTH_MIN = 80;
const SURE_ARTICLE_LENGTH = 500;
const CORE_SHARE = 0.95;
const TEASER_COUNT_MIN = 4;
/** Readability's DOM takes over 2 kB for each. */
const SCORED_ELEMENTS_MAX = 15_000;

const isHeadline = named('h1 h2 h3 h4');
const isEssential = named('h1 pre math s del strike');
const isSubheading = named('h2 h3 h4');
const isTable = named('table');
const isMain = (element: Element): boolean =>
  element.tagName === 'main' || attribute(element, 'role') === 'main';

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
export interface Article {
  root: Element;
  /** Whether more than links was left out. */
  isPartial: boolean;
}

type Measures = (element: Element) => Measure;

/**
 * Readability finds the article well, but drops headings, code, tables, leads and whole sections
 * on the way. So its choice only marks the place, which is then pruned more gently.
 * Gives undefined, and changes nothing, for a page that is no article.
 */
export function selectArticle(body: Element): Article | undefined {
  if (findAll(body, () => true).length > SCORED_ELEMENTS_MAX) return undefined;
  const measures = new Map<Element, Measure>();
  const page = measure(body, articleTexts(body), measures);
  const of: Measures = (element) => measures.get(element) ?? page;
  const isSubstantial = page.chosen >= SURE_ARTICLE_LENGTH || page.chosen > page.all / 4;
  if (!isSubstantial) return undefined;

  const core = coreOf(body, page.chosen * CORE_SHARE, of);
  if (isIndex(core, of)) return undefined;
  const frame = closest(core, named('article')) ?? closest(core, isMain);
  const root = frame ?? (core === body ? core : (parentOf(core) ?? core));
  prune(root, of, new Set(boxesIn(core, of)));
  const kept = measure(root, new Set(), new Map());
  return { root, isPartial: kept.all - kept.linked < page.all - page.linked };
}

function measure(element: Element, chosen: Set<string>, into: Map<Element, Measure>): Measure {
  const sum = { all: 0, linked: 0, kept: 0, chosen: 0 };
  for (const child of element.childNodes) {
    if (isElement(child)) {
      const below = measure(child, chosen, into);
      sum.all += below.all;
      sum.linked += below.linked;
      sum.kept += below.kept;
      sum.chosen += below.chosen;
    } else {
      const text = oneLine(textOf(child));
      sum.all += text.length;
      if (!chosen.has(text)) continue;
      sum.kept += text.length;
      if (text.length >= TELLING_LENGTH_MIN) sum.chosen += text.length;
    }
  }
  if (element.tagName === 'a' && attribute(element, 'href') !== undefined) {
    // Headlines repeat in menus and teasers, so linked text marks no place either.
    Object.assign(sum, { linked: sum.all, chosen: 0 });
  }
  into.set(element, sum);
  return sum;
}

/** The deepest element that holds this much of the chosen text. */
function coreOf(element: Element, chosenMin: number, of: Measures): Element {
  const holder = childrenOf(element).find((child) => of(child).chosen >= chosenMin);
  return holder ? coreOf(holder, chosenMin, of) : element;
}

/** Mostly links, or a run of teasers whose headings lead to other pages. */
function isIndex(core: Element, of: Measures): boolean {
  const { all, linked, chosen } = of(core);
  const teasers = headlineLinks(core, of);
  const isTeasers = teasers.length >= TEASER_COUNT_MIN && chosen / teasers.length < 400;
  return isTeasers || (linked > all / 2 && chosen < SURE_ARTICLE_LENGTH);
}

const headlineLinks = (element: Element, of: Measures): Element[] =>
  findAll(element, isHeadline)
    .flatMap((headline) => findAll(headline, ({ tagName }) => tagName === 'a'))
    .filter((anchor) => /^[^#]/.test(attribute(anchor, 'href') ?? '') && of(anchor).all > 0);

/** Prose that is set apart within the article itself, as the notes of a book or a manual are. */
function boxesIn(core: Element, of: Measures): Element[] {
  const isBox = (element: Element): boolean =>
    element.tagName === 'aside' || classesOf(element).includes('sidebar');
  return findAll(core, isBox).filter((box) => {
    const { all, linked } = of(box);
    const isFurniture = ASIDE_NAMES.test(labelOf(box).replaceAll('sidebar', ''));
    return !isFurniture && all - linked >= PROSE_LENGTH_MIN && linked < all / 4;
  });
}

const labelOf = (element: Element): string =>
  `${attribute(element, 'class')} ${attribute(element, 'id')}`.toLowerCase();

function prune(parent: Element, of: Measures, boxes: ReadonlySet<Element>): void {
  const besideProse = childrenOf(parent).some(
    (child) => child.tagName === 'p' && of(child).chosen > 0,
  );
  parent.childNodes = parent.childNodes.filter((child) => {
    if (!isElement(child) || boxes.has(child)) return true;
    if (!belongs(child, besideProse, of)) return false;
    if (!isWhole(child)) prune(child, of, boxes);
    return true;
  });
}

/** Parts that are kept or dropped as one. */
const isWhole = (element: Element): boolean =>
  /^(p|pre|h[1-6]|ul|ol|dl|blockquote|figure)$/.test(element.tagName) ||
  (element.tagName === 'table' && isDataTable(element));

function belongs(element: Element, besideProse: boolean, of: Measures): boolean {
  const { all, linked, kept, chosen } = of(element);
  const name = element.tagName;
  if (!BLOCK_NAMES.has(name) || /^(h[1-6]|pre)$/.test(name)) return true;
  if (ASIDE_TAGS.has(name) || ASIDE_NAMES.test(labelOf(element))) return chosen >= PROSE_LENGTH_MIN;
  if (chosen > 0 || kept > all / 2 || (besideProse && isWhole(element))) return true;
  const tables = name === 'table' ? [element] : findAll(element, isTable);
  if (find(element, isEssential) || tables.some(isDataTable)) return true;
  if (linked > all / 2 || headlineLinks(element, of).length > 0) return false;
  return besideProse || isWhole(element) || all - linked >= PROSE_LENGTH_MIN || isTitled(element);
}

const isTitled = (element: Element): boolean => find(element, isSubheading) !== undefined;
