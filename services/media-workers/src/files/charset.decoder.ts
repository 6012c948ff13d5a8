import { isUtf8 } from 'node:buffer';
import iconv from 'iconv-lite';

const PRESCAN_BYTES = 64 * 1024;
/** Text in another encoding forms a few valid UTF-8 characters by chance, among many broken ones. */
const TELLING_CHARACTERS_MIN = 4;
const VALID_PER_BROKEN_MIN = 20;
const MARKS = { efbbbf: 'utf-8', fffe: 'utf-16le', feff: 'utf-16be' };
const DECLARATION = /<(?:meta\b[^<>]*?charset|\?xml\b[^<>]*?encoding)\s*=\s*["']?\s*([\w:.-]+)/i;

/** The encoding that browsers take a label for, such as windows-1252 for `latin1`. */
function encodingOf(label: string | undefined): string | undefined {
  try {
    return label ? new TextDecoder(label).encoding : undefined;
  } catch {
    return undefined;
  }
}

function declaredIn(bytes: Buffer): string | undefined {
  const start = bytes.toString('latin1', 0, PRESCAN_BYTES).replace(/<!--[^]*?(-->|$)/g, '');
  const encoding = encodingOf(DECLARATION.exec(start)?.[1]);
  // A declaration that could be read as ASCII is not in UTF-16, whatever it says.
  return encoding?.startsWith('utf-16') ? 'utf-8' : encoding;
}

/** Sites that moved to UTF-8 often kept their old label, and some have a stray old byte too. */
function isPlainlyUtf8(bytes: Buffer): boolean {
  const wide = bytes.toString().replace(/[\0-\x7F]+/g, '');
  const validCount = wide.replaceAll('\uFFFD', '').length;
  const brokenCount = isUtf8(bytes) ? 0 : wide.length - validCount;
  return validCount >= Math.max(TELLING_CHARACTERS_MIN, brokenCount * VALID_PER_BROKEN_MIN);
}

/** The byte order mark, then plain evidence of UTF-8, the header, the markup, and a guess. */
export function decodeText(bytes: Buffer, contentType: string, isMarkup: boolean): string {
  const opening = bytes.subarray(0, 3).toString('hex');
  const encoding =
    Object.entries(MARKS).find(([mark]) => opening.startsWith(mark))?.[1] ??
    (isPlainlyUtf8(bytes) ? 'utf-8' : undefined) ??
    encodingOf(/charset\s*=\s*["']?([\w:.-]+)/i.exec(contentType)?.[1]) ??
    (isMarkup ? declaredIn(bytes) : undefined) ??
    (isUtf8(bytes) ? 'utf-8' : 'windows-1252');
  // Some Node versions read windows-1252 as Latin-1, and so lose its quotes and the euro sign.
  const preferIconv = encoding === 'windows-1252' || encoding === 'euc-kr';
  return preferIconv ? iconv.decode(bytes, encoding) : new TextDecoder(encoding).decode(bytes);
}
