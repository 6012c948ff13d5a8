import { posix } from 'node:path';
import { z } from 'zod';
import { pause } from '#concurrency';
import { kindOfStatus, ProviderFailure } from '../chain/provider-failure.ts';
import { jsonPayload, parseJson, type Payload, type ProviderHttp } from '../chain/provider-http.ts';
import { formWithFile } from '../files/file-payloads.ts';
import type { MediaFile } from '../files/media-file.ts';

export const MESSAGE_LENGTH_MAX = 4_096;
export const CAPTION_LENGTH_MAX = 1_024;
export const FILE_BYTES_MAX = 50 * 1000 * 1000;
const ATTEMPTS_MAX = 4;
const RETRY_AFTER_SECONDS_MAX = 30;
const GENERAL_TOPIC = 1;

const envelope = z.object({
  ok: z.boolean(),
  result: z.unknown().optional(),
  error_code: z.number().optional(),
  description: z.string().default(''),
  parameters: z
    .object({ retry_after: z.number().optional(), migrate_to_chat_id: z.number().optional() })
    .default({}),
});
const topic = z.object({
  message_thread_id: z.number(),
  name: z.string().optional(),
  icon_color: z.number().optional(),
});

export interface NewTopic {
  name: string;
  icon_color?: number;
  icon_custom_emoji_id?: string;
}

export interface Address {
  chat_id: string;
  message_thread_id?: number;
}

/** A forum topic is written `<chat>:topic:<thread>`. The General topic takes no thread id. */
function addressOf(chat: string): Address {
  const [, chat_id = chat, thread] = /^(.+):(?:topic|thread):(\d+)$/.exec(chat) ?? [];
  const isTopic = thread !== undefined && Number(thread) !== GENERAL_TOPIC;
  return isTopic ? { chat_id, message_thread_id: Number(thread) } : { chat_id };
}

/** The Bot API. The token is part of each URL, so no URL may reach an error or a log. */
export class TelegramClient {
  constructor(private readonly http: ProviderHttp) {}

  async getMe(): Promise<void> {
    await this.call('getMe', '', () => jsonPayload({}));
  }

  async createForumTopic(
    chat: string,
    fields: NewTopic,
  ): Promise<z.output<typeof topic> & Address> {
    const build = ({ chat_id }: Address): Payload => jsonPayload({ chat_id, ...fields });
    const created = topic.safeParse(await this.call('createForumTopic', chat, build));
    if (!created.success) throw new ProviderFailure('bad_reply', 'its reply names no topic');
    const topicChat = `${addressOf(chat).chat_id}:topic:${created.data.message_thread_id}`;
    return { ...created.data, chat_id: topicChat };
  }

  /** Without a parse mode, so that no text can be bad markup. */
  async sendMessage(chat: string, text: string): Promise<void> {
    await this.call('sendMessage', chat, (address) => jsonPayload({ ...address, text }));
  }

  async sendDocument(chat: string, file: MediaFile, caption: string): Promise<void> {
    const { mimeType } = file;
    const part = { field: 'document', filename: posix.basename(file.name), mimeType, file };
    await this.call('sendDocument', chat, ({ chat_id, message_thread_id }) => {
      const thread = message_thread_id && { message_thread_id: String(message_thread_id) };
      return formWithFile({ chat_id, ...thread, ...(caption && { caption }) }, part);
    });
  }

  /** Repeats only what Telegram says it has not done: a flood wait, or a chat that has moved. */
  private async call(
    method: string,
    chat: string,
    build: (address: Address) => Payload,
  ): Promise<unknown> {
    const address = addressOf(chat);
    const token = encodeURIComponent(this.http.account.key).replaceAll('%3A', ':');
    for (let attempts = 1; ; attempts += 1) {
      const { status, body } = await this.http.send(`/bot${token}/${method}`, build(address));
      const reply = envelope.safeParse(parseJson(body)).data;
      if (reply?.ok) return reply.result;
      const { retry_after: seconds, migrate_to_chat_id: movedTo } = reply?.parameters ?? {};
      const canWait = seconds !== undefined && seconds <= RETRY_AFTER_SECONDS_MAX;
      if (attempts === ATTEMPTS_MAX || !(canWait || movedTo !== undefined)) {
        const code = reply?.error_code ?? status;
        const message = `HTTP ${code} ${reply?.description ?? ''}`;
        // 403 is about one chat, such as a user who has blocked the bot.
        const kind = code === 403 ? 'rejected' : kindOfStatus(code);
        throw new ProviderFailure(kind, message, seconds && seconds * 1000);
      }
      if (movedTo !== undefined) address.chat_id = String(movedTo);
      await pause((seconds ?? 0) * 1000, this.http.signal);
    }
  }
}
