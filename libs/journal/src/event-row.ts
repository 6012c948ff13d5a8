import { hash, randomUUID } from 'node:crypto';
import { planeTime } from '#concurrency';
import { parseMessage, stringifyJson } from '#contracts';
import type { Column, EventRow } from '#event-store';
import type { CallEvent } from './call.decider.ts';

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

let formatted = { timeMs: 0, text: '' };

/** Formatting a date is slow, and the events of one commit mostly share a millisecond. */
function isoOf(timeMs: number): string {
  if (timeMs !== formatted.timeMs) formatted = { timeMs, text: new Date(timeMs).toISOString() };
  return formatted.text;
}

/**
 * The columns that every write starts with: stream, tenant, type, time, data, trace, person, digest
 * and payload. JSON escapes NUL and lone surrogates, so no text can make Postgres refuse a batch.
 */
export function toColumns(
  stream: CallStream,
  { type, data, payload }: CallEvent,
  timeMs = planeTime.nowMs(),
): (string | null)[] {
  // The salt is erased with the payload, after which the digest cannot confirm a guess.
  const text = payload ? `{"salt":"${randomUUID()}",${stringifyJson(payload).slice(1)}` : null;
  return [
    stream.recordId,
    stream.tenant,
    `call.${type}`,
    isoOf(timeMs),
    JSON.stringify(data),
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
  const payload: unknown = row.payload ? parseMessage(row.payload) : undefined;
  return { type, data: JSON.parse(row.data), payload } as CallEvent;
}
