import {
  attribute,
  childrenOf,
  classesOf,
  type Element,
  find,
  findAll,
  isElement,
} from './nodes.ts';
import { namesIn, type Node, oneLine, textOf } from './nodes.ts';

/** These hold one formula twice or more: as MathML, and as a picture made of spans or an image. */
const RENDERINGS = namesIn('katex mwe-math-element MathJax MathJax_CHTML MathJax_SVG mjx-chtml');

/** A script's text is not weighed, so it may be as long as the page. */
const SOURCE_LENGTH_MAX = 100_000;

const isMath = ({ tagName }: Element): boolean => tagName === 'math' || tagName.endsWith(':math');
const localName = ({ tagName }: Element): string => tagName.replace(/^\w+:/, '');

const isTexScript = (element: Element): boolean =>
  element.tagName === 'script' && /^math\/(tex|asciimath)/.test(attribute(element, 'type') ?? '');

/** The formula that an element is or shows, in TeX. */
export function formulaOf(element: Element): string | undefined {
  if (isTexScript(element)) return oneLine(textOf(element).slice(0, SOURCE_LENGTH_MAX));
  if (isMath(element)) return sourceOf(element);
  const isRendering =
    element.tagName === 'mjx-container' || classesOf(element).some((name) => RENDERINGS.has(name));
  const [math, another] = isRendering ? findAll(element, isMath) : [];
  return math && !another ? sourceOf(math) : undefined;
}

/** Whether an element only draws the formula that its neighbour states. */
export function isFormulaPicture(siblings: Node[], index: number): boolean {
  const element = siblings[index];
  if (!element || !isElement(element) || element.attrs.length === 0) return false;
  const classes = attribute(element, 'class') ?? '';
  if (/\bMathJax(_|\b)/.test(classes)) {
    // MathJax 2 puts a preview and a rendering before the script that holds the source.
    const next = neighbour(siblings, index, 1);
    const isPreview = classes.includes('MathJax_Preview');
    return next !== undefined && (isTexScript(next) || (isPreview && isFormulaOrMathJax(next)));
  }
  const isPicture =
    attribute(element, 'aria-hidden') === 'true' ||
    (element.tagName === 'img' && /math|tex|equation|formula/i.test(classes));
  return isPicture && [-1, 1].some((step) => isOnlyMath(neighbour(siblings, index, step)));
}

const isFormulaOrMathJax = (element: Element): boolean =>
  isOnlyMath(element) || /MathJax/.test(attribute(element, 'class') ?? '');

export function isOnlyMath(element: Element | undefined): boolean {
  if (!element) return false;
  const [only, another] = element.childNodes.filter((node) => !isBlank(node));
  return isMath(element) || (!another && !!only && isElement(only) && isOnlyMath(only));
}

const isBlank = (node: Node): boolean => !isElement(node) && textOf(node).trim() === '';

function neighbour(siblings: Node[], index: number, step: number): Element | undefined {
  const near = [siblings[index + step], siblings[index + 2 * step]];
  const node = near.find((sibling) => sibling && !isBlank(sibling));
  return node && isElement(node) ? node : undefined;
}

function sourceOf(math: Element): string {
  const annotation = find(
    math,
    (element) =>
      localName(element) === 'annotation' && /tex/i.test(attribute(element, 'encoding') ?? ''),
  );
  const source = oneLine(annotation ? textOf(annotation) : (attribute(math, 'alttext') ?? ''));
  // Some publishers fill alttext with words such as "No alternative text available".
  const isSource = annotation ? source !== '' : !/^$|^[a-z ]{8,}$/i.test(source);
  return isSource ? source : oneLine(texOf(math)) || source;
}

/** One symbol or number needs no braces as the base of a script. */
const grouped = (tex = ''): string => (/^(.|[\d.]+|\p{L}+|\(.*\))$/u.test(tex) ? tex : `{${tex}}`);
const script = (tex = ''): string => (tex.length === 1 ? tex : `{${tex}}`);
const withLimits = ([base, below, above]: string[]): string =>
  `${grouped(base)}_${script(below)}^${script(above)}`;

const LAYOUTS: Record<string, (parts: string[], element: Element) => string> = {
  mfrac: ([above, below], element) =>
    `\\${/^0[a-z]*$/.test(attribute(element, 'linethickness') ?? '') ? 'binom' : 'frac'}{${above}}{${below}}`,
  msqrt: (parts) => `\\sqrt{${joined(parts)}}`,
  mroot: ([base, degree]) => `\\sqrt[${degree}]{${base}}`,
  msup: ([base, above]) => `${grouped(base)}^${script(above)}`,
  msub: ([base, below]) => `${grouped(base)}_${script(below)}`,
  msubsup: withLimits,
  munderover: withLimits,
  mover: ([base, above]) => `\\overset{${above}}{${base}}`,
  munder: ([base, below]) => `\\underset{${below}}{${base}}`,
  mmultiscripts: ([base, ...scripts], element) => {
    const split = childrenOf(element).findIndex((child) => localName(child) === 'mprescripts');
    const pairs = (list: string[]): string =>
      list.map((tex, index) => tex && `${index % 2 ? '^' : '_'}{${tex}}`).join('');
    if (split < 0) return grouped(base) + pairs(scripts);
    return `{}${pairs(scripts.slice(split))}${grouped(base)}${pairs(scripts.slice(0, split - 1))}`;
  },
  mfenced: (parts, element) =>
    (attribute(element, 'open') ?? '(') +
    parts.join(attribute(element, 'separators')?.charAt(0) ?? ',') +
    (attribute(element, 'close') ?? ')'),
  menclose: (parts, element) =>
    `\\${/strike/.test(attribute(element, 'notation') ?? '') ? 'cancel' : 'boxed'}{${joined(parts)}}`,
  mtable: (rows) => `\\begin{matrix}${rows.join(' \\\\ ')}\\end{matrix}`,
  mtr: (cells) => cells.join(' & '),
  mlabeledtr: (cells) => cells.join(' & '),
  mtext: (_parts, element) => `\\text{${textOf(element)}}`,
  mspace: () => ' ',
  mphantom: () => '',
  semantics: ([shown = '']) => shown,
  maction: ([shown = '']) => shown,
  annotation: () => '',
  'annotation-xml': () => '',
  apply: ([operator, ...operands]) => `${operator}(${operands.join(', ')})`,
};

/** Keeps a number apart from a digit that ends the part before it. */
const joined = (parts: string[]): string =>
  parts
    .map((part, index) =>
      /^\d/.test(part) && /\d$/.test(parts[index - 1] ?? '') ? ` ${part}` : part,
    )
    .join('');

function texOf(element: Element): string {
  const name = localName(element);
  const parts = childrenOf(element).map(texOf);
  const layout = Object.hasOwn(LAYOUTS, name) ? LAYOUTS[name] : undefined;
  if (layout) return layout(parts, element);
  if (parts.length > 0) return joined(parts);
  const token = oneLine(
    textOf(element)
      .replace('\u2061', ' ')
      .replace(/[\u2062-\u2064]/g, ''),
  );
  if (name === 'mi' && token.length > 1) return ` ${token} `;
  // Content MathML names its operators with empty elements, such as <plus/>.
  return token || (/^(m[a-z]+|none)$/.test(name) && !/^(minus|max|min)$/.test(name) ? '' : name);
}
