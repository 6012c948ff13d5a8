import { z } from 'zod';
import { ok, refuse } from '#contracts';
import { defineTool } from '#tool-kit';
import { workingFileOf } from '../files/media.ts';
import { ATTACHMENTS_MAX, type Messaging } from './message.tool.ts';

const attachment = z.strictObject({
  path: z.string().min(1).describe('An existing file, relative to the workspace.'),
  caption: z.string().max(4_000).optional(),
});

export const sendFileTool = defineTool({
  name: 'send_file',
  description:
    'Send workspace files to the current chat as attachments. A file goes once in a turn, ' +
    'however often it is named, unless it has changed.',
  capability: 'mutating',
  groups: ['fs', 'messaging'],
  paths: ['path'],
  resumable: true,
  input: attachment.partial().extend({
    attachments: z.array(attachment).max(ATTACHMENTS_MAX).optional().describe('For several files.'),
  }),
  async run(
    { path, caption, attachments = [] },
    { caller, recordId },
    { deliveries, workspaces }: Messaging,
  ) {
    const { tenant, context } = caller;
    const named = path ? [{ path, caption }, ...attachments] : attachments;
    if (named.length === 0) return refuse('invalid_arguments', 'Give a path, or attachments.');
    const { channel, chat_id: chatId } = context;
    if (!channel && !chatId) {
      return refuse('tool_failed', 'This call comes from no chat, so there is nowhere to send to.');
    }
    const workspace = workspaces.of(tenant, context);
    const files = await Promise.all(
      named.map(async (file) => ({ ...file, media: await workspace.keep(file.path) })),
    );
    const distinct = files.filter(
      ({ media }, index) => files.findIndex((file) => file.media.path === media.path) === index,
    );
    const lines = await deliveries.transact(tenant, async (tx) => {
      const said: string[] = [];
      for (const [index, { media, caption: text = '' }] of distinct.entries()) {
        const order = {
          key: `${recordId}/${index}`,
          context,
          channel,
          chatId,
          text,
          media: [media],
        };
        const queued = await deliveries.enqueue(tx, tenant, { ...order, isCaption: true });
        const { path: name } = workingFileOf(media);
        said.push(
          queued
            ? `Sending ${name} to the chat.`
            : `${name} was already sent in this turn, and is not sent again.`,
        );
      }
      return said;
    });
    return ok({
      forLlm: lines.join('\n'),
      silent: true,
      media: distinct.map(({ media }) => workingFileOf(media)),
    });
  },
});
