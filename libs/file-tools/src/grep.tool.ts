import { RE2JS } from 're2js';
import { z } from 'zod';

import { sandboxFor } from '#config';
import { Fault, ok } from '#contracts';
import { defineTool, type ToolContext } from '#tool-kit';

import { fileContext, withFile } from './file-access.ts';
import type { FileToolDeps } from './file-tools-deps.ts';
import { candidatesAmong } from './search/candidates.ts';
import { FileFinder, type FoundFile } from './search/file-finder.ts';
import type { Matches, Wanted } from './search/matching.types.ts';
import { ResultPage, searchArguments, shownPath } from './search/result-page.ts';
import { EVERYTHING, filterBy, globArgument } from './search/selection.ts';
import { ShownLines } from './search/shown-lines.ts';
import { FileText, notText, wholeText } from './text/text-file.ts';

const SEARCHED_BYTES_MAX = 32 * 1024 * 1024;

const contextLines = z.int().min(0).max(100).optional();

const input = z.strictObject({
  pattern: wholeText.min(1).max(4000).describe('A regular expression, as ripgrep takes them.'),
  path: z.string().default('.').describe('A folder or a file.'),
  glob: globArgument
    .optional()
    .describe('Only these files, such as *.{ts,tsx}. ! leaves them out.'),
  output_mode: z.enum(['content', 'files_with_matches', 'count']).default('content'),
  ignore_case: z.boolean().default(false),
  literal: z.boolean().default(false).describe('The pattern is plain text.'),
  multiline: z
    .boolean()
    .default(false)
    .describe('A match may span lines, and . matches a line end.'),
  context: contextLines.describe('Lines to show on each side of a match.'),
  before: contextLines,
  after: contextLines,
  ...searchArguments(200),
});
type Arguments = z.output<typeof input>;

export const grepTool = defineTool({
  name: 'grep',
  description:
    'Search the text of files. Each matching line comes as path:line:text, in order of path. ' +
    'Binary files and what .gitignore names are left out.',
  capability: 'read-only',
  groups: ['fs'],
  aliases: ['Grep'],
  paths: ['path'],
  input,
  async run(args, context, deps: FileToolDeps) {
    const { path, glob, include_ignored: includeIgnored } = args;
    const source = args.literal ? RE2JS.quote(args.pattern) : args.pattern;
    const pattern = { source, ignoresCase: args.ignore_case, isMultiline: args.multiline };
    const selection = glob ? filterBy(glob) : EVERYTHING;
    const mayShow = deps.pathFilterOf('grep', args, context);
    const finder = new FileFinder({ path, selection, includeIgnored, mayShow }, context, deps);
    const page = new ResultPage(args.offset, args.limit);
    const scrubber = await deps.scrubberOf(context.caller.tenant);
    let redactions = 0;

    await deps.threads.with(context.caller.tenant, context.signal, async (thread) => {
      for await (const file of candidatesAmong(finder.files(), pattern, thread)) {
        const text = await textOf(file, context, deps).catch((error: unknown) => {
          if (!file.folder) throw error;
          finder.omissions.note(error);
        });
        if (!text) continue;
        const matches = await thread.match({ pattern, text, wanted: wantedFor(args, page) });
        const shown = shownPath(file.path);
        if (args.output_mode === 'content') {
          redactions += await addLines(page, shown, matches, new ShownLines(text, scrubber), args);
        } else if (matches.count > 0) {
          page.add(args.output_mode === 'count' ? `${shown}:${matches.count}` : shown);
        }
        if (page.hasMore) break;
      }
    });
    return ok({ ...page.output('No matches.', finder.omissions), redactions });
  },
});

function wantedFor(
  { output_mode, context = 0, before = context, after = context }: Arguments,
  page: ResultPage,
): Wanted {
  if (output_mode === 'content') return { skip: page.toSkip, take: page.room, before, after };
  return { skip: output_mode === 'count' ? Infinity : 0, take: 0, before, after };
}

/** Gives the number of secrets that it took out. */
async function addLines(
  page: ResultPage,
  path: string,
  { count, results }: Matches,
  shown: ShownLines,
  { context, before = context, after = context }: Arguments,
): Promise<number> {
  const skipped = Math.min(count, page.toSkip);
  page.skip(skipped);
  let redactions = 0;
  let lastNumber = -1;
  for (const lines of results) {
    const isApart = (before || after) && !page.isEmpty && lines[0]?.number !== lastNumber + 1;
    const texts = isApart ? ['--'] : [];
    let hidden = 0;
    for (const line of lines) {
      const scrubbed = await shown.textOf(line);
      texts.push([path, line.number, scrubbed.text].join(line.isMatch ? ':' : '-'));
      hidden += scrubbed.redactions;
      lastNumber = line.number;
    }
    page.add(texts.join('\n'));
    if (page.hasMore) break;
    redactions += hidden;
  }
  page.hasMore ||= count > skipped + results.length;
  return redactions;
}

/** With every line end as LF. Gives undefined for a file that has gone, or that is not text. */
async function textOf(
  file: FoundFile,
  call: ToolContext,
  deps: FileToolDeps,
): Promise<string | undefined> {
  const text = await (file.isVirtual
    ? deps.virtualFiles?.read(file.path, call)
    : textOnDisk(file, call, deps));
  return text?.replaceAll('\r\n', '\n');
}

function textOnDisk(
  { path, folder }: FoundFile,
  call: ToolContext,
  deps: FileToolDeps,
): Promise<string | undefined> {
  // A container's process for each file is worth its cost only where it has other rights than ours.
  const { user } = sandboxFor(call.snapshot, call.caller.context.agent_id);
  return withFile(path, user ? fileContext(call, deps) : call, async (file) => {
    const text = file && (await FileText.of(file));
    if (file && !text && !folder) throw notText(path);
    if (!file || !text) return undefined;
    if (file.size > SEARCHED_BYTES_MAX) {
      throw new Fault(
        'too_large',
        `${path} is over ${SEARCHED_BYTES_MAX} bytes. Search it with a command.`,
      );
    }
    let whole = await text.whole();
    if (whole !== undefined) return whole;
    whole = '';
    for await (const piece of text.pieces()) whole += piece;
    return whole;
  });
}
