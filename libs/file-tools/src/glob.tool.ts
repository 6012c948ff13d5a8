import { z } from 'zod';

import { ok } from '#contracts';
import { defineTool } from '#tool-kit';

import type { FileToolDeps } from './file-tools-deps.ts';
import { FileFinder } from './search/file-finder.ts';
import { ResultPage, searchArguments, shownPath } from './search/result-page.ts';
import { globArgument, selectionBy } from './search/selection.ts';

export const globTool = defineTool({
  name: 'glob',
  description:
    'Find files by a pattern of their path, such as **/*.test.ts or src/*.{js,css}. They come in ' +
    'order of path, without what .gitignore names.',
  capability: 'read-only',
  groups: ['fs'],
  aliases: ['Glob'],
  paths: ['path'],
  input: z.strictObject({
    pattern: globArgument.min(1).describe('* stays within a name, and ** crosses folders.'),
    path: z.string().default('.').describe('The folder that the pattern starts from.'),
    ...searchArguments(1000),
  }),
  async run(args, context, deps: FileToolDeps) {
    const { path, include_ignored: includeIgnored } = args;
    const isFromRoot = /^\/|(^|\/)\.\.(\/|$)/.test(args.pattern);
    const rooted = args.pattern.startsWith('/') ? args.pattern : `${path}/${args.pattern}`;
    const pattern = isFromRoot ? context.workspace.relative(rooted) : args.pattern;
    const selection = selectionBy(pattern, { isFromRoot });
    const mayShow = deps.pathFilterOf('glob', args, context);
    const search = { path: isFromRoot ? '.' : path, selection, includeIgnored, mayShow };
    const finder = new FileFinder(search, context, deps);
    const page = new ResultPage(args.offset, args.limit);
    for await (const files of finder.files()) {
      for (const file of files) page.add(shownPath(file.path));
      if (page.hasMore) break;
    }
    const hint = pattern.includes('/')
      ? ''
      : ' To look in every folder, start the pattern with **/.';
    return ok(page.output(`No files match.${hint}`, finder.omissions));
  },
});
