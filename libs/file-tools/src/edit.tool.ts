import { z } from 'zod';

import { type Charset, UTF_8 } from '#charset';
import { Fault, isFault, ok } from '#contracts';
import { REDACTED, type Scrubber } from '#scrubber';
import { defineTool } from '#tool-kit';
import { missing } from '#workspace';

import { changeFile, fileContext, rewrite, REWRITE_BYTES_MAX } from './file-access.ts';
import type { FileToolDeps } from './file-tools-deps.ts';
import { missedFile } from './missed-file.ts';
import { markCount, markRefused, requireSecretsKeptIn, SECRET_HINT } from './secrets.ts';
import { editFile, type TextFile } from './text/edit-file.ts';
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

const EDITS_MAX = 100;

const replacementSchema = z.strictObject({
  old_string: wholeText.min(1).describe('The text to replace, exactly as the file has it.'),
  new_string: wholeText.describe('What to put in its place.'),
  replace_all: z.boolean().default(false).describe('Replace every occurrence.'),
});

export const editTool = defineTool({
  name: 'edit',
  description:
    'Replace exact text in a file. The text must occur once, unless replace_all is set. The file ' +
    'keeps its encoding and line ends. Give old_string and new_string, or several such as edits.',
  capability: 'mutating',
  groups: ['fs'],
  aliases: ['Edit', 'edit_file'],
  paths: ['path'],
  input: z.strictObject({
    path: z.string().min(1).describe('Relative to the workspace root.'),
    ...replacementSchema.partial({ old_string: true, new_string: true }).shape,
    edits: z
      .array(replacementSchema)
      .max(EDITS_MAX)
      .optional()
      .describe('Made in order, each on the result of the last: all of them, or none.'),
    encoding: encodingArgument.describe("The file's, if it was guessed wrong."),
  }),
  async run({ path, encoding, edits = [], ...single }, call, deps: FileToolDeps) {
    const context = fileContext(call, deps);
    const given = charsetArgument(encoding);
    const replacements = replacementsOf(single, edits);
    const addsMark = replacements.some(
      (one) => markCount(one.new_string) > markCount(one.old_string),
    );
    if (addsMark && (await deps.wasShownRedaction(context))) throw markRefused(path);
    let outcome = { count: 0, charset: UTF_8 };
    const change = async (bytes: Buffer, charset: Charset): Promise<Buffer> => {
      const scrubber = await deps.scrubberOf(context.caller.tenant);
      outcome = { count: 0, charset };
      for (const [index, replacement] of replacements.entries()) {
        context.signal.throwIfAborted();
        const edited = await editKeepingSecrets(
          { path, bytes, charset },
          replacement,
          scrubber,
        ).catch((error: unknown) => {
          if (edits.length === 0 || !isFault(error)) throw error;
          throw new Fault(error.code, `edits[${index}] failed, so none was made: ${error.message}`);
        });
        outcome.count += edited.count;
        bytes = edited.bytes;
      }
      return bytes;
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

function replacementsOf(single: Partial<Replacement>, edits: Replacement[]): Replacement[] {
  const { old_string, new_string, replace_all = false } = single;
  if (edits.length > 0) {
    if (old_string === undefined && !new_string && !replace_all) return edits;
    throw new Fault(
      'invalid_arguments',
      'edit: with edits, give old_string, new_string and replace_all inside each of them.',
    );
  }
  if (old_string !== undefined && new_string !== undefined)
    return [{ old_string, new_string, replace_all }];
  const lacking = old_string === undefined ? 'old_string' : 'new_string';
  throw new Fault('invalid_arguments', `edit: ${lacking} is required, unless edits is given.`);
}

async function editKeepingSecrets(
  file: TextFile,
  replacement: Replacement,
  scrubber: Scrubber,
): Promise<{ bytes: Buffer; count: number }> {
  const edited = await editFile(file, replacement, REWRITE_BYTES_MAX).catch((error: unknown) => {
    if (!isFault(error)) throw error;
    const hint = replacement.old_string.includes(REDACTED) ? SECRET_HINT : '';
    const failure = new Fault(error.code, error.message + hint);
    // An accent can be saved as a character of its own, which a model neither sees nor writes.
    const old_string = replacement.old_string.normalize('NFD');
    const mayBeRespelled = file.charset === UTF_8 && old_string !== replacement.old_string;
    if (!mayBeRespelled || !error.message.includes('not found')) throw failure;
    return editFile(file, { ...replacement, old_string }, REWRITE_BYTES_MAX).catch(() =>
      Promise.reject(failure),
    );
  });
  if (replacement.new_string.includes(REDACTED))
    await requireSecretsKeptIn(file, edited.bytes, scrubber);
  return edited;
}
