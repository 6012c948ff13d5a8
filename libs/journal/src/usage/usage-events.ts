import type { Bus } from '#bus';
import type { BudgetReached, UsageMetered } from '#contracts';
import { type Database, Outbox, Relay, type Sql } from '#event-store';
import type { ServiceSettings } from '#service';
import { addLines, ERASED_PERSON, linesOfReadings } from './lines.ts';
import { USAGE_LOCK } from './usage-days.ts';

/** Each is a stream of its own, whose id keeps it from being recorded twice. */
export interface UsageEvent<Data> {
  tenant: string;
  id: string;
  at: Date;
  person: string;
  data: Data;
}

const APPEND_SQL = `
  WITH appended AS (
    INSERT INTO gateway.usage_events (stream_id, tenant, type, at, data, person)
    VALUES ($1, $2, $3, $4, $5, $6) ON CONFLICT DO NOTHING RETURNING *),
  summed AS (${addLines(`(${linesOfReadings('appended')}) AS line`)})
  INSERT INTO gateway.usage_events_outbox (stream_ids, versions)
  SELECT ARRAY[stream_id], ARRAY[version] FROM appended RETURNING id`;

const ERASED_SINCE_SQL = `
  SELECT FROM gateway.erasures WHERE tenant = $1 AND person = $2 AND id > $3 LIMIT 1`;

const streamOf = (tenant: string, id: string): string => `usage/${tenant}/${id}`;

async function append(sql: Sql, type: string, event: UsageEvent<object>): Promise<boolean> {
  const { tenant, id, at, person, data } = event;
  const values = [streamOf(tenant, id), tenant, `usage.${type}`, at, JSON.stringify(data), person];
  return (await sql.query(APPEND_SQL, values)).length > 0;
}

/** Records and publishes what is known of usage besides the calls' outcomes. */
export class UsageEvents extends Relay {
  constructor(
    private readonly store: Database,
    bus: Bus,
    settings: ServiceSettings,
  ) {
    const table = { name: 'gateway.usage_events', streamTypes: ['usage'] };
    super(store, bus, new Outbox(table), settings.natsReplicas);
  }

  /**
   * Returns under which person it was recorded, or nothing for a repeat. Erasure ends a person's
   * processes, and what those report then, of work begun at `recordId`, must not bring them back.
   */
  metered(event: UsageEvent<UsageMetered>, recordId: string): Promise<string | undefined> {
    return this.store.transaction(async (tx) => {
      await tx.lock(USAGE_LOCK);
      const erasures = await tx.query(ERASED_SINCE_SQL, [event.tenant, event.person, recordId]);
      const person = erasures.length > 0 ? ERASED_PERSON : event.person;
      tx.afterCommit(() => this.wake());
      return (await append(tx, 'metered', { ...event, person })) ? person : undefined;
    });
  }

  async budgetReached(sql: Sql, event: UsageEvent<BudgetReached>): Promise<void> {
    await append(sql, 'budget_reached', event);
  }

  async has(tenant: string, id: string): Promise<boolean> {
    const sql = 'SELECT FROM gateway.usage_events WHERE stream_id = $1';
    return (await this.store.query(sql, [streamOf(tenant, id)])).length > 0;
  }
}

/** A rebuild needs those of the journal's days, and a budget those of its month. */
export async function pruneUsageEvents(sql: Sql): Promise<void> {
  await sql.query(`
    DELETE FROM gateway.usage_events WHERE at < least(now() - interval '32 days', (
      SELECT to_timestamp(gateway.minute_of(min(stream_id)) / 1440 * 86400.0)
      FROM gateway.call_events))`);
}
