import { v7 } from 'uuid';

/** Record ids sort by time, so the journal is partitioned, paged and pruned by id alone. */
export const newRecordId = (): string => v7();

/** Sorts before every id made at or after the time, and after every id made before it. */
export function recordIdAt(timeMs: number): string {
  const hex = Math.max(Math.floor(timeMs), 0).toString(16).padStart(12, '0');
  return `${hex.slice(0, 8)}-${hex.slice(8)}`;
}

export const timeOfRecord = (recordId: string): number =>
  Number.parseInt(recordId.slice(0, 8) + recordId.slice(9, 13), 16);
