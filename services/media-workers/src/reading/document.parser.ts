import { access, constants, realpath } from 'node:fs/promises';
import { delimiter, dirname, isAbsolute, join } from 'node:path';
import type { DocumentParserConfig } from '#config';
import { isFault } from '#contracts';
import type { Sandbox } from '#sandbox';
import { counter } from '#telemetry';
import { DOCX } from '../files/file-type.sniffer.ts';
import type { MediaFile } from '../files/media-file.ts';
import { spool } from '../files/spool.ts';

export const TEXT_BYTES_MAX = 500 * 1024;
const PARSER_MEMORY_MB_MAX = 1_024;

const countExtraction = counter(
  'toolplane.document.extractions',
  'Local extractions of documents, by outcome. All but ok fell back to a provider.',
);

export interface DocumentText {
  text: string;
  truncated: boolean;
}

type Miss = 'unsupported' | 'missing_program' | 'no_sandbox' | 'timeout' | 'failed' | 'too_short';

function commandFor(mimeType: string, name: string, pagesMax: number): string[] | undefined {
  if (mimeType === 'application/pdf') {
    return ['pdftotext', '-l', String(pagesMax), '-enc', 'UTF-8', name, '-'];
  }
  if (mimeType === DOCX) return ['pandoc', '--from=docx', '--to=plain', '--wrap=none', name];
  return undefined;
}

/** Runs pdftotext or pandoc with no network, and with a copy of the one file as all they see. */
export class DocumentParser {
  constructor(
    private readonly sandbox: Sandbox,
    private readonly searchPath: () => string = () => process.env.PATH ?? '',
  ) {}

  /** Undefined on any miss, which leaves the document to a provider. */
  async extract(
    file: MediaFile,
    config: DocumentParserConfig,
    signal: AbortSignal,
  ): Promise<DocumentText | undefined> {
    if (!config.local_first) return undefined;
    const outcome = await this.parse(file, config, signal);
    signal.throwIfAborted();
    countExtraction(1, { outcome: typeof outcome === 'string' ? outcome : 'ok' });
    return typeof outcome === 'string' ? undefined : outcome;
  }

  private async parse(
    file: MediaFile,
    config: DocumentParserConfig,
    signal: AbortSignal,
  ): Promise<DocumentText | Miss> {
    const [name, ...options] = commandFor(file.mimeType, 'file', config.max_pages) ?? [];
    if (name === undefined) return 'unsupported';
    const program = await this.find(name);
    if (program === undefined) return 'missing_program';
    const copy = await spool(file.chunks());
    try {
      const { ending, exitCode, stdout } = await this.sandbox.run({
        argv: [program, ...options],
        workspace: { root: copy.folder, access: 'ro' },
        readPaths: [program, ...installationFolders(program)],
        timeoutMs: config.timeout_sec * 1000,
        // The sandbox keeps half of this from the start of the output.
        outputBytesMax: TEXT_BYTES_MAX * 2,
        memoryMbMax: PARSER_MEMORY_MB_MAX,
        signal,
      });
      if (ending === 'timeout') return 'timeout';
      if (ending !== 'exited' || exitCode !== 0) return 'failed';
      const text = stdout.head.replaceAll('\f', '\n').trim();
      if (text === '' || text.length < config.min_text_len) return 'too_short';
      return { text, truncated: stdout.omittedBytes > 0 };
    } catch (error) {
      if (isFault(error, 'unavailable')) return 'no_sandbox';
      throw error;
    } finally {
      await copy.close();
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

/** A program in `<prefix>/bin` keeps its libraries and data beside that folder. */
const installationFolders = (program: string): string[] =>
  dirname(program).endsWith('/bin')
    ? ['lib', 'share/poppler', 'share/pandoc'].map((name) => join(dirname(program), '..', name))
    : [];
