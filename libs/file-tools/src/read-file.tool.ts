import { z } from 'zod';

import { type Charset, UTF_8 } from '#charset';
import { ok } from '#contracts';
import { defineTool, inParts } from '#tool-kit';
import { missing } from '#workspace';

import { fileContext, requireAccess } from './file-access.ts';
import type { FileContext, FileToolDeps, SpaceFile } from './file-tools-deps.ts';
import { missedFile } from './missed-file.ts';
import { cutPage, type Page, PAGE_CHARACTERS_MAX, type PageRange } from './text/page.ts';
import { charsetArgument, encodingArgument, FileText, notText } from './text/text-file.ts';
import { virtualFileAt } from './virtual-files.ts';

interface Reading {
  path: string;
  range: PageRange;
  given?: Charset;
}

interface FilePage {
  page: Page;
  charset: Charset;
}

export const readFileTool = defineTool({
  name: 'read_file',
  description:
    'Read a text file from the workspace. A long file comes in pages, and each page ends by ' +
    'saying how to get the next.',
  capability: 'read-only',
  pure: true,
  groups: ['fs'],
  aliases: ['Read'],
  paths: ['path'],
  input: z.strictObject({
    path: z.string().min(1).describe('Relative to the workspace root.'),
    offset: z.int().min(0).default(0).describe('The first line, counted from 0.'),
    limit: z.int().min(0).optional().describe('How many lines. Left out or 0: as many as fit.'),
    column: z.int().min(0).default(0).describe('Characters to skip in a very long first line.'),
    encoding: encodingArgument.describe('Such as gbk. Left out, it is told from the content.'),
  }),
  async run({ path, offset, limit, column, encoding }, call, deps: FileToolDeps) {
    const context = fileContext(call, deps);
    const range = { offset, column, limit: limit || undefined };
    const given = charsetArgument(encoding);
    const { page, charset } = await readPage({ path, range, given }, context, deps);
    const isWhole = page.before === '' && page.after === '';
    const text = isWhole ? page.text || `[${path} is empty.]` : page.text;
    const notes = [encodingNote(text, charset, given), isWhole ? '' : rangeNote(page)].filter(
      Boolean,
    );
    const gap = text === '' ? '' : text.endsWith('\n') ? '\n' : '\n\n';
    const facts = {
      ...(page.next && { next: page.next }),
      ...(charset !== UTF_8 && { encoding: charset }),
    };
    return ok({
      ...inParts(isWhole ? text : page, notes.length > 0 ? gap + notes.join('\n') : ''),
      ...(!isWhole && { truncated: page.isFull }),
      ...(Object.keys(facts).length > 0 && { structured: facts }),
    });
  },
});

async function readPage(
  reading: Reading,
  context: FileContext,
  deps: FileToolDeps,
): Promise<FilePage> {
  const { path, range } = reading;
  // Most paths are no virtual file's by their spelling, which costs no system call to see.
  const mayBeVirtual = deps.virtualFiles?.claims(context.workspace.relative(path), context);
  let virtual = mayBeVirtual ? await virtualFileAt(path, context, deps) : undefined;
  if (!virtual) {
    requireAccess(context, 'read');
    const file = await context.workspace.open(path);
    if (file) return pageOfFile(file, reading, context).finally(() => file.close());
    virtual = await virtualFileAt(path, context, deps);
    if (!virtual) throw await missedFile(path, context, deps);
  }
  const text = await virtual.store.read(virtual.path, context);
  if (text === undefined) throw missing(path);
  return { page: await pageOfText(text, range), charset: UTF_8 };
}

async function pageOfFile(
  file: SpaceFile,
  { path, range, given }: Reading,
  context: FileContext,
): Promise<FilePage> {
  const text = await FileText.of(file, given);
  if (!text) throw notText(path);
  const whole = await text.whole();
  const page = await (whole === undefined
    ? cutPage(text.pieces(), range, context.signal)
    : pageOfText(whole, range));
  return { page, charset: text.charset };
}

function pageOfText(text: string, range: PageRange): Page | Promise<Page> {
  const asksForAll = range.offset === 0 && range.column === 0 && range.limit === undefined;
  if (!asksForAll || text.length > PAGE_CHARACTERS_MAX) return cutPage([text], range);
  return { before: '', text, after: '', isFull: false };
}

function encodingNote(text: string, charset: Charset, given: Charset | undefined): string {
  if (text.includes('\uFFFD')) {
    return `[Read as ${charset}. Bytes that are not valid in it show as \uFFFD. If many do, give encoding.]`;
  }
  if (charset === UTF_8 && (given ?? UTF_8) === UTF_8) return '';
  return `[Read as ${charset}.${given ? '' : ' If that looks wrong, give encoding.'}]`;
}

function rangeNote({ next, lineCount }: Page): string {
  if (lineCount !== undefined) {
    return `[Nothing there: the file ends after ${lineCount} lines, and offset counts from 0.]`;
  }
  if (!next) return '';
  const column = next.column > 0 ? ` and column=${next.column}` : '';
  return `[The file goes on. Read on with offset=${next.offset}${column}.]`;
}
