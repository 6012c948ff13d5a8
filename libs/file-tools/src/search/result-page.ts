import { z } from 'zod';

import type { ToolOutput } from '#tool-kit';

import { PAGE_CHARACTERS_MAX } from '../text/page.ts';
import type { Omissions } from './omissions.ts';

const RESULTS_MAX = 1000;

interface SearchArguments {
  include_ignored: z.ZodDefault<z.ZodBoolean>;
  offset: z.ZodDefault<z.ZodInt>;
  limit: z.ZodDefault<z.ZodInt>;
}

/** The arguments that both searches end with. */
export const searchArguments = (limit: number): SearchArguments => ({
  include_ignored: z.boolean().default(false).describe('Also search what .gitignore names.'),
  offset: z.int().min(0).default(0).describe('The first result, counted from 0.'),
  limit: z.int().min(1).default(limit).describe(`How many results, up to ${RESULTS_MAX}.`),
});

/** A name with a line break in it could pass for further results. */
export const shownPath = (path: string): string =>
  /[\0-\x1F]/.test(path) ? JSON.stringify(path) : path;

/** Collects one page. A search stops at the first result that finds no room. */
export class ResultPage {
  hasMore = false;
  private readonly results: string[] = [];
  private skipped = 0;
  private length = 0;

  constructor(
    private readonly offset: number,
    private readonly limit: number,
  ) {}

  get isEmpty(): boolean {
    return this.results.length === 0;
  }

  /** How many more results it may take. */
  get room(): number {
    return Math.min(this.limit, RESULTS_MAX) - this.results.length;
  }

  /** How many more results lie before the page. */
  get toSkip(): number {
    return this.offset - this.skipped;
  }

  skip(count: number): void {
    this.skipped += count;
  }

  add(result: string): void {
    if (this.toSkip > 0) return this.skip(1);
    this.length += result.length + 1;
    this.hasMore ||= this.room === 0 || (this.length > PAGE_CHARACTERS_MAX && !this.isEmpty);
    if (!this.hasMore) this.results.push(result);
  }

  output(nothingFound: string, omissions: Omissions): ToolOutput {
    const { results, skipped, hasMore, isEmpty } = this;
    const next = this.offset + results.length;
    const notes = [
      isEmpty && (skipped > 0 ? `Nothing there: the results end after ${skipped}.` : nothingFound),
      ...omissions.notes({ isEmpty }),
      hasMore && `There is more. Go on with offset=${next}, or narrow the search.`,
    ].flatMap((note) => (note ? [`[${note}]`] : []));
    const forLlm = [results.join('\n'), notes.join('\n')].filter(Boolean).join('\n\n');
    return { forLlm, ...(hasMore && { structured: { next: { offset: next } }, truncated: true }) };
  }
}
