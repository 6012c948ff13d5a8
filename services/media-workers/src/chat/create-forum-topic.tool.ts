import { z } from 'zod';
import { ok, refuse } from '#contracts';
import { defineTool } from '#tool-kit';
import type { ChainRunner } from '../chain/chain-runner.ts';
import { withProvider } from '../chain/single-provider.ts';
import { chatIdField } from './chat-id-field.ts';
import { TelegramClient } from './telegram-client.ts';

const ICON_COLOURS = [7322096, 16766590, 13338331, 9367192, 16749490, 16478047];

export const createForumTopicTool = defineTool({
  name: 'create_forum_topic',
  description: 'Create a topic in a Telegram forum group.',
  capability: 'mutating',
  groups: ['messaging'],
  channels: ['telegram'],
  timeoutMs: 120_000,
  input: z.strictObject({
    chat_id: chatIdField,
    name: z.string().min(1).max(128),
    icon_color: z.literal(ICON_COLOURS).optional(),
    icon_custom_emoji_id: z.string().max(64).optional(),
  }),
  async run({ chat_id, ...fields }, { caller, snapshot, signal }, uses: { runner: ChainRunner }) {
    const chat = String(chat_id ?? caller.context.chat_id);
    if (chat === '') return refuse('invalid_arguments', 'There is no current chat. Give chat_id.');
    const tenancy = await uses.runner.tenancy(snapshot);
    const job = { name: 'create_forum_topic', provider: 'telegram', tenancy, signal };
    const topic = await withProvider(uses.runner, job, (http) =>
      new TelegramClient(http).createForumTopic(chat, fields),
    );
    if (!topic.ok) return topic;
    const { message_thread_id: thread, chat_id: topicChat } = topic.value;
    return ok({
      forLlm: `Created the topic "${fields.name}" (message_thread_id ${thread}). Its chat id is ${topicChat}.`,
      structured: topic.value,
    });
  },
});
