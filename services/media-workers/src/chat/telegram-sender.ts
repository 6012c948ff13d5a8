import { LRUCache } from 'lru-cache';
import { type AckDeliveryRequest, isFault, type LeasedDelivery, messageOf } from '#contracts';
import type { Workspace } from '#workspace';
import { ProviderFailure } from '../chain/provider-failure.ts';
import type { ProviderHttp } from '../chain/provider-http.ts';
import { openMediaFile } from '../files/media-file.ts';
import { splitText } from '../text-splitter.ts';
import {
  CAPTION_LENGTH_MAX,
  FILE_BYTES_MAX,
  MESSAGE_LENGTH_MAX,
  TelegramClient,
} from './telegram-client.ts';

const UNFINISHED_DELIVERIES_MAX = 1_000;

/** Empty for a delivery that was sent. */
export type SendOutcome = Partial<
  Pick<AckDeliveryRequest, 'error' | 'retry_after_ms' | 'permanent'>
>;

type Outgoing = Pick<LeasedDelivery, 'delivery_id' | 'chat_id' | 'text' | 'media'>;
type Part = { text: string; path?: string };

/** Text that fits becomes the first file's caption. Otherwise it goes ahead, as messages. */
function partsOf({ text, media }: Outgoing): Part[] {
  const isCaption = media.length > 0 && text.length <= CAPTION_LENGTH_MAX;
  const messages = isCaption ? [] : splitText(text, MESSAGE_LENGTH_MAX);
  return [
    ...messages.filter((message) => message.trim() !== '').map((message) => ({ text: message })),
    ...media.map(({ path }, index) => ({ path, text: isCaption && index === 0 ? text : '' })),
  ];
}

/** Sends a delivery as one or more messages, and carries on where a failed try stopped. */
export class TelegramSender {
  private readonly partsSent = new LRUCache<string, number>({ max: UNFINISHED_DELIVERIES_MAX });

  async send(http: ProviderHttp, workspace: Workspace, delivery: Outgoing): Promise<SendOutcome> {
    const client = new TelegramClient(http);
    const { delivery_id: id, chat_id: chat } = delivery;
    let sent = this.partsSent.get(id) ?? 0;
    try {
      for (const { text, path } of partsOf(delivery).slice(sent)) {
        if (path === undefined) {
          await client.sendMessage(chat, text);
        } else {
          const file = await openMediaFile(workspace, path, FILE_BYTES_MAX);
          await client.sendDocument(chat, file, text).finally(file.close);
        }
        this.partsSent.set(id, ++sent);
      }
      return {};
    } catch (error) {
      return outcomeOf(error, http.account.key);
    }
  }
}

function outcomeOf(error: unknown, token: string): SendOutcome {
  if (!(error instanceof ProviderFailure)) {
    return { error: messageOf(error), permanent: isFault(error, 'tool_failed', 'too_large') };
  }
  return {
    error: `Telegram: ${error.describe(token)}`,
    retry_after_ms: error.retryAfterMs,
    permanent: error.kind === 'rejected',
  };
}
