import { randomUUID } from 'node:crypto';
import { planeTime } from '#concurrency';
import { timeOfRecord } from '#tool-kit';

export { timeOfRecord };

const SEQUENCE_MAX = 0xfff;

let latest = { timeMs: 0, prefix: '', sequence: 0 };

/**
 * A version 7 UUID. These sort by time, so the journal is partitioned, paged and pruned by id alone.
 * `randomUUID` draws on a pool, where the uuid package asks the system for every id.
 */
export function newRecordId(): string {
  const timeMs = planeTime.nowMs();
  if (timeMs !== latest.timeMs) latest = { timeMs, prefix: recordIdAt(timeMs), sequence: 0 };
  const sequence = Math.min(latest.sequence++, SEQUENCE_MAX)
    .toString(16)
    .padStart(3, '0');
  return `${latest.prefix}-7${sequence}${randomUUID().slice(18)}`;
}

export const startOfRecord = (recordId: string): string =>
  new Date(timeOfRecord(recordId)).toISOString();

/** Sorts before every id made at or after the time, and after every id made before it. */
export function recordIdAt(timeMs: number): string {
  const hex = Math.max(Math.floor(timeMs), 0).toString(16).padStart(12, '0');
  return `${hex.slice(0, 8)}-${hex.slice(8)}`;
}
