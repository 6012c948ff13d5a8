import type { Span } from '#scrubber';
import type { FolderPlace } from '#workspace';

export interface Pattern {
  source: string;
  ignoresCase: boolean;
  isMultiline: boolean;
}

/** Which matching lines of a text are wanted, and how many lines around each. */
export interface Wanted {
  skip: number;
  take: number;
  before: number;
  after: number;
}

/** The part of a line that is shown, as a span of the text. */
export interface ShownLine extends Span {
  /** Counted from 1. */
  number: number;
  isMatch: boolean;
  isCut: { atStart: boolean; atEnd: boolean };
}

export interface Matches {
  /** It stops at the first line past those that are wanted. */
  count: number;
  /** Each wanted line, among its neighbours. */
  results: ShownLine[][];
}

export interface SiftJob {
  pattern: Pattern;
  folders: { place: FolderPlace; names: string[] }[];
  openFlags: number;
}

export interface MatchJob {
  pattern: Pattern;
  text: string;
  wanted: Wanted;
}

export type Reply<Value> = { value: Value } | { badPattern: string };
