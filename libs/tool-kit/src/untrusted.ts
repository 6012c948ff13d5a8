const START = '<<<EXTERNAL_UNTRUSTED_CONTENT>>>';
const END = '<<<END_EXTERNAL_UNTRUSTED_CONTENT>>>';

/** The marks' words, however they are spaced or cased. */
const LOOK_ALIKE = /external[\W_]{0,8}untrusted[\W_]{0,8}content/gi;
const INVISIBLE = /\p{Default_Ignorable_Code_Point}/gu;

const fold = (text: string): string => text.normalize('NFKC').replace(INVISIBLE, '');

/** Folding changes innocent characters too, so only text that imitates a mark is folded. */
function defuse(text: string): string {
  const folded = fold(text);
  return folded.search(LOOK_ALIKE) < 0 ? text : folded.replace(LOOK_ALIKE, '[forged mark]');
}

/** Marks outside text as data rather than instructions, in a way that the text cannot end. */
export const markUntrusted = (text: string, source: string): string =>
  `${START}\nSource: ${defuse(source).replace(/\s+/g, ' ')}\n${defuse(text)}\n${END}`;

/** The text within the marks. Text that was cut has lost the second one. */
export function withoutUntrustedMark(marked: string): string {
  if (!marked.startsWith(`${START}\nSource: `)) return marked;
  const text = marked.slice(marked.indexOf('\n', START.length + 1) + 1);
  return text.endsWith(`\n${END}`) ? text.slice(0, -END.length - 1) : text;
}
