import { z } from 'zod';

import { Fault, ok, unwrap } from '#contracts';
import { REDACTED } from '#scrubber';
import { defineTool } from '#tool-kit';

import {
  fileContext,
  noSuchFile,
  rewrite,
  REWRITE_BYTES_MAX,
  underLock,
  virtualFileAt,
} from './file-access.ts';
import type { FileToolDeps } from './file-tools.deps.ts';
import { requireSecretsKept } from './secrets.ts';
import { replaceText } from './text/replace.ts';
import { parseTextFile } from './text/text-file.ts';

export const editTool = defineTool({
  name: 'edit',
  description:
    'Replace exact text in a file. The text must occur once, unless replace_all is set. The file ' +
    'keeps its encoding and line ends.',
  capability: 'mutating',
  groups: ['fs'],
  aliases: ['Edit', 'edit_file'],
  paths: ['path'],
  input: z.strictObject({
    path: z.string().min(1).describe('Relative to the workspace root.'),
    old_string: z.string().min(1).describe('The text to replace, exactly as the file has it.'),
    new_string: z.string().describe('What to put in its place.'),
    replace_all: z.boolean().default(false).describe('Replace every occurrence.'),
  }),
  async run({ path, ...replacement }, call, deps: FileToolDeps) {
    const context = fileContext(call, deps);
    const scrubber = await deps.scrubberOf(context.caller.tenant);
    let count = 0;
    const change = (before: string | undefined): string => {
      if (before === undefined) throw noSuchFile(path);
      const replaced = replaceText(before, replacement, REWRITE_BYTES_MAX);
      if (!replaced.ok && replacement.old_string.includes(REDACTED)) {
        const hint = `${REDACTED} stands for a secret that the file still holds: edit around it.`;
        throw new Fault(replaced.error.code, `${replaced.error.message} ${hint}`);
      }
      const after = unwrap(replaced);
      if (after.text.includes(REDACTED)) {
        requireSecretsKept(path, { before, after: after.text }, scrubber);
      }
      count = after.count;
      return after.text;
    };
    const changeBytes = (bytes: Buffer | undefined): Buffer => {
      if (!bytes) throw noSuchFile(path);
      const file = parseTextFile(path, bytes);
      return file.toBytes(change(file.text));
    };

    const virtual = await virtualFileAt(path, context, deps);
    if (virtual) await virtual.store.update(virtual.path, context, change);
    else await underLock(path, context, deps, () => rewrite(path, context, changeBytes));
    const places = count === 1 ? '1 occurrence' : `${count} occurrences`;
    return ok({ forLlm: `Replaced ${places} in ${context.workspace.relative(path)}.` });
  },
});
