import { type CallContext, Fault, type Media } from '#contracts';
import type { Cipher, Entry, Place, Sql, Transaction } from '#event-store';
import { deliveriesTopic } from '../coordination/changes.ts';
import { LeasedQueue, OPEN_PER_TENANT_MAX } from '../coordination/leased-queue.ts';
import { cutToBytes } from '../coordination/text.ts';
import { ownSession, runningIn } from '../runs/run-queries.ts';
import {
  type DeliveryChange,
  deliveryDecider,
  type DeliveryEvent,
  type DeliveryState,
} from './delivery.decider.ts';
import { DeliveryRow } from './delivery.entity.ts';

const TEXT_BYTES_MAX = 512 * 1024;

export interface DeliveryOrder {
  /** An order whose key the tenant has used before gives that delivery. */
  key: string;
  /** Whose workspace holds the media, and in which turn it is sent. */
  context: CallContext;
  channel: string;
  chatId: string;
  text: string;
  media?: Media[];
  /** Whether the text only describes the media, and so is not sent without it. */
  isCaption?: boolean;
}

export type Delivery = Entry<DeliveryState>;

/** The one way to change deliveries. */
export class DeliveryQueue extends LeasedQueue<DeliveryState, DeliveryChange, DeliveryEvent> {
  readonly table = 'supervisor.deliveries';
  protected readonly decider = deliveryDecider;
  protected readonly lockName = 'deliveries';
  protected readonly topicOf = deliveriesTopic;
  protected readonly missing = (): Fault =>
    new Fault('not_found', 'There is no such delivery. A delivery_id comes from deliveries.claim.');

  /** Leaves out files that this turn has sent to this chat. Gives nothing if nothing is left. */
  async enqueue(
    tx: Transaction,
    tenant: string,
    order: DeliveryOrder,
  ): Promise<Delivery | undefined> {
    const { context, channel, chatId } = order;
    if (channel.includes('\0')) throw new Fault('invalid_arguments', 'A channel has no NUL in it.');
    const slot = await this.slotFor(tx, tenant, order.key);
    if (slot.known) return slot.known;

    const cipher = await this.config.cipherOf(tenant);
    const turn = await turnOf(tx, tenant, cipher, order);
    const files = new Map(
      order.media?.map((file) => [cipher.digest('file', turn + file.path), file]),
    );
    for (const sent of await sentIn(tx, tenant, turn)) files.delete(sent);
    if (files.size === 0 && (order.isCaption || !order.text)) return undefined;
    if (slot.isFull) {
      const limit = `This tenant has ${OPEN_PER_TENANT_MAX} deliveries waiting.`;
      throw new Fault('overloaded', `${limit} Check that something is claiming them.`);
    }

    const metadata = {
      agent_id: context.agent_id,
      channel,
      person: cipher.person(context.user_id),
      position: slot.position,
      turn,
      files: [...files.keys()],
      at_ms: this.nowMs,
    };
    const { user_id } = context;
    const text = cutToBytes(order.text, TEXT_BYTES_MAX);
    const parcel = { user_id, chat_id: chatId, text, media: [...files.values()] };
    return this.add(tx, slot, { type: 'queue', order: metadata, parcel });
  }

  lapse(tx: Transaction, place: Place): Promise<Delivery> {
    return this.apply(tx, place, { type: 'lapse' });
  }

  protected override async follow(tx: Transaction, { tenant, state }: Delivery): Promise<void> {
    if (state === 'queued') this.changes.announce(tx, tenant);
  }
}

/** A call that names no turn, and whose session is in no run, is a turn of its own. */
async function turnOf(
  sql: Sql,
  tenant: string,
  cipher: Cipher,
  order: DeliveryOrder,
): Promise<string> {
  const { agent_id: agentId, user_id, turn_id, run_id } = order.context;
  const own = ownSession(cipher, tenant, order.context);
  const turn = turn_id || run_id || (await runningIn(sql, own));
  const parts = [agentId, user_id, own.session, turn ?? order.key, order.channel, order.chatId];
  return cipher.digest('turn', JSON.stringify(parts));
}

async function sentIn(sql: Sql, tenant: string, turn: string): Promise<string[]> {
  const where = { tenant, turn };
  const rows = await sql.repository(DeliveryRow).find({ select: { files: true }, where });
  return rows.flatMap(({ files }) => files);
}
