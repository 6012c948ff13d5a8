/** What may wrap the mark, the blanks after its colon, and the rest of the line up to the next. */
const MARK =
  /(?<=^|[\s：，。])([*`(]{0,3})MEDIA:((?:\*\*)?[ \t]*)((?:(?![\s：，。][*`(]{0,3}MEDIA:)[^\r\n])*)/g;
/** Chinese and Japanese put no blank after their stops. */
const WORD = /[^\s，。]*[，。]|\S+/g;
const QUOTED = /^(?:"([^"]+)"|'([^']+)'|`([^`]+)`)/;
const CLOSING = /[.,;:!?)*`。，]{1,8}$/;
const LIKE_A_FILE = /\.[a-z][a-z\d]{0,7}$|\.7z$/i;
const LIKE_AN_ADDRESS = /:\/\/|\bwww\.|\.(?:com|org|net|edu|gov|io|app|tv|social)(?:\/|$)/i;
/** As in "SOCIAL MEDIA: ...". */
const AFTER_CAPITALS = /(?:^|\s)\p{Lu}{2,}[ \t]$/u;
const WORDS_IN_A_NAME_MAX = 16;
const CONTEXT_CHARACTERS = 40;
/** Each takes looks at the disk. */
const MARKS_MAX = 200;

type IsFile = (path: string) => boolean | Promise<boolean>;

interface Reading {
  path: string;
  /** How much of the line it takes. */
  length: number;
}

export interface Marked {
  /** Without the marks of the files that were found. */
  text: string;
  paths: string[];
  /** What was plainly meant as a file, and is none. */
  missing: string[];
}

/**
 * Takes `MEDIA:<path>` marks out of a text. A name may hold spaces and prose may say "MEDIA:", so
 * the workspace decides: the path is the longest run of words that names a file.
 */
export async function splitMedia(marked: string, isFile: IsFile): Promise<Marked> {
  const found: Marked = { text: '', paths: [], missing: [] };
  let end = 0;
  for (const [count, match] of [...marked.matchAll(MARK)].entries()) {
    const [whole, opening = '', gap = '', line = ''] = match;
    const before = marked.slice(Math.max(match.index - CONTEXT_CHARACTERS, 0), match.index);
    const isHeading = AFTER_CAPITALS.test(before);
    const readings = readingsOf(line).filter(
      (reading) => !(gap && isHeading) || (isAllOf(line, reading) && isFileName(reading.path)),
    );
    const file =
      count < MARKS_MAX ? await longestFile(readings, isFile, gap ? line : '') : undefined;
    if (file) {
      const closing = opening && /^[*`)]{0,3}/.exec(line.slice(file.length))?.[0];
      found.text += marked.slice(end, match.index);
      end = match.index + whole.length - line.length + file.length + (closing?.length ?? 0);
      found.paths.push(file.path);
    } else if (!opening && !(gap && isHeading)) {
      const meant = readings.findLast(({ path }) => QUOTED.test(line) || isFileName(path));
      const name = gap || isHeading ? meant : (meant ?? readings.at(-1));
      if (name && (!gap || isAllOf(line, name))) found.missing.push(name.path);
    }
  }
  return {
    ...found,
    text: found.paths.length > 0 ? (found.text + marked.slice(end)).trim() : marked,
  };
}

/** Longest first, each with and without the punctuation that may end a sentence. */
function readingsOf(line: string): Reading[] {
  const quoted = QUOTED.exec(line);
  if (quoted) return [{ path: quoted[0].slice(1, -1), length: quoted[0].length }];
  const readings: Reading[] = [];
  for (const [count, word] of [...line.matchAll(WORD)].entries()) {
    if (count === WORDS_IN_A_NAME_MAX) break;
    const path = line.slice(0, word.index + word[0].length);
    const spellings = new Set([path, path.replace(CLOSING, '') || path]);
    readings.unshift(...[...spellings].map((name) => ({ path: name, length: name.length })));
  }
  return readings;
}

const isFileName = (path: string): boolean => LIKE_A_FILE.test(path) && !LIKE_AN_ADDRESS.test(path);

const isAllOf = (line: string, { length }: Reading): boolean =>
  line.slice(length).trim().replace(CLOSING, '') === '';

/** After a blank, a bare word that opens a sentence is prose, even if a file has that name. */
async function longestFile(
  readings: Reading[],
  isFile: IsFile,
  sentence: string,
): Promise<Reading | undefined> {
  // "Q3" is not what "Q3 summary.txt" means.
  const shortest = readings.findLast(({ path }) => LIKE_A_FILE.test(path))?.length ?? 0;
  for (const reading of readings.filter(({ length }) => length >= shortest)) {
    const mayBeName = LIKE_A_FILE.test(reading.path) || isAllOf(sentence, reading);
    if (mayBeName && (await isFile(reading.path))) return reading;
  }
  return undefined;
}
