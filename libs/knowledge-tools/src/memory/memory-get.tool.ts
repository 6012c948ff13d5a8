import { z } from 'zod';

import { ok, refuse } from '#contracts';
import { cutPage } from '#file-tools';
import { defineTool, inParts } from '#tool-kit';

import type { Knowledge } from '../knowledge.ts';
import { readerOf } from '../search/search-tool.ts';
import { isMemoryPath } from './memory-store.ts';

export const memoryGetTool = defineTool({
  name: 'memory_get',
  description: 'Read a memory file, or the lines of it that memory_search named.',
  capability: 'read-only',
  groups: ['memory'],
  paths: ['path'],
  input: z.strictObject({
    path: z.string().min(1).describe('MEMORY.md, or a path under memory/.'),
    from: z.int().min(0).default(1).describe('The first line, counted from 1.'),
    lines: z.int().min(0).optional().describe('How many lines. Left out or 0: all.'),
    column: z.int().min(0).default(0).describe('Characters to skip in a very long first line.'),
  }),
  async run({ from, lines, column, ...args }, call, knowledge: Knowledge) {
    const path = call.workspace.relative(args.path);
    if (!isMemoryPath(path)) {
      const advice = 'Use memory_expand for an episode, and read_file for other files.';
      return refuse('tool_failed', `${path} is not a memory file. ${advice}`);
    }
    const text = await knowledge.memory.read(readerOf(call), path);
    if (text === undefined) {
      return refuse('tool_failed', `No memory file at ${path}. Try memory_search.`);
    }
    if (text === '') return ok({ forLlm: `[${path} is empty.]` });
    const range = { offset: Math.max(0, from - 1), column, limit: lines || undefined };
    const page = await cutPage([text], range);
    if (page.lineCount !== undefined) {
      return ok({ forLlm: `[Nothing there: ${path} ends after ${page.lineCount} lines.]` });
    }
    if (!page.isFull || !page.next) return ok(inParts(page));
    const { next } = page;
    const rest = `from=${next.offset + 1}${next.column > 0 ? ` and column=${next.column}` : ''}`;
    return ok({ ...inParts(page, `\n[The file goes on. Read on with ${rest}.]`), truncated: true });
  },
});
