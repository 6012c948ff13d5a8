import { isJsonObject, type JsonObject, parseMessage, stringifyJson, csvLine } from '#contracts';
import type { Database, EventRow } from '#event-store';
import { readPayload } from '../payload.ts';
import { AT_SQL, type Window, windowsOf } from '../window.ts';

export const EXPORT_FORMATS = ['jsonl', 'csv'] as const;
export type ExportFormat = (typeof EXPORT_FORMATS)[number];

const COLUMNS = [
  'at',
  'tenant',
  'record_id',
  'version',
  'type',
  'call_id',
  'agent_id',
  'user_id',
  'tool',
  'verdict',
  'outcome',
  'erased',
  'data',
  'payload',
] as const;

type Exported = Record<(typeof COLUMNS)[number], unknown>;
type Row = EventRow & { payload: string | null };

const EVENTS_SQL = `
  SELECT stream_id, version, tenant, type, ${AT_SQL} AS at, data, digest, payload
  FROM gateway.call_events WHERE tenant = $1 AND stream_id >= $2 AND stream_id < $3
  ORDER BY stream_id, version`;

/** Writes a tenant's journal as text: a line for each event, call by call, oldest first. */
export class Exporter {
  constructor(private readonly database: Database) {}

  async *chunks(tenant: string, range: Window, format: ExportFormat): AsyncGenerator<string> {
    if (format === 'csv') yield csvLine(COLUMNS);
    for await (const { from, to } of windowsOf(this.database, tenant, range)) {
      let chunk = '';
      let opening: Exported | undefined;
      for (const row of await this.database.query<Row>(EVENTS_SQL, [tenant, from, to])) {
        if (opening?.record_id !== row.stream_id) opening = undefined;
        const event = exported(row, opening);
        opening ??= event;
        chunk += lineOf(event, format);
      }
      yield chunk;
    }
  }
}

const lineOf = (event: Exported, format: ExportFormat): string =>
  format === 'csv' ? csvLine(COLUMNS.map((name) => event[name])) : `${stringifyJson(event)}\n`;

function exported(row: Row, opening: Exported | undefined): Exported {
  const data = objectIn(row.data, parseMessage);
  const {
    salt: _salt,
    sealed: _sealed,
    ...payload
  } = objectIn(row.payload ?? '{}', (text) => readPayload(text, row.type));
  const context = isJsonObject(payload.caller) ? payload.caller.context : undefined;
  return {
    at: row.at,
    tenant: row.tenant,
    record_id: row.stream_id,
    version: row.version,
    type: row.type,
    call_id: data.call_id ?? '',
    agent_id: opening?.agent_id ?? data.agent_id ?? '',
    user_id: opening?.user_id ?? (isJsonObject(context) ? context.user_id : ''),
    tool: opening?.tool ?? data.tool ?? '',
    verdict: data.verdict ?? '',
    outcome: data.outcome ?? '',
    erased: row.digest !== null && row.payload === null,
    data,
    payload: row.payload === null ? null : payload,
  };
}

/** A journal that was tampered with is the one that most needs exporting. */
function objectIn(text: string, read: (text: string) => unknown): JsonObject {
  try {
    const value = read(text);
    return isJsonObject(value) ? value : { unreadable: text };
  } catch {
    return { unreadable: text };
  }
}
