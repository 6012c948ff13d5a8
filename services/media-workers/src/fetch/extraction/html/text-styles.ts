import { LOWERED, type Marks, RAISED, STRUCK } from '../markdown-lines.ts';
import { attribute, classesOf, type Element, isElement, oneLine, textOf } from './nodes.ts';

const CLASSES_MAX = 1_000;
const RULE_LENGTH_MAX = 1_000;
const DECLARATION =
  /text-decoration(?:-line)?\s*:[^;}]{0,60}line-through|vertical-align\s*:\s*(super|sub)\b/gi;

const BY_TAG = new Map([
  ['del', STRUCK],
  ['s', STRUCK],
  ['strike', STRUCK],
  ['sup', RAISED],
  ['sub', LOWERED],
]);

/** Classes whose meaning is known without their style sheet. */
const USUAL_CLASSES: [string, Marks][] = [
  ['line-through', STRUCK],
  ['text-decoration-line-through', STRUCK],
  ['strike', STRUCK],
  ['strikethrough', STRUCK],
  ['strike-through', STRUCK],
  ['align-super', RAISED],
  ['superscript', RAISED],
  ['align-sub', LOWERED],
  ['subscript', LOWERED],
];

/** Footnotes, ordinals and signs read the same on the line. */
const SELF_EVIDENT = /^(\[.*\]|st|nd|rd|th|[®™©°*†‡]+)$/;

const marksOf = ([, alignment]: RegExpMatchArray): Marks =>
  alignment === undefined ? STRUCK : alignment.toLowerCase() === 'super' ? RAISED : LOWERED;

/** Finds the styles that change what text means: struck out, raised and lowered. */
export class TextStyles {
  private readonly byClass = new Map(USUAL_CLASSES);

  /** Learns the rules that name a single class. Others depend on more than the element. */
  readSheet(css: string): void {
    for (const match of css.matchAll(DECLARATION)) {
      if (this.byClass.size >= CLASSES_MAX) return;
      const before = css.slice(Math.max(0, match.index - RULE_LENGTH_MAX), match.index);
      const selectors = before.split(/[{}]|\*\//).at(-2) ?? '';
      for (const selector of selectors.split(',')) {
        const name = /^[a-z]*\.([\w-]+)$/.exec(selector.trim())?.[1];
        if (name) this.byClass.set(name, marksOf(match));
      }
    }
  }

  marksFor(element: Element): Marks[] {
    const byTag = BY_TAG.get(element.tagName);
    if (!byTag && element.attrs.length === 0) return [];
    const found = new Set([
      byTag,
      ...classesOf(element).map((name) => this.byClass.get(name)),
      ...Array.from(attribute(element, 'style')?.matchAll(DECLARATION) ?? [], marksOf),
    ]);
    return [...found].flatMap((marks) =>
      !marks ? [] : marks === STRUCK ? [marks] : shifted(element, marks),
    );
  }
}

/** `100^2` needs no brackets, but `H_(2)O` and `2^(n+1)` do. */
function shifted(element: Element, marks: Marks): Marks[] {
  const text = oneLine(textOf(element));
  if (text === '' || (marks === RAISED && SELF_EVIDENT.test(text))) return [];
  const siblings = element.parentNode?.childNodes ?? [];
  const next = siblings[siblings.indexOf(element) + 1];
  const runsOn =
    next !== undefined && (isElement(next) || /^([\p{L}\p{N}]|[.,]\d)/u.test(textOf(next)));
  return /^(\d+|\p{L})$/u.test(text) && !runsOn ? [[marks[0].charAt(0), '']] : [marks];
}
