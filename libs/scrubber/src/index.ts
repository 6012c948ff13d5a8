export { findSecrets, looksLikeCredential, Scrubber } from './scrubber.ts';
export { REDACTED, type Span } from './span.ts';
