import { defuse } from '#contracts';

const START = '<<<EXTERNAL_UNTRUSTED_CONTENT>>>';
const END = '<<<END_EXTERNAL_UNTRUSTED_CONTENT>>>';
const MARKS = new RegExp(`${START}\\nSource: .*\\n|\\n${END}`, 'g');

/** Marks outside text as data rather than instructions, in a way that the text cannot end. */
export const markUntrusted = (text: string, source: string): string =>
  `${START}\nSource: ${defuse(source).replace(/\s+/g, ' ')}\n${defuse(text)}\n${END}`;

/** For text that was cut: closes the marks, if the cut fell between them. */
export const withEndMark = (text: string): string =>
  text.lastIndexOf(START) > text.lastIndexOf(END) ? `${text}\n${END}` : text;

/** The text within the marks, with whatever Toolplane itself has said around them. */
export const withoutUntrustedMark = (marked: string): string => marked.replace(MARKS, '');
