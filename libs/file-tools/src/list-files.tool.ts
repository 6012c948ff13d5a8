import { z } from 'zod';

import { ok, refuse } from '#contracts';
import { defineTool } from '#tool-kit';
import { type FolderEntry, type FolderPage, suggestionFor } from '#workspace';

import { fileContext, requireAccess } from './file-access.ts';
import type { FileContext, FileToolDeps } from './file-tools-deps.ts';
import { PAGE_CHARACTERS_MAX } from './text/page.ts';
import { virtualEntriesIn, virtualFileAt } from './virtual-files.ts';

const PAGE_ENTRIES_MAX = 1000;

export const listFilesTool = defineTool({
  name: 'list_files',
  description: 'List one folder of the workspace, in order of name. A large folder comes in pages.',
  capability: 'read-only',
  pure: true,
  groups: ['fs'],
  paths: ['path'],
  input: z.strictObject({
    path: z.string().default('.').describe('Relative to the workspace root.'),
    offset: z.int().min(0).default(0).describe('The first entry, counted from 0.'),
    limit: z.int().min(1).optional().describe(`How many entries, up to ${PAGE_ENTRIES_MAX}.`),
  }),
  async run({ path, offset, limit = PAGE_ENTRIES_MAX }, call, deps: FileToolDeps) {
    const context = fileContext(call, deps);
    const folder = context.workspace.relative(path);
    const range = { offset, limit: Math.min(limit, PAGE_ENTRIES_MAX) };
    const page = await listFolder(folder, range, context, deps);
    if (page === 'file') return refuse('tool_failed', `${path} is a file. Use read_file.`);
    if (!page) {
      const isOnDisk = !deps.virtualFiles?.claims(folder, context);
      const hint = isOnDisk ? await suggestionFor(folder, context.workspace) : '';
      return ok({ forLlm: `[There is no folder at ${folder}.${hint}]` });
    }
    if (page.total === 0) return ok({ forLlm: '[The folder is empty.]' });
    if (page.entries.length === 0) {
      return ok({ forLlm: `[Nothing there: the folder has ${page.total} entries.]` });
    }

    let length = 0;
    const lines = page.entries
      .map(lineOf)
      .filter((line) => (length += line.length + 1) <= PAGE_CHARACTERS_MAX);
    const next = offset + lines.length;
    if (next >= page.total) return ok({ forLlm: lines.join('\n') });
    const footer = `[The folder has ${page.total} entries. List on with offset=${next}.]`;
    return ok({
      forLlm: `${lines.join('\n')}\n\n${footer}`,
      structured: { next: { offset: next }, total: page.total },
      truncated: true,
    });
  },
});

async function listFolder(
  folder: string,
  range: { offset: number; limit: number },
  context: FileContext,
  deps: FileToolDeps,
): Promise<FolderPage | 'file' | undefined> {
  const { workspace, signal } = context;
  const virtual = await virtualFileAt(folder, context, deps);
  if (virtual) {
    const entries = await virtual.store.list(virtual.path, context);
    if (entries.length > 0) {
      const { offset, limit } = range;
      entries.sort((one, other) => (one.name < other.name ? -1 : 1));
      return { entries: entries.slice(offset, offset + limit), total: entries.length };
    }
    return (await virtual.store.read(virtual.path, context)) === undefined ? undefined : 'file';
  }
  requireAccess(context, 'read');
  const found = await workspace.stat(folder);
  if (found?.kind === 'file') return 'file';
  const overlay = await virtualEntriesIn(found?.path ?? folder, context, deps.virtualFiles);
  return workspace.list(folder, { ...range, overlay, signal });
}

function lineOf({ name, kind, size }: FolderEntry): string {
  // A name with a line break in it could pass for further entries.
  const shown = /[\0-\x1F]/.test(name) ? JSON.stringify(name) : name;
  if (kind === 'folder') return `[DIR]  ${shown}/`;
  if (kind === 'file') return `[FILE] ${shown} (${size} bytes)`;
  return kind === 'link' ? `[LINK] ${shown}` : `[SPECIAL] ${shown}`;
}
