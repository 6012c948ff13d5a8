import type { Conversion, Job } from '../extraction.types.ts';
import { MarkdownLines } from '../markdown-lines.ts';
import type { TextSink } from '../text-sink.ts';
import { type OfficeArchive, targetsOf } from './office-archive.ts';
import { OfficeText } from './office-text.ts';
import { WordStyles } from './word-styles.ts';

/** One conversion of an Office file: what its three kinds share. */
export class Reading {
  readonly lines: MarkdownLines;
  readonly styles = new WordStyles();
  pictureCount = 0;

  constructor(
    readonly archive: OfficeArchive,
    readonly job: Job,
    readonly sink: TextSink,
    readonly conversion: Conversion,
  ) {
    this.lines = new MarkdownLines(sink);
  }

  writeHeading(heading: string): void {
    const end = this.lines.block();
    this.lines.words(heading);
    end();
  }

  /** A part's paragraphs, tables and diagrams. The label is written only if there is text. */
  async writeText(part: string, label = ''): Promise<{ hasText: boolean }> {
    const relations = await this.archive.relationsOf(part);
    const diagrams = targetsOf(relations, 'diagramData');
    const text = new OfficeText(this.lines, this.styles, relations);
    const end = this.lines.indent(label, '');
    try {
      await this.archive.read(part, text);
      for (const diagram of diagrams) await this.archive.read(diagram, text);
    } finally {
      this.pictureCount += text.pictureCount;
      this.conversion.hasAsides ||= text.hasAsides || text.pictureCount + diagrams.length > 0;
    }
    end();
    return text;
  }
}
