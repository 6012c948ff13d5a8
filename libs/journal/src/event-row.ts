import { hash } from 'node:crypto';
import { planeTime } from '#concurrency';
import type { Column, EventRow } from '#event-store';
import type { CallEvent } from './call.decider.ts';
import { readPayload, writePayload } from './payload.ts';

/** What all the events of one call have in common. */
export interface CallStream {
  recordId: string;
  tenant: string;
  person: string;
  traceparent: string;
  /** Only a bounded part of its arguments and its result is recorded. */
  keepsExcerpts?: boolean;
}

const PAYLOAD_COLUMN = 8;

const MINUTE_MS = 60_000;
const MINUTES_FORMATTED_MAX = 64;

const formattedMinutes = new Map<number, string>();

/** As `toISOString`, which is slow, for a time that is near the others that it is given. */
export function isoOf(timeMs: number): string {
  const minute = Math.floor(timeMs / MINUTE_MS);
  let prefix = formattedMinutes.get(minute);
  if (prefix === undefined) {
    if (formattedMinutes.size === MINUTES_FORMATTED_MAX) formattedMinutes.clear();
    prefix = new Date(minute * MINUTE_MS).toISOString().slice(0, -'00.000Z'.length);
    formattedMinutes.set(minute, prefix);
  }
  const digits = String(100_000 + Math.floor(timeMs - minute * MINUTE_MS));
  return `${prefix}${digits.slice(1, 3)}.${digits.slice(3)}Z`;
}

/**
 * The columns that every write starts with: stream, tenant, type, time, data, trace, person, digest
 * and payload. JSON escapes NUL and lone surrogates, so no text can make Postgres refuse a batch.
 */
export function toColumns(
  stream: CallStream,
  event: CallEvent,
  timeMs = planeTime.nowMs(),
): (string | null)[] {
  const text = writePayload(event);
  return [
    stream.recordId,
    stream.tenant,
    `call.${event.type}`,
    isoOf(timeMs),
    JSON.stringify(event.data),
    stream.traceparent || null,
    stream.person || null,
    text && hash('sha256', text, 'base64url'),
    text,
  ];
}

/** The event in those columns, as the relay would read it back. */
export function toEventRow(columns: Column, version: number): EventRow {
  const [stream_id, tenant, type, at, data, traceparent, person, digest] = columns;
  return { stream_id, version, tenant, type, at, data, traceparent, person, digest } as EventRow;
}

export const payloadSizeOf = (columns: Column): number => columns[PAYLOAD_COLUMN]?.length ?? 0;

export function fromRow(row: { type: string; data: string; payload: string | null }): CallEvent {
  const type = row.type.slice('call.'.length);
  const payload: unknown = row.payload ? readPayload(row.payload, row.type) : undefined;
  return { type, data: JSON.parse(row.data), payload } as CallEvent;
}
