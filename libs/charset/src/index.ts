export {
  type Charset,
  charsetNamed,
  decode,
  encode,
  isSingleByte,
  isWide,
  UTF_8,
} from './charset.ts';
export {
  ASCII,
  charsetOfOpening,
  charsetOfWords,
  declaredCharset,
  decodeFile,
  detectCharset,
  firstWideByte,
  LEAD_IN_BYTES,
  OPENING_BYTES,
  utf8Balance,
  WORDS_BYTES,
} from './detect.ts';
