import type { ConfigCache } from '#config-cache';
import { type ErasedRuns, type EraseRunsRequest, Fault } from '#contracts';
import type { EventStore } from '#event-store';
import { DeliveryRow } from '../deliveries/delivery.entity.ts';
import type { DeliveryQueue } from '../deliveries/delivery-queue.ts';
import { RunRow } from '../runs/run.entity.ts';
import type { RunQueue } from '../runs/run-queue.ts';
import type { SessionStore } from '../sessions/session-store.ts';

/** Ends what is under way for a user, and erases their text, in one transaction. */
export class UserEraser {
  constructor(
    private readonly runs: RunQueue,
    private readonly deliveries: DeliveryQueue,
    private readonly sessions: SessionStore,
    private readonly events: EventStore,
    private readonly config: ConfigCache,
  ) {}

  async erase({ tenant, user_id }: EraseRunsRequest): Promise<ErasedRuns> {
    if (!user_id) throw new Fault('bad_request', 'user_id is required.');
    const person = (await this.config.cipherOf(tenant)).person(user_id);
    const open = { tenant, person, is_open: true };
    return this.runs.transact(tenant, async (tx) => {
      for (const { id } of await tx.repository(RunRow).findBy(open)) {
        await this.runs.cancel(tx, tenant, id, 'erased');
      }
      await this.deliveries.lock(tx, tenant);
      for (const { id } of await tx.repository(DeliveryRow).findBy(open)) {
        await this.deliveries.apply(tx, { tenant, id }, { type: 'erase' });
      }
      const payloads = await this.events.erase(tx, tenant, user_id);
      return { payloads, ...(await this.sessions.erase(tx, tenant, user_id)) };
    });
  }
}
