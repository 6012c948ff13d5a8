import { z } from 'zod';

import { Fault, isFault, ok } from '#contracts';
import { type FilePatch, parsePatch, pathsOf, textOf } from '#patch';
import { defineTool, type ToolContext } from '#tool-kit';

import type { FileToolDeps } from './file-tools-deps.ts';
import { Patcher } from './patching/patcher.ts';
import { shownPath } from './search/result-page.ts';
import { markCount, markRefused } from './secrets.ts';
import { wholeText } from './text/text-file.ts';

const NOTES_MAX = 20;
const DONE = { add: 'Added', update: 'Updated', delete: 'Deleted', move: 'Moved', copy: 'Copied' };

export const applyPatchTool = defineTool({
  name: 'apply_patch',
  description:
    'Add, change, move and delete files with one patch: all of it is applied, or none. Give a ' +
    'unified diff, as git diff prints it, or this form:\n*** Begin Patch\n*** Update File: a.py\n' +
    '@@ def main():\n context\n-old\n+new\n*** Add File: b.txt\n+text\n*** Delete File: c.txt\n*** End Patch',
  capability: 'mutating',
  groups: ['fs'],
  paths: ['working_dir'],
  input: z.strictObject({
    patch: wholeText.min(1),
    working_dir: z
      .string()
      .optional()
      .describe("Where the patch's paths start. Left out: the workspace root."),
  }),
  async run(args, call, deps: FileToolDeps) {
    const patches = parsePatch(args.patch, args.working_dir);
    const { resolved, notes } = await apply(patches, args, call, deps).catch((error: unknown) => {
      const isSilent =
        isFault(error, 'tool_failed', 'too_large', 'denied') &&
        !error.message.startsWith('Nothing');
      throw isSilent ? new Fault(error.code, `Nothing was changed. ${error.message}`) : error;
    });
    const lines = resolved.map(
      (file) => `${DONE[file.action]} ${pathsOf(file).map(shownPath).join(' to ')}.`,
    );
    const more =
      notes.length > NOTES_MAX ? [`And ${notes.length - NOTES_MAX} more such notes.`] : [];
    const files = resolved.map(({ action, path, source }) => ({
      action,
      path,
      ...(source && { source }),
    }));
    return ok({
      forLlm: [...lines, ...notes.slice(0, NOTES_MAX), ...more].join('\n'),
      structured: { files },
    });
  },
});

async function apply(
  patches: FilePatch[],
  args: { patch: string },
  call: ToolContext,
  deps: FileToolDeps,
): Promise<{ resolved: FilePatch[]; notes: string[] }> {
  const marked = patches.find(
    (file) => markCount(textOf(file, '+')) > markCount(textOf(file, '-')),
  );
  if (marked && (await deps.wasShownRedaction(call))) throw markRefused(marked.path);
  const patcher = new Patcher(call, deps, await deps.scrubberOf(call.caller.tenant));
  const resolved: FilePatch[] = [];
  for (const patch of patches) {
    const real = await patcher.resolve(patch);
    const spelled = pathsOf(patch).map((path) => call.workspace.relative(path));
    const linked = pathsOf(real).find((path, index) => path !== spelled[index]);
    if (linked && !deps.mayPatch(real, args, call)) {
      throw new Fault(
        'denied',
        `A link leads to ${linked}, which policy guards. Name that file by its own path.`,
      );
    }
    resolved.push(real);
  }
  return { resolved, notes: (await patcher.apply(resolved)).notes };
}
