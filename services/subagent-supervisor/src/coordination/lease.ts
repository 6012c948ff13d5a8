import { timingSafeEqual } from 'node:crypto';
import { Fault } from '#contracts';
import type { Cipher } from '#event-store';

const LEASE_MS = 30_000;
const LEASE_MS_MIN = 1_000;
const LEASE_MS_MAX = 600_000;

export function leaseMsOf(asked: number | undefined): number {
  if (!asked) return LEASE_MS;
  if (asked >= LEASE_MS_MIN && asked <= LEASE_MS_MAX) return asked;
  throw new Fault('bad_request', `lease_ms must be from ${LEASE_MS_MIN} to ${LEASE_MS_MAX}.`);
}

/** A lease names one attempt and is signed, so it is stored nowhere and appears in no event. */
export const leaseOf = (cipher: Cipher, id: string, attempt: number): string =>
  `${attempt}.${cipher.digest('lease', `${id}/${attempt}`).slice(0, 22)}`;

/** The attempt that a lease was given for, or -1 for one that was never given. */
export function attemptOf(cipher: Cipher, id: string, lease: string): number {
  if (!lease) throw new Fault('bad_request', 'lease is required: send the one from the claim.');
  const attempt = Number.parseInt(lease, 10);
  const [given, genuine] = [Buffer.from(lease), Buffer.from(leaseOf(cipher, id, attempt))];
  return given.length === genuine.length && timingSafeEqual(given, genuine) ? attempt : -1;
}
