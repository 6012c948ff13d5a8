import { z } from 'zod';

import { ok } from '#contracts';
import { defineTool } from '#tool-kit';

import {
  fileContext,
  noSuchFile,
  requireAccess,
  virtualFileAt,
  virtualFileNamed,
} from './file-access.ts';
import type { FileContext, FileToolDeps, SpaceFile } from './file-tools.deps.ts';
import { scrubPage } from './secrets.ts';
import { decodeChunks, decodeFile, detectEncoding, SAMPLE_BYTES } from './text/encoding.ts';
import { cutPage, type Page, PAGE_CHARACTERS_MAX, type PageRange } from './text/page.ts';
import { notText } from './text/text-file.ts';

export const readFileTool = defineTool({
  name: 'read_file',
  description:
    'Read a text file from the workspace. A long file comes in pages, and each page ends by ' +
    'saying how to get the next.',
  capability: 'read-only',
  groups: ['fs'],
  aliases: ['Read'],
  paths: ['path'],
  input: z.strictObject({
    path: z.string().min(1).describe('Relative to the workspace root.'),
    offset: z.int().min(0).default(0).describe('The first line, counted from 0.'),
    limit: z.int().min(0).optional().describe('How many lines. Left out or 0: as many as fit.'),
    column: z.int().min(0).default(0).describe('Characters to skip in a very long first line.'),
  }),
  async run({ path, offset, limit, column }, call, deps: FileToolDeps) {
    const context = fileContext(call, deps);
    const page = await readPage(path, { offset, column, limit: limit || undefined }, context, deps);
    if (page.before === '' && page.after === '') {
      return ok({ forLlm: page.text || `[${path} is empty.]` });
    }
    const scrubbed = scrubPage(page, await deps.scrubberOf(context.caller.tenant));
    return ok({
      forLlm: withFooter(scrubbed.text, page),
      redactions: scrubbed.redactions,
      truncated: page.isFull,
      ...(page.next && { structured: { next: page.next } }),
    });
  },
});

async function readPage(
  path: string,
  range: PageRange,
  context: FileContext,
  deps: FileToolDeps,
): Promise<Page> {
  const isOnDisk = !virtualFileNamed(path, context, deps);
  if (isOnDisk) requireAccess(context, 'read');
  const file = isOnDisk ? await context.workspace.open(path) : undefined;
  if (!file) {
    const virtual = await virtualFileAt(path, context, deps);
    const text = await virtual?.store.read(virtual.path, context);
    if (text === undefined) throw noSuchFile(path);
    return pageOfText(text, range);
  }
  try {
    return await pageOfFile(path, file, range, context);
  } finally {
    await file.close();
  }
}

async function pageOfFile(
  path: string,
  file: SpaceFile,
  range: PageRange,
  context: FileContext,
): Promise<Page> {
  const sample = await file.read(0, SAMPLE_BYTES);
  if (sample.length < SAMPLE_BYTES) {
    const decoded = decodeFile(sample);
    if (!decoded) throw notText(path);
    return pageOfText(decoded.text, range);
  }
  const encoding = detectEncoding(sample);
  if (!encoding) throw notText(path);
  const chunks = decodeChunks(file.chunks(encoding.bomLength), encoding.charset);
  return cutPage(chunks, range, context.signal);
}

function pageOfText(text: string, range: PageRange): Page | Promise<Page> {
  const asksForAll = range.offset === 0 && range.column === 0 && range.limit === undefined;
  if (!asksForAll || text.length > PAGE_CHARACTERS_MAX) return cutPage([text], range);
  return { before: '', text, after: '', isFull: false };
}

function withFooter(text: string, { next, lineCount }: Page): string {
  if (lineCount !== undefined) {
    return `[Nothing there: the file ends after ${lineCount} lines, and offset counts from 0.]`;
  }
  if (!next) return text;
  const column = next.column > 0 ? ` and column=${next.column}` : '';
  const gap = text.endsWith('\n') ? '\n' : '\n\n';
  return `${text}${gap}[The file goes on. Read on with offset=${next.offset}${column}.]`;
}
