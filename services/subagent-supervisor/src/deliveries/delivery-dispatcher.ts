import type { Clock } from '#concurrency';
import { own, type Snapshot } from '#config';
import type { ConfigCache } from '#config-cache';
import {
  type AckDeliveryRequest,
  type AckedDelivery,
  type AdapterClaim,
  type AdapterOffer,
  type ClaimDeliveryRequest,
  type DeliveryOffer,
  Fault,
  type KeyScope,
  type LeasedDelivery,
} from '#contracts';
import type { Database, Sql } from '#event-store';
import { ALL_DELIVERIES_TOPIC, type Changes, deliveriesTopic } from '../coordination/changes.ts';
import { claimedAgents, covers, enabledAmong } from '../coordination/key-scope.ts';
import { attemptOf, leaseMsOf, leaseOf } from '../coordination/lease.ts';
import { cut } from '../coordination/text.ts';
import { type Delivery, type DeliveryQueue, noSuchDelivery } from './delivery-queue.ts';

const ERROR_CHARACTERS_MAX = 2_000;

/** The channels that have a built-in adapter, and the secret that switches each on. */
const ADAPTER_TOKENS = new Map([['telegram', 'channels.telegram.token']]);

interface Wanted {
  agentIds: string[];
  /** Empty: all but the excluded. */
  channels: string[];
  excluded: string[];
}

const adapterChannels = ({ config }: Snapshot): string[] =>
  [...ADAPTER_TOKENS]
    .filter(([, secret]) => own(config.secrets, secret) !== undefined)
    .map(([channel]) => channel);

/** Hands deliveries to whoever sends them to a chat, under a lease. */
export class DeliveryDispatcher {
  constructor(
    private readonly deliveries: DeliveryQueue,
    private readonly database: Database,
    private readonly config: ConfigCache,
    private readonly changes: Changes,
    private readonly clock: Clock,
  ) {}

  async claim(scope: KeyScope, request: ClaimDeliveryRequest): Promise<DeliveryOffer> {
    const { tenant } = scope;
    const { channels, wait_ms: waitMs } = request;
    if (channels.some((channel) => channel.includes('\0'))) {
      throw new Fault('bad_request', 'A channel has no NUL in it.');
    }
    const leaseMs = leaseMsOf(request.lease_ms);
    const asked = claimedAgents(await this.config.snapshot(tenant), scope, request.agent_ids);
    const wanted = async (): Promise<Wanted> => {
      const snapshot = await this.config.snapshot(tenant);
      const agentIds = enabledAmong(snapshot, asked);
      return { agentIds, channels, excluded: adapterChannels(snapshot) };
    };
    const delivery = await this.changes.takeOrWait(deliveriesTopic(tenant), waitMs, {
      take: async () => this.take(tenant, await wanted(), leaseMs),
      peek: async () => this.nextReady(this.database, tenant, await wanted()),
    });
    return { delivery };
  }

  async claimForAdapter({ channel, wait_ms, lease_ms }: AdapterClaim): Promise<AdapterOffer> {
    const leaseMs = leaseMsOf(lease_ms);
    const offer = await this.changes.until(ALL_DELIVERIES_TOPIC, { waitMs: wait_ms }, async () => {
      for (const tenant of await this.tenantsWaitingOn(channel)) {
        const snapshot = await this.config.snapshot(tenant);
        if (!adapterChannels(snapshot).includes(channel)) continue;
        const wanted = { agentIds: enabledAmong(snapshot, []), channels: [channel], excluded: [] };
        const delivery = await this.take(tenant, wanted, leaseMs);
        if (delivery) return { tenant, delivery };
      }
      return undefined;
    });
    return offer ?? { tenant: '' };
  }

  async ack(scope: KeyScope, request: AckDeliveryRequest): Promise<AckedDelivery> {
    const { retry_after_ms: retryAfterMs, permanent } = request;
    const { held, attempt } = await this.leaseIn(scope, request);
    const error = cut(request.error, ERROR_CHARACTERS_MAX);
    const { state } = await this.database.transaction((tx) =>
      this.deliveries.apply(tx, held, { type: 'ack', attempt, error, retryAfterMs, permanent }),
    );
    return { state };
  }

  async giveBack(scope: KeyScope, request: AckDeliveryRequest): Promise<void> {
    const { held, attempt } = await this.leaseIn(scope, request);
    await this.database.transaction((tx) =>
      this.deliveries.apply(tx, held, { type: 'give_back', attempt }),
    );
  }

  private async leaseIn(
    scope: KeyScope,
    { delivery_id: id, lease }: AckDeliveryRequest,
  ): Promise<{ held: Delivery; attempt: number }> {
    if (!id) throw new Fault('bad_request', 'delivery_id is required.');
    const held = await this.deliveries.find(this.database, scope.tenant, id);
    if (!held || !covers(scope, held.order.agent_id)) throw noSuchDelivery();
    return { held, attempt: attemptOf(await this.config.cipherOf(scope.tenant), id, lease) };
  }

  /** In random order, so that one tenant's backlog does not keep the others waiting. */
  private async tenantsWaitingOn(channel: string): Promise<string[]> {
    const rows = await this.database.query<{ tenant: string }>(
      `SELECT tenant FROM supervisor.deliveries
       WHERE is_open AND state = 'queued' AND channel = $1 AND tenant = ANY($2)
       GROUP BY tenant ORDER BY random()`,
      [channel, await this.config.tenants()],
    );
    return rows.map(({ tenant }) => tenant);
  }

  private async take(
    tenant: string,
    wanted: Wanted,
    leaseMs: number,
  ): Promise<LeasedDelivery | undefined> {
    if (!(await this.nextReady(this.database, tenant, wanted))) return undefined;
    const delivery = await this.deliveries.transact(tenant, async (tx) => {
      const id = await this.nextReady(tx, tenant, wanted);
      return id ? this.deliveries.apply(tx, { tenant, id }, { type: 'claim', leaseMs }) : undefined;
    });
    if (!delivery?.parcel) return undefined;
    const { id, attempt, order, parcel } = delivery;
    const lease = leaseOf(await this.config.cipherOf(tenant), id, attempt);
    const { agent_id, channel } = order;
    const traceparent = await this.deliveries.traceOf(this.database, tenant, id);
    const terms = { delivery_id: id, lease, lease_ms: leaseMs, attempt, traceparent };
    return { ...terms, channel, ...parcel, agent_id };
  }

  private async nextReady(sql: Sql, tenant: string, wanted: Wanted): Promise<string | undefined> {
    const [row] = await sql.query<{ id: string }>(
      `SELECT id FROM supervisor.deliveries
       WHERE tenant = $1 AND is_open AND state = 'queued' AND ready_at_ms <= $2
         AND agent_id = ANY($3) AND ($4::text[] = '{}' OR channel = ANY($4)) AND channel <> ALL($5)
       ORDER BY position LIMIT 1`,
      [tenant, this.clock.now().getTime(), wanted.agentIds, wanted.channels, wanted.excluded],
    );
    return row?.id;
  }
}
