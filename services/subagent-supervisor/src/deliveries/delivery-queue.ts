import type { Clock } from '#concurrency';
import type { ConfigCache } from '#config-cache';
import { type CallContext, Fault, type Media, unwrap } from '#contracts';
import type { Cipher, EventStore, SerialTransactions, Sql, Transaction } from '#event-store';
import type { Changes } from '../coordination/changes.ts';
import { idOf, isId } from '../coordination/ids.ts';
import { cutToBytes } from '../coordination/text.ts';
import { runningIn } from '../runs/run-queries.ts';
import { sessionOf } from '../sessions/scope.ts';
import { type DeliveryChange, deliveryDecider, type DeliveryState } from './delivery.decider.ts';

const OPEN_DELIVERIES_PER_TENANT_MAX = 10_000;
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

export interface Delivery extends DeliveryState {
  tenant: string;
  id: string;
}

const lockOf = (tenant: string): string => `deliveries/${tenant}`;

export const noSuchDelivery = (): Fault =>
  new Fault('not_found', 'There is no such delivery. A delivery_id comes from deliveries.claim.');

/** The one way to change deliveries. */
export class DeliveryQueue {
  constructor(
    private readonly events: EventStore,
    private readonly serial: SerialTransactions,
    private readonly config: ConfigCache,
    private readonly changes: Changes,
    private readonly clock: Clock,
  ) {}

  transact<Value>(tenant: string, work: (tx: Transaction) => Promise<Value>): Promise<Value> {
    return this.serial.run(lockOf(tenant), work);
  }

  lock(tx: Transaction, tenant: string): Promise<void> {
    return tx.lock(lockOf(tenant));
  }

  async find(sql: Sql, tenant: string, id: string): Promise<Delivery | undefined> {
    if (!isId(id)) return undefined;
    const { state } = await this.events.load(sql, deliveryDecider, { tenant, id });
    return state && { ...state, tenant, id };
  }

  traceOf(sql: Sql, tenant: string, id: string): Promise<string | undefined> {
    return this.events.traceOf(sql, deliveryDecider.streamType, { tenant, id });
  }

  /** Leaves out files that this turn has sent to this chat. Gives nothing if nothing is left. */
  async enqueue(
    tx: Transaction,
    tenant: string,
    order: DeliveryOrder,
  ): Promise<Delivery | undefined> {
    const { context, channel, chatId } = order;
    if (channel.includes('\0')) throw new Fault('invalid_arguments', 'A channel has no NUL in it.');
    await this.lock(tx, tenant);
    const id = idOf('delivery', tenant, order.key);
    const known = await this.find(tx, tenant, id);
    if (known) return known;

    const cipher = await this.config.cipherOf(tenant);
    const turn = await turnOf(tx, tenant, cipher, order);
    const files = new Map(
      order.media?.map((file) => [cipher.digest('file', turn + file.path), file]),
    );
    for (const sent of await sentIn(tx, tenant, turn)) files.delete(sent);
    if (files.size === 0 && (order.isCaption || !order.text)) return undefined;

    const metadata = {
      agent_id: context.agent_id,
      channel,
      person: cipher.person(context.user_id),
      position: await nextPosition(tx, tenant),
      turn,
      files: [...files.keys()],
      at_ms: this.clock.now().getTime(),
    };
    const { user_id } = context;
    const text = cutToBytes(order.text, TEXT_BYTES_MAX);
    const parcel = { user_id, chat_id: chatId, text, media: [...files.values()] };
    return this.apply(tx, { tenant, id, parcel }, { type: 'queue', order: metadata, parcel });
  }

  async apply(
    tx: Transaction,
    { tenant, id, parcel }: Pick<Delivery, 'tenant' | 'id' | 'parcel'>,
    change: DeliveryChange,
  ): Promise<Delivery> {
    const stream = { tenant, id, userId: parcel?.user_id };
    const command = { ...change, nowMs: this.clock.now().getTime() };
    const { state } = unwrap(await this.events.execute(tx, deliveryDecider, stream, command));
    if (!state) throw noSuchDelivery();
    if (state.state === 'queued') this.changes.announce(tx, tenant);
    return { ...state, tenant, id };
  }

  async lapse(tx: Transaction, tenant: string, id: string): Promise<void> {
    await this.apply(tx, { tenant, id }, { type: 'lapse' });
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
  const session = sessionOf(cipher, order.context);
  const turn = turn_id || run_id || (await runningIn(sql, { tenant, agentId, session }));
  const parts = [agentId, user_id, session, turn ?? order.key, order.channel, order.chatId];
  return cipher.digest('turn', JSON.stringify(parts));
}

async function sentIn(sql: Sql, tenant: string, turn: string): Promise<string[]> {
  const rows = await sql.query<{ files: string[] }>(
    'SELECT files FROM supervisor.deliveries WHERE tenant = $1 AND turn = $2',
    [tenant, turn],
  );
  return rows.flatMap(({ files }) => files);
}

async function nextPosition(sql: Sql, tenant: string): Promise<number> {
  const [{ last, open } = { last: 0, open: 0 }] = await sql.query<{ last: number; open: number }>(
    `SELECT (SELECT coalesce(max(position), 0) FROM supervisor.deliveries WHERE tenant = $1) AS last,
            (SELECT count(*) FROM supervisor.deliveries WHERE tenant = $1 AND is_open) AS open`,
    [tenant],
  );
  if (open >= OPEN_DELIVERIES_PER_TENANT_MAX) {
    const limit = `This tenant has ${OPEN_DELIVERIES_PER_TENANT_MAX} deliveries waiting.`;
    throw new Fault('overloaded', `${limit} Check that something is claiming them.`);
  }
  return last + 1;
}
