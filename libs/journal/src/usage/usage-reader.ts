import { moneyOf, showMoney } from '#config';
import type { Units, UsageItem } from '#contracts';
import type { Database } from '#event-store';
import { recordIdAt } from '../record-id.ts';
import {
  DAY_MS,
  ERASED_PERSON,
  LINES_OF_STRAGGLERS,
  linesOfCallsWhere,
  MEASURES_SQL,
  SUMS_SQL,
  userOfCall,
} from './lines.ts';

export const GB = 1024 ** 3;

/** Which of the three sums each reads, and what its key is there and in a line. */
const GROUPINGS = {
  tool: { dimension: 'tool', ofDay: 'key', ofLine: 'tool' },
  agent: { dimension: 'agent', ofDay: 'key', ofLine: 'agent_id' },
  user: { dimension: 'user', ofDay: 'key', ofLine: 'person' },
  day: { dimension: 'agent', ofDay: 'day', ofLine: 'day' },
};
export type Grouping = keyof typeof GROUPINGS;

export interface UsageQuery {
  tenant: string;
  grouping: Grouping;
  /** Both are included, and counted from 1970. */
  firstDay: number;
  lastDay: number;
  offset: number;
  limit: number;
}

type Row = Required<Units> & { key: string | number | null; calls: number; cost: string };

const AFTER_MARK = 'stream_id >= greatest($4, (SELECT up_to FROM gateway.usage_mark))';

/** The total comes first. One statement sees each call either in its day or after the mark. */
function reportSql(grouping: Grouping): string {
  const { dimension, ofDay, ofLine } = GROUPINGS[grouping];
  const order = grouping === 'day' ? 'key' : 'cost DESC, calls DESC, key';
  return `
    WITH item AS (
      SELECT key, ${SUMS_SQL} FROM (
        SELECT ${ofDay} AS key, ${MEASURES_SQL} FROM gateway.usage_days
        WHERE tenant = $1 AND dimension = '${dimension}' AND day BETWEEN $2 AND $3
        UNION ALL
        SELECT ${ofLine}, ${MEASURES_SQL} FROM (
          ${linesOfCallsWhere(`tenant = $1 AND ${AFTER_MARK} AND stream_id < $5`)}
          UNION ALL ${LINES_OF_STRAGGLERS} WHERE tenant = $1 AND day BETWEEN $2 AND $3) AS line
      ) AS part GROUP BY key)
    SELECT * FROM (
      SELECT NULL AS key, ${SUMS_SQL} FROM item
      UNION ALL (SELECT * FROM item ORDER BY ${order} OFFSET $6 LIMIT $7)
    ) AS page ORDER BY key IS NOT NULL, ${order}`;
}

const KNOWN_NAMES_SQL = `
  SELECT person, user_id FROM gateway.usage_people WHERE tenant = $1 AND person = ANY($2)`;

/** A name that the count has come by in the meantime is no longer after the mark. */
const NEW_NAMES_SQL = `
  SELECT person, ${userOfCall('seen.record_id')} AS user_id FROM (
    SELECT person, max(stream_id) AS record_id FROM (
      SELECT person, stream_id FROM gateway.call_events
      WHERE tenant = $1 AND stream_id >= (SELECT up_to FROM gateway.usage_mark)
      UNION ALL
      SELECT event.* FROM gateway.usage_stragglers, LATERAL (
        SELECT person, stream_id FROM gateway.call_events
        WHERE stream_id = record_id AND tenant = $1 LIMIT 1) AS event
    ) AS call WHERE person = ANY($2) GROUP BY person) AS seen
  UNION ALL ${KNOWN_NAMES_SQL}`;

export const dateOfDay = (day: number): string => new Date(day * DAY_MS).toISOString().slice(0, 10);

const itemOf = (key: string, row: Row): UsageItem => ({
  key,
  calls: row.calls,
  cost: showMoney(moneyOf(row.cost)),
  cpu_seconds: row.cpu_ms / 1000,
  wall_seconds: row.wall_ms / 1000,
  storage_gb_days: Number((row.storage_byte_days / GB).toFixed(6)),
  input_tokens: row.input_tokens,
  output_tokens: row.output_tokens,
  images: row.images,
  media_seconds: row.media_ms / 1000,
  characters: row.characters,
  searches: row.searches,
});

/** Reads usage up to the last call that has finished. */
export class UsageReader {
  constructor(private readonly database: Database) {}

  async read(query: UsageQuery): Promise<{ items: UsageItem[]; total: UsageItem }> {
    const { tenant, grouping, firstDay, lastDay, offset, limit } = query;
    const records = [firstDay, lastDay + 1].map((day) => recordIdAt(day * DAY_MS));
    const values = [tenant, firstDay, lastDay, ...records, offset, limit];
    const [total, ...rows] = await this.database.transaction(async (tx) => {
      // The planner cannot know how little lies after the mark, and would compile for seconds.
      await tx.query('SET LOCAL jit = off');
      return tx.query<Row>(reportSql(grouping), values);
    });
    const keys = rows.map(({ key }) => (grouping === 'day' ? dateOfDay(Number(key)) : String(key)));
    const names = grouping === 'user' ? await this.usersOf(tenant, keys) : keys;
    return {
      items: rows.map((row, index) => itemOf(names[index] ?? '', row)),
      total: itemOf('', total as Row),
    };
  }

  /** The user ids that these digests stand for, in the same order. */
  async usersOf(tenant: string, people: string[]): Promise<string[]> {
    const names = new Map([
      ['', ''],
      [ERASED_PERSON, ERASED_PERSON],
    ]);
    for (const sql of [KNOWN_NAMES_SQL, NEW_NAMES_SQL]) {
      const unknown = people.filter((person) => !names.has(person));
      if (unknown.length === 0) break;
      type Name = { person: string; user_id: string | null };
      for (const { person, user_id } of await this.database.query<Name>(sql, [tenant, unknown])) {
        if (user_id !== null) names.set(person, JSON.parse(user_id) as string);
      }
    }
    return people.map((person) => names.get(person) ?? ERASED_PERSON);
  }

  /** Every user whose calls have been counted. */
  async users(tenant: string): Promise<string[]> {
    const sql = 'SELECT user_id FROM gateway.usage_people WHERE tenant = $1';
    const rows = await this.database.query<{ user_id: string }>(sql, [tenant]);
    return rows.map(({ user_id }) => JSON.parse(user_id) as string);
  }
}
