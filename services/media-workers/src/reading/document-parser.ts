import { access, constants, realpath } from 'node:fs/promises';
import { delimiter, dirname, isAbsolute, join } from 'node:path';
import type { DocumentParserConfig } from '#config';
import { isFault } from '#contracts';
import type { Sandbox } from '#sandbox';
import { pageHeading } from '../fetch/extraction/documents/pages.ts';
import { HEAPS_BYTES_MAX } from '../fetch/extraction/extractor-pool.ts';
import { DOCX } from '../files/file-type-sniffer.ts';
import type { SpooledFile } from '../files/spool.ts';

export const TEXT_BYTES_MAX = 500 * 1024;
const PROGRAM_MEMORY_MB_MAX = 160;
const PROGRAMS_AT_ONCE = 1;

/** The most that all conversions of a replica may take together. */
export const CONVERSION_BYTES_MAX =
  HEAPS_BYTES_MAX + PROGRAMS_AT_ONCE * PROGRAM_MEMORY_MB_MAX * 2 ** 20;

export interface DocumentText {
  text: string;
  pageCount?: number;
}

function commandFor(mimeType: string, name: string, pagesMax: number): string[] | undefined {
  if (mimeType === 'application/pdf') {
    // One page more shows whether there are more.
    return ['pdftotext', '-layout', '-l', String(pagesMax + 1), '-enc', 'UTF-8', name, '-'];
  }
  if (mimeType === DOCX) return ['pandoc', '--from=docx', '--to=plain', '--wrap=none', name];
  return undefined;
}

/** Runs pdftotext or pandoc with no network, and with a copy of the one file as all they see. */
export class DocumentParser {
  private running = 0;

  constructor(
    private readonly sandbox: Sandbox,
    private readonly searchPath: () => string = () => process.env.PATH ?? '',
  ) {}

  /**
   * Undefined unless the program gives the whole document. All else is left to the built-in reader,
   * which can say what is missing.
   */
  async extract(
    file: SpooledFile,
    config: DocumentParserConfig,
    signal: AbortSignal,
  ): Promise<DocumentText | undefined> {
    const [name, ...options] = commandFor(file.mimeType, file.name, config.max_pages) ?? [];
    const program = name === undefined ? undefined : await this.find(name);
    if (program === undefined || this.running >= PROGRAMS_AT_ONCE) return undefined;
    this.running += 1;
    try {
      const { ending, exitCode, stdout } = await this.sandbox.run({
        argv: [program, ...options],
        workspace: { root: file.folder, access: 'ro' },
        readPaths: [program, ...installationFolders(program)],
        timeoutMs: config.timeout_sec * 1000,
        outputBytesMax: TEXT_BYTES_MAX,
        memoryMbMax: PROGRAM_MEMORY_MB_MAX,
        signal,
      });
      signal.throwIfAborted();
      if (ending !== 'exited' || exitCode !== 0 || stdout.omittedBytes > 0) return undefined;
      if (stdout.head.trim().length < Math.max(1, config.min_text_len)) return undefined;
      return file.mimeType === DOCX
        ? { text: stdout.head.trim() }
        : paged(stdout.head, config.max_pages);
    } catch (error) {
      if (isFault(error, 'unavailable')) return undefined;
      throw error;
    } finally {
      this.running -= 1;
    }
  }

  /** Looked up for each call, so that a program installed meanwhile is used. */
  private async find(name: string): Promise<string | undefined> {
    for (const folder of this.searchPath().split(delimiter).filter(isAbsolute)) {
      const path = join(folder, name);
      const found = await access(path, constants.X_OK).then(
        () => true,
        () => false,
      );
      if (found) return realpath(path);
    }
    return undefined;
  }
}

/** pdftotext ends each page with a form feed. */
function paged(output: string, pagesMax: number): DocumentText | undefined {
  const pages = output.replace(/\f$/, '').split('\f');
  if (pages.length > pagesMax || pages.some((page) => page.trim() === '')) return undefined;
  const headed = pages.map(
    (page, index) => `${pageHeading('page', index + 1, pages.length)}\n\n${page.trimEnd()}`,
  );
  return { text: headed.join('\n\n'), pageCount: pages.length };
}

/** A program in `<prefix>/bin` keeps its libraries and data beside that folder. */
const installationFolders = (program: string): string[] =>
  dirname(program).endsWith('/bin')
    ? ['lib', 'share/poppler', 'share/pandoc'].map((name) => join(dirname(program), '..', name))
    : [];
