import iconv from 'iconv-lite';

/** An encoding, by a name that iconv-lite knows. */
export type Charset = string;

export const UTF_8: Charset = 'utf-8';

/** iconv-lite also has codecs that are no character sets, or that cannot be edited in pieces. */
const NOT_FOR_FILES = /^(base64|hex|binary|utf7.*|unicode11utf7|cesu8|ucs4)$/;

const codecOf = (charset: Charset): object => iconv.getCodec(charset as iconv.Encoding);

const SPELLINGS: Record<string, Charset> = {
  utf8: UTF_8,
  utf8sig: UTF_8,
  unicode11utf8: UTF_8,
  utf16: 'utf-16le',
  utf16le: 'utf-16le',
  ucs2: 'utf-16le',
  utf16be: 'utf-16be',
  utf32: 'utf-32le',
  utf32le: 'utf-32le',
  utf32be: 'utf-32be',
  cp932: 'shift_jis',
  cp949: 'euc-kr',
  // What people call Latin-1 is nearly always its superset, and browsers read it so.
  latin1: 'windows-1252',
  iso88591: 'windows-1252',
};

/** Gives undefined for a name that is not known. */
export function charsetNamed(name: string): Charset | undefined {
  const lower = name.trim().toLowerCase();
  const bare = lower.replace(/[^a-z\d]/g, '');
  if (NOT_FOR_FILES.test(bare) || !iconv.encodingExists(bare)) return undefined;
  return SPELLINGS[bare] ?? lower;
}

/** Whether even ASCII takes several bytes in it. */
export const isWide = (charset: Charset): boolean => /^utf-(16|32)/.test(charset);

export const isSingleByte = (charset: Charset): boolean => 'decodeBuf' in codecOf(charset);

/** A byte order mark is a character like any other here. */
export const decode = (bytes: Buffer, charset: Charset): string =>
  iconv.decode(bytes, charset, { stripBOM: false });

export const encode = (text: string, charset: Charset): Buffer =>
  iconv.encode(text, charset, { addBOM: false });
