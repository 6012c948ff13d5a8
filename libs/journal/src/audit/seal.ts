import { hash } from 'node:crypto';
import { Fault } from '#contracts';
import type { Cipher, EventRow } from '#event-store';
import { timeOfRecord } from '../record-id.ts';

/** 132 bits. */
const HASH_LENGTH = 22;

/** A place in a tenant's chain. */
export interface Link {
  sequence: number;
  mac: string;
}

export interface Seal extends Link {
  first_ms: number;
  last_ms: number;
  entries: string;
}

export interface Checkpoint extends Link {
  pruned_before_ms: number;
}

export const GENESIS: Checkpoint = { sequence: 0, mac: '', pruned_before_ms: 0 };

export const eventKeyOf = (row: Pick<EventRow, 'stream_id' | 'version'>): string =>
  `${row.stream_id} ${row.version}`;

/** The payload counts through its salted digest, so that erasing it changes nothing here. */
export function entryOf(row: EventRow): string {
  const { tenant, type, at, traceparent, person, digest, data } = row;
  const text = [tenant, type, at, traceparent, person, digest, data].join('\n');
  return `${eventKeyOf(row)} ${hash('sha256', text, 'base64url').slice(0, HASH_LENGTH)}`;
}

export function sealOf(cipher: Cipher, previous: Link, rows: EventRow[]): Seal {
  const ids = rows.map((row) => row.stream_id);
  const body = {
    sequence: previous.sequence + 1,
    first_ms: timeOfRecord(ids.reduce((a, b) => (a < b ? a : b))),
    last_ms: timeOfRecord(ids.reduce((a, b) => (a > b ? a : b))),
    entries: rows.map(entryOf).join('\n'),
  };
  return { ...body, mac: macOf(cipher, previous, body) };
}

export const macOf = (cipher: Cipher, previous: Link, seal: Omit<Seal, 'mac'>): string =>
  cipher.digest(
    'audit seal',
    [previous.mac, seal.sequence, seal.first_ms, seal.last_ms, seal.entries].join('\n'),
  );

export const signCheckpoint = (cipher: Cipher, checkpoint: Checkpoint): string =>
  cipher.digest(
    'audit checkpoint',
    [checkpoint.sequence, checkpoint.mac, checkpoint.pruned_before_ms].join('\n'),
  );

export const formatHead = ({ sequence, mac }: Link): string =>
  sequence === 0 ? '' : `${sequence}:${mac}`;

export function parseHead(text: string): Link {
  const [, sequence, mac] = /^([1-9]\d{0,14}):([\w-]{43})$/.exec(text.trim()) ?? [];
  if (sequence && mac) return { sequence: Number(sequence), mac };
  throw new Fault('bad_request', 'head must be as "toolplane audit head" prints it.');
}
