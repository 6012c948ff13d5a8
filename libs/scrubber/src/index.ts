export {
  type Excerpt,
  excerptAt,
  MARGIN_CHARACTERS,
  scrubExcerpt,
  scrubLongText,
  secretsInLongText,
} from './excerpt.ts';
export { isWorthRegistering } from './registered/short-values.ts';
export { VALUE_LENGTH_MIN } from './registered/value-encodings.ts';
export { findSecrets, looksLikeCredential, Scrubber } from './scrubber.ts';
export { REDACTED, redactSpans, type Span } from './span.ts';
