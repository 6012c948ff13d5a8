import { isUtf8 } from 'node:buffer';
import iconv from 'iconv-lite';

const PRESCAN_BYTES = 64 * 1024;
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

/** As in a browser: the byte order mark, then the header, then the markup, then a guess. */
export function decodeText(bytes: Buffer, contentType: string, isMarkup: boolean): string {
  const opening = bytes.subarray(0, 3).toString('hex');
  const encoding =
    Object.entries(MARKS).find(([mark]) => opening.startsWith(mark))?.[1] ??
    encodingOf(/charset\s*=\s*["']?([\w:.-]+)/i.exec(contentType)?.[1]) ??
    (isMarkup ? declaredIn(bytes) : undefined) ??
    (isUtf8(bytes) ? 'utf-8' : 'windows-1252');
  // Some Node versions read windows-1252 as Latin-1, and so lose its quotes and the euro sign.
  const preferIconv = encoding === 'windows-1252' || encoding === 'euc-kr';
  return preferIconv ? iconv.decode(bytes, encoding) : new TextDecoder(encoding).decode(bytes);
}
