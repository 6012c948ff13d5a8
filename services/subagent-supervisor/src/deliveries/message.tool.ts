import { z } from 'zod';
import { type CallContext, refuse, RUN_SESSION_PREFIX } from '#contracts';
import { defineTool } from '#tool-kit';
import { jsonOutput } from '../coordination/json-output.ts';
import { splitMedia } from '../files/media-marks.ts';
import type { Workspaces } from '../files/workspaces.ts';
import type { DeliveryQueue } from './delivery-queue.ts';

export interface Messaging {
  deliveries: DeliveryQueue;
  workspaces: Workspaces;
}

export const ATTACHMENTS_MAX = 20;
const MESSAGE_CHARACTERS_MAX = 64_000;

const isAnotherChat = (context: CallContext, channel: string, chatId: string): boolean =>
  context.chat_id !== '' && (chatId !== context.chat_id || channel !== context.channel);

export const messageTool = defineTool({
  name: 'message',
  description:
    'Send a message to a chat. MEDIA:<path> in the text attaches a workspace file. ' +
    'Your final answer reaches the current chat by itself, so do not send that here.',
  capability: 'mutating',
  groups: ['messaging'],
  resumable: true,
  input: z.strictObject({
    action: z.enum(['send']).default('send'),
    message: z.string().min(1).max(MESSAGE_CHARACTERS_MAX),
    channel: z.string().max(255).optional().describe('Default: the current channel.'),
    target: z
      .union([z.string().max(255), z.int()])
      .optional()
      .describe('A chat id. Default: the current chat.'),
    forward: z.boolean().default(false).describe('Needed to write to another chat than this one.'),
    forward_reason: z
      .string()
      .max(1_000)
      .optional()
      .describe('What the user asked you to forward.'),
  }),
  async run(args, { caller, recordId }, { deliveries, workspaces }: Messaging) {
    const { tenant, context } = caller;
    const channel = args.channel || context.channel;
    const chatId = String(args.target ?? '') || context.chat_id;
    if (!channel || !chatId) {
      return refuse('tool_failed', 'This call comes from no chat. Give a channel and a target.');
    }
    // A run in the background has nobody in a conversation to be confused with the recipient.
    const inConversation = !context.session_key.startsWith(RUN_SESSION_PREFIX);
    const explained = args.forward && args.forward_reason?.trim();
    if (inConversation && isAnotherChat(context, channel, chatId) && !explained) {
      const advice = 'If the user asked for that, set forward and give a forward_reason.';
      return refuse('tool_failed', `That is another chat than the current one. ${advice}`);
    }
    const workspace = workspaces.of(tenant, context);
    const { text, paths: found, missing } = await splitMedia(args.message, workspace.isFile);
    const paths = [...missing, ...found];
    if (paths.length > ATTACHMENTS_MAX) {
      return refuse('tool_failed', `A message has at most ${ATTACHMENTS_MAX} files. Send several.`);
    }
    const media = await Promise.all(paths.map((path) => workspace.keep(path)));
    const order = { key: recordId, context, channel, chatId, text, media };
    const delivery = await deliveries.transact(tenant, (tx) =>
      deliveries.enqueue(tx, tenant, order),
    );
    const status = delivery ? 'queued' : 'already_sent';
    return jsonOutput({ status, channel, target: chatId, delivery_id: delivery?.id });
  },
});
