import { z } from 'zod';

import { ok } from '#contracts';
import { REDACTED, type Scrubber } from '#scrubber';
import { defineTool } from '#tool-kit';

import { fileContext, rewrite, underLock, virtualFileAt, withFile } from './file-access.ts';
import type { FileContext, FileToolDeps } from './file-tools.deps.ts';
import { requireSecretsKept } from './secrets.ts';
import { decodeFile, detectEncoding, SAMPLE_BYTES } from './text/encoding.ts';
import { encodeFor, textMimeType } from './text/text-file.ts';

const ATOMIC_APPEND_BYTES_MAX = 4 * 1024 * 1024;

export const writeFileTool = defineTool({
  name: 'write_file',
  description:
    'Create or replace a text file in the workspace, or add to its end. Folders are made as ' +
    'needed. To change a part of a file, use edit.',
  capability: 'mutating',
  groups: ['fs'],
  aliases: ['Write'],
  paths: ['path'],
  input: z.strictObject({
    path: z.string().min(1).describe('Relative to the workspace root.'),
    content: z.string(),
    append: z.boolean().default(false).describe('Add to the end instead of replacing.'),
    deliver: z.boolean().default(false).describe('Also hand the file to the user.'),
  }),
  async run({ path, content, append, deliver }, call, deps: FileToolDeps) {
    const context = fileContext(call, deps);
    const scrubber = await deps.scrubberOf(context.caller.tenant);
    const virtual = await virtualFileAt(path, context, deps);
    let note = '';
    if (virtual) {
      await virtual.store.update(virtual.path, context, (before = '') => {
        if (append) return before + content;
        requireSecretsKept(path, { before, after: content }, scrubber);
        if (!content.includes(before.trim())) note = replacedNote(before);
        return content;
      });
    } else {
      await underLock(path, context, deps, () =>
        append ? appendText(path, content, context) : replaceFile(path, content, context, scrubber),
      );
    }
    const done = `${append ? 'Appended' : 'Wrote'} ${Buffer.byteLength(content)} bytes`;
    const relative = context.workspace.relative(path);
    const forLlm = `${done} to ${relative}.${note}`;
    if (virtual && deliver) {
      return ok({ forLlm: `${forLlm} Memory and context files cannot be delivered.` });
    }
    // What a run lists under media is handed to the run that started it.
    const isInRun = Boolean(call.caller.context.run_id || call.caller.subagent);
    if (virtual || !(deliver || isInRun)) return ok({ forLlm });
    const size = (await context.workspace.stat(path))?.size ?? 0;
    return ok({
      forLlm,
      deliver,
      media: [{ path: relative, mime_type: textMimeType(relative), size }],
    });
  },
});

const replacedNote = (before: string): string =>
  ` This replaced ${Buffer.byteLength(before)} bytes of earlier text; set append to keep it next time.`;

async function replaceFile(
  path: string,
  content: string,
  context: FileContext,
  scrubber: Scrubber,
): Promise<void> {
  if (!content.includes(REDACTED)) {
    await context.workspace.write(path, content, { signal: context.signal, fenced: true });
    return;
  }
  await rewrite(path, context, (bytes) => {
    const before = bytes ? (decodeFile(bytes)?.text ?? bytes.toString()) : '';
    requireSecretsKept(path, { before, after: content }, scrubber);
    return Buffer.from(content);
  });
}

async function appendText(path: string, content: string, context: FileContext): Promise<void> {
  const sampleOfLarge = await withFile(path, context, (file) =>
    file && file.size > ATOMIC_APPEND_BYTES_MAX ? file.read(0, SAMPLE_BYTES) : undefined,
  );
  if (sampleOfLarge) {
    const charset = detectEncoding(sampleOfLarge)?.charset ?? 'utf-8';
    await context.workspace.appendInPlace(path, encodeFor(path, content, charset));
    return;
  }
  await rewrite(path, context, (bytes = Buffer.alloc(0)) => {
    const charset = decodeFile(bytes)?.charset ?? 'utf-8';
    return Buffer.concat([bytes, encodeFor(path, content, charset)]);
  });
}
