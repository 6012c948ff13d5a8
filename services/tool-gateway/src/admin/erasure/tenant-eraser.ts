import type { Bus } from '#bus';
import { pause } from '#concurrency';
import type { Removal } from '#contracts';
import { type Database, purgeTenantEvents } from '#event-store';
import type { RemovalHook } from '#service';
import { eraseTenantFiles } from '#workspace';
import type { CallOutcomes } from '../../calls/call-outcomes.ts';
import type { Dispatcher } from '../../calls/dispatcher.ts';

const RELAY_CHECK_MS = 100;

/** What removing a tenant takes in the gateway, beyond deleting the rows that name it. */
export class TenantEraser implements RemovalHook {
  constructor(
    private readonly database: Database,
    private readonly bus: Bus,
    private readonly outcomes: CallOutcomes,
    private readonly dispatcher: Dispatcher,
  ) {}

  async *prepare({ tenant, naming_key }: Removal): AsyncGenerator<void> {
    const open = 'SELECT FROM gateway.open_calls WHERE tenant = $1 LIMIT 1';
    while ((await this.database.query(open, [tenant])).length > 0) {
      await this.outcomes.cancelAll({ tenant }, 'the removal of the tenant');
      yield;
    }
    yield* this.relayed();
    await purgeTenantEvents(this.bus.connection, 'call', tenant);
    await this.database.query(
      `WITH stragglers AS (
         DELETE FROM gateway.tally_stragglers WHERE EXISTS (
           SELECT FROM gateway.call_events WHERE stream_id = record_id AND tenant = $1))
       DELETE FROM gateway.rate_windows WHERE substring(scope FROM '^[^/:]*') = $1`,
      [tenant],
    );
    await eraseTenantFiles(this.dispatcher.workspaceRoot, naming_key, tenant);
    yield;
  }

  /** An event that is still in the outbox would be sealed and published after the rest has gone. */
  private async *relayed(): AsyncGenerator<void> {
    const [newest] = await this.database.query<{ id: number | null }>(
      'SELECT max(id) AS id FROM gateway.call_events_outbox',
    );
    const waiting = 'SELECT FROM gateway.call_events_outbox WHERE id <= $1 LIMIT 1';
    while ((await this.database.query(waiting, [newest?.id])).length > 0) {
      await pause(RELAY_CHECK_MS);
      yield;
    }
  }
}
