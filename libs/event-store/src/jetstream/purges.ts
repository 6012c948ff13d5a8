import { JetStreamApiError, jetstreamManager } from '@nats-io/jetstream';
import type { NatsConnection } from '@nats-io/transport-node';
import type { Sql, Transaction } from '../database/database.ts';
import { jetStreamNameOf } from './cloud-event.ts';
import { isMissingStream } from './streams.ts';

const SERVICE_UNAVAILABLE = 503;

export interface Purge {
  stream_type: string;
  removed_tenant: string;
}

/** Takes a schema, or a table in it. */
const owedIn = (name: string): string => `${name.split('.')[0]}.owed_purges`;

/** A purge that came later would take the events of the name's next tenant too. */
export const noPurgeOwedSql = (table: string, streamTypes: string): string =>
  `NOT EXISTS (SELECT FROM ${owedIn(table)} WHERE stream_type = ANY(${streamTypes}))`;

export async function purge(
  connection: NatsConnection,
  { stream_type, removed_tenant }: Purge,
): Promise<void> {
  const { streams } = await jetstreamManager(connection, { checkAPI: false });
  const filter = `toolplane.events.${removed_tenant}.${stream_type}.*`;
  await streams.purge(jetStreamNameOf(stream_type), { filter }).catch((error: unknown) => {
    if (!isMissingStream(error)) throw error;
  });
}

/** While JetStream is down, it leaves the purge to the stream's relay. A refusal is thrown. */
export async function purgeOrOwe(
  connection: NatsConnection,
  sql: Sql,
  schema: string,
  wanted: Purge,
): Promise<void> {
  try {
    await purge(connection, wanted);
  } catch (error) {
    if (error instanceof JetStreamApiError && error.status !== SERVICE_UNAVAILABLE) throw error;
    await sql.query(`INSERT INTO ${owedIn(schema)} VALUES ($1, $2) ON CONFLICT DO NOTHING`, [
      wanted.stream_type,
      wanted.removed_tenant,
    ]);
  }
}

/** They are owed no more once the transaction commits. */
export const takeOwedPurges = (
  tx: Transaction,
  table: string,
  streamType: string,
): Promise<Purge[]> =>
  tx.query(`DELETE FROM ${owedIn(table)} WHERE stream_type = $1 RETURNING *`, [streamType]);
