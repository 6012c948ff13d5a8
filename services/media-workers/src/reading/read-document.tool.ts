import { z } from 'zod';
import { documentParserFor } from '#config';
import { ok, refuse, type Result } from '#contracts';
import { counter } from '#telemetry';
import { defineTool, type ToolOutput } from '#tool-kit';
import type { ChainContext, ChainRunner } from '../chain/chain-runner.ts';
import { chainSettings } from '../chain/chain-settings.ts';
import type { Extracted } from '../fetch/extraction/extraction.types.ts';
import type { Copy, ExtractorPool } from '../fetch/extraction/extractor-pool.ts';
import { rangeFields } from '../fetch/range-fields.ts';
import { mayBeOffice } from '../files/file-type-sniffer.ts';
import type { MediaFile } from '../files/media-file.ts';
import { type DocumentParser, TEXT_BYTES_MAX } from './document-parser.ts';
import { documentReadingChain } from './reading-chains.ts';
import {
  askProviders,
  promptField,
  SOURCE_PATHS,
  sourceFields,
  withSource,
  wrongType,
} from './reading-source.ts';

const FILE_BYTES_MAX = 20 * 1024 * 1024;
const PROVIDERS_TYPES = /^(image\/|application\/(epub|vnd\.oasis))/;
const FULL_TEXT = 'Give the full text of this document.';
const UNANSWERED = 'No provider could answer the prompt, so this is the text of the document.';
const ONLY_THE_BODY = 'If it has comments, or headers and footers of its own, they may be missing.';

const countExtraction = counter(
  'toolplane.document.extractions',
  'Local extractions of documents, by outcome.',
);

interface Uses {
  runner: ChainRunner;
  parser: DocumentParser;
  extractor: ExtractorPool;
}

interface Question {
  prompt: string;
  pages?: string;
  offset: number;
}

/** `isEnough` is false for a scan, or whatever else a provider would read better. */
type Local = Result<{ output: ToolOutput; hasText: boolean; isEnough: boolean }>;

export const readDocumentTool = defineTool({
  name: 'read_document',
  description:
    'Get the text of a PDF, DOCX, XLSX, PPTX, scanned image or text file, or ask about it.',
  capability: 'read-only',
  groups: ['media'],
  paths: SOURCE_PATHS,
  timeoutMs: 1_800_000,
  input: z.strictObject({ ...sourceFields, prompt: promptField(FULL_TEXT), ...rangeFields }),
  settings: chainSettings(documentReadingChain),
  run: ({ prompt, pages, offset, ...source }, context, uses: Uses) =>
    withSource(source, context, FILE_BYTES_MAX, (file) =>
      read(file, { prompt, pages: pages?.toString(), offset }, context, uses),
    ),
});

async function read(
  file: MediaFile,
  question: Question,
  context: ChainContext,
  uses: Uses,
): Promise<Result<ToolOutput>> {
  const { mimeType } = file;
  const { pages, offset } = question;
  const prompt =
    question.prompt + (pages ? `\nUse only these pages, counted from 1: ${pages}.` : '');
  const ask = (): Promise<Result<ToolOutput>> =>
    askProviders(uses.runner, context, documentReadingChain, { prompt, file });
  const extract = (): Promise<Local> =>
    uses.extractor.withCopy(context.snapshot.tenant, file.chunks(), (copy) =>
      extractLocally(copy, question, context, uses.parser),
    );
  if (PROVIDERS_TYPES.test(mimeType)) return ask();
  const isText = mimeType.startsWith('text/');
  if (!isText && mimeType !== 'application/pdf' && !mayBeOffice(mimeType))
    return wrongType(file, 'a document');

  // Only a local reading can go on where another stopped, or give exactly the pages asked for.
  const isExact = isText || offset > 0 || (pages !== undefined && question.prompt === FULL_TEXT);
  const first =
    isExact || documentParserFor(context.snapshot).local_first ? await extract() : undefined;
  if (first?.ok && (first.value.isEnough || isText || offset > 0)) return ok(first.value.output);
  if (first && !first.ok && (isText || offset > 0 || first.error.code === 'invalid_arguments'))
    return first;
  const answer = await ask();
  if (answer.ok) return answer;

  const local = first ?? (await extract());
  if (!local.ok) return refuse('tool_failed', `${local.error.message}\n${answer.error.message}`);
  const { output, hasText } = local.value;
  if (!hasText) {
    return refuse(
      'tool_failed',
      `${file.name} holds no text. It may be a scan.\n${answer.error.message}`,
    );
  }
  return ok(
    question.prompt === FULL_TEXT
      ? output
      : { ...output, forLlm: `${output.forLlm}\n[${UNANSWERED}]` },
  );
}

async function extractLocally(
  copy: Copy,
  { pages, offset }: Question,
  { snapshot, signal }: ChainContext,
  parser: DocumentParser,
): Promise<Local> {
  const config = documentParserFor(snapshot);
  const bounds = {
    headLength: TEXT_BYTES_MAX,
    bytesMax: TEXT_BYTES_MAX,
    pagesMax: config.max_pages,
  };
  const request = { contentType: '', mode: 'markdown', pages, offset, ...bounds } as const;
  const extracted = await copy.extract(
    { ...request, timeoutMs: config.timeout_sec * 1000 },
    signal,
  );
  // What only the built-in reader gives must not be lost to a program's text.
  const hasAsides = extracted.ok && extracted.value.hasAsides;
  const isForProgram = config.local_first && pages === undefined && offset === 0 && !hasAsides;
  const parsed = isForProgram ? await parser.extract(copy.file, config, signal) : undefined;
  if (parsed) {
    countExtraction(1, { outcome: 'ok' });
    const notes = extracted.ok && !extracted.value.isCut ? [] : [ONLY_THE_BODY];
    const output = outputOf({
      head: parsed.text,
      pageCount: parsed.pageCount,
      notes,
      isCut: false,
    });
    return ok({ output, hasText: true, isEnough: true });
  }
  if (!extracted.ok) {
    countExtraction(1, { outcome: extracted.error.code === 'timeout' ? 'timeout' : 'failed' });
    return extracted;
  }
  const { length, headingsLength, isCut, lacksText } = extracted.value;
  const textLength = length - headingsLength;
  const isEnough = textLength >= Math.max(1, config.min_text_len) && !lacksText;
  countExtraction(1, { outcome: isEnough ? 'ok' : 'too_short' });
  return ok({ output: outputOf(extracted.value), hasText: textLength > 0 || isCut, isEnough });
}

function outputOf({
  head,
  notes,
  isCut,
  pageCount,
}: Pick<Extracted, 'head' | 'notes' | 'isCut' | 'pageCount'>): ToolOutput {
  return {
    forLlm: notes.length > 0 ? `${head}\n[${notes.join(' ')}]` : head,
    truncated: isCut,
    ...(pageCount !== undefined && { structured: { page_count: pageCount } }),
  };
}
