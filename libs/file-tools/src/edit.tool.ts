import { z } from 'zod';

import { type Charset, UTF_8 } from '#charset';
import { Fault, ok } from '#contracts';
import { REDACTED } from '#scrubber';
import { defineTool } from '#tool-kit';
import { missing } from '#workspace';

import { changeFile, fileContext, rewrite, REWRITE_BYTES_MAX } from './file-access.ts';
import type { FileContext, FileToolDeps } from './file-tools-deps.ts';
import { missedFile } from './missed-file.ts';
import { changedParts, markCount, markRefused, requireSecretsKept } from './secrets.ts';
import { editFile, transcode } from './text/edit-file.ts';
import type { Replacement } from './text/replace.ts';
import {
  charsetArgument,
  charsetOfFile,
  encodingArgument,
  notText,
  savedAs,
  wholeText,
} from './text/text-file.ts';
import { virtualFileAt } from './virtual-files.ts';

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
    old_string: wholeText.min(1).describe('The text to replace, exactly as the file has it.'),
    new_string: wholeText.describe('What to put in its place.'),
    replace_all: z.boolean().default(false).describe('Replace every occurrence.'),
    encoding: encodingArgument.describe("The file's, if it was guessed wrong."),
  }),
  async run({ path, encoding, ...replacement }, call, deps: FileToolDeps) {
    const context = fileContext(call, deps);
    const given = charsetArgument(encoding);
    const addsMark = markCount(replacement.new_string) > markCount(replacement.old_string);
    if (addsMark && (await deps.wasShownRedaction(context))) throw markRefused(path);
    let outcome = { count: 0, charset: UTF_8 };
    const change = async (bytes: Buffer, charset: Charset): Promise<Buffer> => {
      const edited = await editKeepingSecrets({ path, bytes, charset }, replacement, context, deps);
      outcome = { count: edited.count, charset };
      return edited.bytes;
    };

    const virtual = await virtualFileAt(path, context, deps);
    if (virtual) {
      await virtual.store.update(virtual.path, context, async (before) => {
        if (before === undefined) throw missing(path);
        return (await change(Buffer.from(before), UTF_8)).toString();
      });
    } else {
      await changeFile({ path, change: 'replace' }, context, deps, () =>
        rewrite(path, context, deps, async (bytes) => {
          if (!bytes) throw await missedFile(path, context, deps);
          const charset = await charsetOfFile(bytes, given);
          if (!charset) throw notText(path);
          return change(bytes, charset);
        }),
      );
    }
    const places = outcome.count === 1 ? '1 occurrence' : `${outcome.count} occurrences`;
    const { note, ...named } = savedAs(outcome.charset);
    return ok({
      forLlm: `Replaced ${places} in ${context.workspace.relative(path)}.${note}`,
      ...named,
    });
  },
});

async function editKeepingSecrets(
  file: { path: string; bytes: Buffer; charset: Charset },
  replacement: Replacement,
  { caller }: FileContext,
  deps: FileToolDeps,
): Promise<{ bytes: Buffer; count: number }> {
  let edited = await editFile(file, replacement, REWRITE_BYTES_MAX);
  // An accent can be saved as a character of its own, which a model neither sees nor writes.
  const old_string = replacement.old_string.normalize('NFD');
  if (!edited.ok && file.charset === UTF_8 && old_string !== replacement.old_string) {
    const respelled = await editFile(file, { ...replacement, old_string }, REWRITE_BYTES_MAX);
    if (respelled.ok && edited.error.message.includes('not found')) edited = respelled;
  }
  if (!edited.ok) {
    const hint = replacement.old_string.includes(REDACTED)
      ? ` ${REDACTED} stands for a secret that the file still holds: edit around it.`
      : '';
    throw new Fault(edited.error.code, edited.error.message + hint);
  }
  if (replacement.new_string.includes(REDACTED)) {
    const asUtf8 = (bytes: Buffer): Promise<Buffer> => transcode(bytes, file.charset, UTF_8);
    const texts = changedParts(await asUtf8(file.bytes), await asUtf8(edited.value.bytes));
    await requireSecretsKept(file.path, texts, await deps.scrubberOf(caller.tenant));
  }
  return edited.value;
}
