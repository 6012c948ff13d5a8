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
import type { Database } from '#event-store';
import { cut } from '#tool-kit';
import { ALL_DELIVERIES_TOPIC, type Changes } from '../coordination/changes.ts';
import { claimedAgents, enabledAmong } from '../coordination/key-scope.ts';
import { type Claimant, leaseMsOf } from '../coordination/leased-queue.ts';
import type { Delivery, DeliveryQueue } from './delivery-queue.ts';

const ERROR_CHARACTERS_MAX = 2_000;

/** The channels that have a built-in adapter, and the secret that switches each on. */
const ADAPTER_TOKENS = new Map([['telegram', 'channels.telegram.token']]);

interface Wanted {
  agentIds: string[];
  /** Empty: all but the excluded. */
  channels: string[];
  excluded: string[];
  person?: string;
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
  ) {}

  async claim(scope: KeyScope, request: ClaimDeliveryRequest): Promise<DeliveryOffer> {
    const { tenant } = scope;
    const { channels, wait_ms: waitMs } = request;
    if (channels.some((channel) => channel.includes('\0'))) {
      throw new Fault('bad_request', 'A channel has no NUL in it.');
    }
    const leaseMs = leaseMsOf(request.lease_ms);
    const asked = claimedAgents(await this.config.snapshot(tenant), scope, request.agent_ids);
    const claimant = this.claimant(tenant, leaseMs, (snapshot) => ({
      agentIds: enabledAmong(snapshot, asked),
      channels,
      excluded: adapterChannels(snapshot),
      person: scope.person,
    }));
    const taken = await this.deliveries.takeOrWait(tenant, waitMs, claimant);
    return { delivery: await this.leased(taken, leaseMs) };
  }

  async claimForAdapter({ channel, wait_ms, lease_ms }: AdapterClaim): Promise<AdapterOffer> {
    const leaseMs = leaseMsOf(lease_ms);
    const offer = await this.changes.until(ALL_DELIVERIES_TOPIC, { waitMs: wait_ms }, async () => {
      for (const tenant of await this.tenantsWaitingOn(channel)) {
        const snapshot = await this.config.snapshot(tenant);
        if (!adapterChannels(snapshot).includes(channel)) continue;
        const wanted = { agentIds: enabledAmong(snapshot, []), channels: [channel], excluded: [] };
        const claimant = this.claimant(tenant, leaseMs, () => wanted);
        const delivery = await this.leased(await this.deliveries.take(tenant, claimant), leaseMs);
        if (delivery) return { tenant, delivery };
      }
      return undefined;
    });
    return offer ?? { tenant: '' };
  }

  async ack(scope: KeyScope, request: AckDeliveryRequest): Promise<AckedDelivery> {
    const { delivery_id: id, lease, retry_after_ms: retryAfterMs, permanent } = request;
    const { held, attempt } = await this.deliveries.heldUnder(scope, id, lease);
    const error = cut(request.error, ERROR_CHARACTERS_MAX);
    const { state } = await this.deliveries.applyAlone(held, {
      type: 'ack',
      attempt,
      error,
      retryAfterMs,
      permanent,
    });
    return { state };
  }

  async giveBack(scope: KeyScope, { delivery_id: id, lease }: AckDeliveryRequest): Promise<void> {
    const { held, attempt } = await this.deliveries.heldUnder(scope, id, lease);
    await this.deliveries.applyAlone(held, { type: 'give_back', attempt });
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

  private claimant(
    tenant: string,
    leaseMs: number,
    wantedUnder: (snapshot: Snapshot) => Wanted,
  ): Claimant<Delivery> {
    return {
      next: async (sql) => {
        const { agentIds, channels, excluded, person } = wantedUnder(
          await this.config.snapshot(tenant),
        );
        const [row] = await sql.query<{ id: string }>(
          `SELECT id FROM supervisor.deliveries
           WHERE tenant = $1 AND is_open AND state = 'queued' AND ready_at_ms <= $2
             AND agent_id = ANY($3) AND ($4::text[] = '{}' OR channel = ANY($4))
             AND channel <> ALL($5) AND person = coalesce($6, person)
           ORDER BY position LIMIT 1`,
          [tenant, this.deliveries.nowMs, agentIds, channels, excluded, person],
        );
        return row?.id;
      },
      claim: (tx, place) => this.deliveries.apply(tx, place, { type: 'claim', leaseMs }),
    };
  }

  private async leased(
    delivery: Delivery | undefined,
    leaseMs: number,
  ): Promise<LeasedDelivery | undefined> {
    if (!delivery?.parcel) return undefined;
    const { id, attempt, order, parcel } = delivery;
    const lease = await this.deliveries.leaseFor(delivery);
    const traceparent = await this.deliveries.traceOf(delivery);
    const terms = { delivery_id: id, lease, lease_ms: leaseMs, attempt, traceparent };
    return { ...terms, channel: order.channel, ...parcel, agent_id: order.agent_id };
  }
}
