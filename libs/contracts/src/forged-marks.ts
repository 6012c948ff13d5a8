/** The words of the marks around untrusted text, however they are spaced or cased. */
const LOOK_ALIKE = /external[\W_]{0,8}untrusted[\W_]{0,8}content/gi;
const INVISIBLE = /\p{Default_Ignorable_Code_Point}/gu;

const fold = (text: string): string => text.normalize('NFKC').replace(INVISIBLE, '');

/** Folding changes innocent characters too, so only text that imitates a mark is folded. */
export function defuse(text: string): string {
  const folded = fold(text);
  return folded.search(LOOK_ALIKE) < 0 ? text : folded.replace(LOOK_ALIKE, '[forged mark]');
}
