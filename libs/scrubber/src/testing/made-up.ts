import { createHash } from 'node:crypto';

const LETTERS = 'ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz';
let drawCount = 0;

/** The same bytes on every run, and different ones on every call. */
export function bytes(length: number): Buffer {
  return createHash('shake256', { outputLength: length }).update(String(drawCount++)).digest();
}

function from(alphabet: string, length: number): string {
  return [...bytes(length)].map((byte) => alphabet[byte % alphabet.length]).join('');
}

export const alphanumeric = (length: number) => from(`${LETTERS}0123456789`, length);
export const urlSafe = (length: number) => from(`${LETTERS}0123456789_-`, length);
export const base32 = (length: number) => from(`${LETTERS.slice(0, 26)}234567`, length);
export const digits = (length: number) => from('123456789', length);
export const hex = (length: number) => from('0123456789abcdef', length);
export const base64 = (byteCount: number) => bytes(byteCount).toString('base64');

export function wrapped(text: string, width: number): string[] {
  return text.match(new RegExp(`.{1,${width}}`, 'g')) ?? [];
}

export function armoured(label: string, lines: string[]): string {
  return [`-----BEGIN ${label}-----`, ...lines, `-----END ${label}-----`].join('\n');
}
