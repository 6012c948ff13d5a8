import { scrubJson } from './json-walker.ts';
import { findSecretsByContext } from './named/context-detector.ts';
import { KeptFields } from './named/kept-fields.ts';
import { SHORT_VALUE_LENGTH_MIN } from './registered/short-values.ts';
import { ValueMatcher } from './registered/value-matcher.ts';
import { prepareScan } from './scanned-text.ts';
import { findArmouredKeys } from './shapes/armoured-key-detector.ts';
import { findShapedSecrets } from './shapes/long-run-detector.ts';
import {
  isInsideMarker,
  mergeSpans,
  redactSpans,
  type ScrubbedText,
  type Span,
  spansBeforeRedaction,
} from './span.ts';

const PASS_COUNT_MAX = 8;
const SECRET_TEXT_LENGTH_MIN = 6;
const EVERYTHING = { guesses: true };

const redacted = (text: string, spans: Span[]): ScrubbedText => ({
  text: spans.length === 0 ? text : redactSpans(text, spans),
  redactions: spans.length,
});

/** Replaces credentials with `[REDACTED]`. Immutable, so one instance serves concurrent calls. */
export class Scrubber {
  #matchers: readonly ValueMatcher[];
  #kept?: KeptFields;

  /** `values` are known secrets, caught whatever they look like. */
  constructor(values: readonly string[] = []) {
    this.#matchers = values.length === 0 ? [] : [new ValueMatcher(values)];
  }

  /** A scrubber that also knows `values`. Only the new values are indexed. */
  with(values: readonly string[]): Scrubber {
    if (values.length === 0) return this;
    const extended = new Scrubber(values);
    extended.#matchers = [...this.#matchers, ...extended.#matchers];
    extended.#kept = this.#kept;
    return extended;
  }

  /** A scrubber that leaves the values of fields with these names, unless they are registered. */
  keeping(names: readonly string[]): Scrubber {
    if (names.length === 0) return this;
    const lenient = new Scrubber();
    lenient.#matchers = this.#matchers;
    lenient.#kept = new KeptFields(names);
    return lenient;
  }

  text(text: string): ScrubbedText {
    return redacted(text, this.findSecrets(text));
  }

  /** Scrubs every string and key, and the values of secret-named keys. Clean parts are shared. */
  json<T>(value: T): { value: T; redactions: number } {
    const scrubbed = scrubJson(value, {
      text: (text) => this.text(text),
      registered: (text) => redacted(text, this.#scan(text, { guesses: false })),
      keeps: (name) => this.#kept?.has(name) ?? false,
    });
    return { value: scrubbed.value as T, redactions: scrubbed.redactions };
  }

  /** The spans that `text` would replace, in order and apart from each other. */
  findSecrets(text: string): Span[] {
    let spans = this.#scan(text);
    // A replacement changes its neighbours' context. Looking again makes scrubbing idempotent.
    for (let pass = 1; spans.length > 0 && pass < PASS_COUNT_MAX; pass++) {
      const uncovered = this.#scan(redactSpans(text, spans));
      if (uncovered.length === 0) break;
      spans = mergeSpans([...spans, ...spansBeforeRedaction(uncovered, spans)]);
    }
    return spans;
  }

  /** Where the registered values lie, with nothing guessed from shapes or names. */
  findRegistered(text: string): Span[] {
    return this.#scan(text, { guesses: false });
  }

  /** The starts of registered values with which a text ends. */
  findUnfinished(text: string): Span[] {
    return this.#matchers.flatMap((matcher) => matcher.findUnfinished(text));
  }

  #scan(text: string, { guesses } = EVERYTHING): Span[] {
    let found: Span[] = [];
    if (text.length < SHORT_VALUE_LENGTH_MIN) return found;
    const scanned = prepareScan(text);
    if (guesses && text.length >= SECRET_TEXT_LENGTH_MIN) {
      findShapedSecrets(scanned, found);
      findArmouredKeys(text, found);
      findSecretsByContext(scanned, found);
      if (this.#kept && found.length > 0) found = this.#kept.outside(text, found);
    }
    for (const matcher of this.#matchers) matcher.find(scanned, found);
    if (found.length === 0) return found;
    return mergeSpans(found.filter((span) => !isInsideMarker(text, span)));
  }
}

const plainScrubber = new Scrubber();

/** The secrets that can be recognised without knowing any value. */
export function findSecrets(text: string): Span[] {
  return plainScrubber.findSecrets(text);
}

/** Whether a setting holds a credential, by its name or by its content. */
export function looksLikeCredential(key: string, value: unknown): boolean {
  return plainScrubber.json({ [key]: value }).redactions > 0;
}
