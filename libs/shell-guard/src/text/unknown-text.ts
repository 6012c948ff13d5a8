// Text that is not known before a command runs is stood in for by one Unicode noncharacter, which
// says where it comes from. Words, variables, pipes and files can then all be plain strings.

/** Worked out while the command runs. */
export const COMPUTED = '\uFDD0';
/** Taken from the environment that the command starts with. */
export const INHERITED = '\uFDD1';
/** The value of a variable that is, or may be, unset. */
export const ABSENT = '\uFDD2';
/** Received from the network. */
export const DOWNLOADED = '\uFDD3';
/** Put out by a decoder, such as `base64 -d`. */
export const DECODED = '\uFDD4';
/** Read from a file of secrets, or from any file by an encoder. */
export const PRIVATE = '\uFDD5';

/** Separates the words that an expansion yields, and the items of an array. */
export const WORD_BREAK = '\uFDD8';
/** Keeps a quoted word alive when it is empty. */
export const QUOTED = '\uFDD9';

const UNKNOWN = /[\uFDD0-\uFDD5]/g;
const RESERVED = /[\uFDD0-\uFDEF]/g;

export const isKnown = (text: string): boolean => text.search(UNKNOWN) < 0;

export const knownPart = (text: string): string => text.replace(UNKNOWN, '');

export const asAbsent = (text: string): string => text.replace(UNKNOWN, ABSENT);

/** Keeps a command's own text from passing for one of the marks. */
export const withoutMarks = (text: string): string => text.replace(RESERVED, '\uFFFD');

export const forDisplay = (text: string): string => text.replace(RESERVED, '…');

/** The result of some computation on these texts. It keeps their most suspect origin. */
export function derivedFrom(...texts: string[]): string {
  const origins = [DOWNLOADED, DECODED, PRIVATE];
  return origins.find((origin) => texts.some((text) => text.includes(origin))) ?? COMPUTED;
}
