import { randomInt, randomUUID } from 'node:crypto';
import { planeTime } from '#concurrency';
import { timeOfRecord } from '#tool-kit';

export { timeOfRecord };

const SEQUENCE_MAX = 0xfff;
/** The first digit of an id that is all random. `gateway.lane_of` reads the same. */
const LANE_PLACE = 20;

export const LANES = 16;

/** Every record of this process gets it, so that each replica has a lane of the relay to itself. */
let ownLane = randomInt(LANES);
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
  const random = randomUUID();
  const tail = random.slice(18, LANE_PLACE) + ownLane.toString(16) + random.slice(LANE_PLACE + 1);
  return `${latest.prefix}-7${sequence}${tail}`;
}

export const laneOf = (recordId: string): number => parseInt(recordId.charAt(LANE_PLACE), 16);

/** Call when another replica is found in a lane. If it is this one's too, new records go elsewhere. */
export function leaveLane(lane: number): void {
  if (lane === ownLane) ownLane = (lane + randomInt(1, LANES)) % LANES;
}

export const startOfRecord = (recordId: string): string =>
  new Date(timeOfRecord(recordId)).toISOString();

/** Sorts before every id made at or after the time, and after every id made before it. */
export function recordIdAt(timeMs: number): string {
  const hex = Math.max(Math.floor(timeMs), 0).toString(16).padStart(12, '0');
  return `${hex.slice(0, 8)}-${hex.slice(8)}`;
}
