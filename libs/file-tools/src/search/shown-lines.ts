import { Pacer } from '#concurrency';
import { MARGIN_CHARACTERS, REDACTED, type Scrubber, type Span } from '#scrubber';

import type { ShownLine } from './matching.types.ts';

/**
 * Lines out of one file, without its secrets. The gateway cannot find those in lines alone, and
 * handing it the margins of each would make a page a thousand times as large.
 */
export class ShownLines {
  private secrets: Span[] = [];
  private searchedUpTo = -1;
  private readonly pacer = new Pacer();

  constructor(
    private readonly text: string,
    private readonly scrubber: Scrubber,
  ) {}

  /** Lines must be asked for in order. */
  async textOf({ start, end, isCut }: ShownLine): Promise<{ text: string; redactions: number }> {
    if (end > this.searchedUpTo) await this.searchFrom(start);
    const hidden = this.secrets.filter((secret) => secret.start < end && secret.end > start);
    const kept: string[] = [];
    let position = start;
    for (const secret of hidden) {
      kept.push(this.text.slice(position, Math.max(position, secret.start)));
      position = Math.min(end, secret.end);
    }
    kept.push(this.text.slice(position, end));
    const text = (isCut.atStart ? '[…]' : '') + kept.join(REDACTED) + (isCut.atEnd ? '[…]' : '');
    return { text, redactions: hidden.length };
  }

  private async searchFrom(start: number): Promise<void> {
    this.searchedUpTo = start + MARGIN_CHARACTERS;
    const from = Math.max(0, start - MARGIN_CHARACTERS);
    const window = this.text.slice(from, this.searchedUpTo + MARGIN_CHARACTERS);
    await this.pacer.pace();
    const spans = this.scrubber.findSecrets(window);
    this.secrets = spans.map((span) => ({ start: from + span.start, end: from + span.end }));
  }
}
