import { z } from 'zod';

import { type Charset, detectCharset, encode, isWide, UTF_8 } from '#charset';
import { Fault, messageOf, ok } from '#contracts';
import { REDACTED } from '#scrubber';
import { defineTool } from '#tool-kit';
import { Checklist, CHECKLIST_FILE, keepCopy, type Workspace } from '#workspace';

import { changeFile, fileContext, rewrite, withFile } from './file-access.ts';
import type { FileContext, FileToolDeps } from './file-tools-deps.ts';
import { markCount, markRefused, requireSecretsKept } from './secrets.ts';
import { transcode } from './text/edit-file.ts';
import {
  charsetArgument,
  encodeFor,
  encodingArgument,
  FileText,
  savedAs,
  textMimeType,
  wholeText,
} from './text/text-file.ts';
import { type VirtualFile, virtualFileAt } from './virtual-files.ts';

const ON_DISK_NOTE = ' It is a file on the disk here, and no part of your memory or context.';

type Sent = { path: string; size: number } | { problem: string };

interface Writing {
  path: string;
  content: string;
  given?: Charset;
  /** Refuses the text if it may not take the place of what was there. */
  admit(before: string): Promise<void>;
}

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
    content: wholeText,
    append: z.boolean().default(false).describe('Add to the end instead of replacing.'),
    deliver: z.boolean().default(false).describe('Also hand the file to the user.'),
    encoding: encodingArgument.describe("Left out: UTF-8, or the file's own for an append."),
  }),
  async run({ path, content, append, deliver, encoding }, call, deps: FileToolDeps) {
    const context = fileContext(call, deps);
    const isMarked = content.includes(REDACTED);
    // Asked before any lock is taken, since a lock holds a database connection.
    const wasShown = isMarked && (await deps.wasShownRedaction(context));
    const scrubber = await deps.scrubberOf(context.caller.tenant);
    const admit = async (before: string): Promise<void> => {
      if (!isMarked) return;
      await requireSecretsKept(path, { before, after: content }, scrubber);
      if (wasShown && markCount(content) > markCount(before)) throw markRefused(path);
    };
    const writing = { path, content, given: charsetArgument(encoding), admit };
    if (append) await admit('');

    const relative = context.workspace.relative(path);
    const virtual = await virtualFileAt(path, context, deps);
    const { channel, chat_id } = call.caller.context;
    let sent: Sent | undefined;
    const save = async (): Promise<Charset> => {
      const charset = await (append ? appendText : replaceFile)(writing, context, deps);
      // While the lock is held, since the next writer may have another chat.
      if (deliver && (channel || chat_id)) sent = await copyForChat(call.workspace, path);
      return charset;
    };
    const { note, ...named }: ReturnType<typeof savedAs> = virtual
      ? { note: await store(virtual, writing, append, context) }
      : savedAs(
          await changeFile({ path, change: append ? 'append' : 'replace' }, context, deps, save),
        );
    if (relative === CHECKLIST_FILE && !append)
      await new Checklist(call.workspace).approve(content);
    const isShadow = !virtual && deps.virtualFiles?.claims(relative, context);
    const done = `${append ? 'Appended' : 'Wrote'} ${encode(content, named.structured?.encoding ?? UTF_8).length} bytes`;
    const forLlm = `${done} to ${relative}.${note}${isShadow ? ON_DISK_NOTE : ''}`;
    if (virtual && deliver) {
      return ok({ forLlm: `${forLlm} Memory and context files cannot be delivered.` });
    }
    if (sent && 'problem' in sent) {
      return ok({ forLlm: `${forLlm} It was not sent to the chat: ${sent.problem}`, ...named });
    }
    // What a run lists under media is handed to the run that started it.
    const isInRun = Boolean(call.caller.context.run_id || call.caller.subagent);
    if (virtual || !(deliver || isInRun)) return ok({ forLlm, ...named });
    const size = (await context.workspace.stat(path))?.size ?? 0;
    return ok({
      forLlm,
      ...named,
      deliver,
      media: [{ path: relative, mime_type: textMimeType(relative), size, ...sent }],
    });
  },
});

/** The file has been written by now, so a failure here does not fail the call. */
const copyForChat = (workspace: Workspace, path: string): Promise<Sent> =>
  keepCopy(workspace, path).catch((error: unknown) => ({ problem: messageOf(error) }));

/** Gives what the model should know besides. */
async function store(
  virtual: VirtualFile,
  writing: Writing,
  append: boolean,
  context: FileContext,
): Promise<string> {
  const { content } = writing;
  const [folder] = virtual.path.split('/');
  let note = /\.(md|markdown)$/i.test(virtual.path)
    ? ''
    : ` It is kept with your memory, where commands do not see it. For a real file, run mkdir ${folder} first.`;
  await virtual.store.update(virtual.path, context, async (before = '') => {
    if (append) return before + content;
    await writing.admit(before);
    if (!content.includes(before.trim())) {
      note += ` This replaced ${Buffer.byteLength(before)} bytes of earlier text; set append to keep it next time.`;
    }
    return content;
  });
  return note;
}

/** Other programs, and people, would not know a new UTF-16 file without its byte order mark. */
const newFileOf = ({ path, content }: Writing, charset: Charset): Buffer =>
  encodeFor(path, isWide(charset) ? `\uFEFF${content}` : content, charset);

async function replaceFile(
  writing: Writing,
  context: FileContext,
  deps: FileToolDeps,
): Promise<Charset> {
  const { path, content, given: charset = UTF_8 } = writing;
  const { workspace, signal } = context;
  const bytes = newFileOf(writing, charset);
  if (content.includes(REDACTED)) {
    await rewrite(path, context, deps, async (old = Buffer.of()) => {
      const oldCharset = (await detectCharset(old)) ?? UTF_8;
      await writing.admit((await transcode(old, oldCharset, UTF_8)).toString());
      return bytes;
    });
  } else {
    const fence = (): Promise<void> => deps.writers.requireNone(workspace, path, 'replace');
    await workspace.write(path, bytes, { signal, fence });
  }
  return charset;
}

async function appendText(
  writing: Writing,
  context: FileContext,
  deps: FileToolDeps,
): Promise<Charset> {
  const { path, content, given } = writing;
  const { workspace, signal } = context;
  const found = await withFile(path, context, async (file) => {
    if (!file) return undefined;
    const text = await FileText.of(file, given);
    if (/[^\0-\x7F]/.test(content)) await text?.settle(signal);
    return text?.charset ?? UTF_8;
  });
  if (found) {
    await deps.writers.requireNone(workspace, path, 'append');
    await workspace.appendInPlace(path, encodeFor(path, content, found));
    return found;
  }
  await rewrite(path, context, deps, (made) => {
    if (made) throw new Fault('conflict', `${path} was made meanwhile.`);
    return newFileOf(writing, given ?? UTF_8);
  });
  return given ?? UTF_8;
}
