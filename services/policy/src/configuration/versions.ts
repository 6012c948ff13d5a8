import { canonicalJson, Fault } from '#contracts';
import type { Vault } from '../secrets/vault.ts';

const VERSION_LENGTH = 16;

/** Keyed, since the value may hold secrets. */
export const versionOf = (vault: Vault, value: unknown): string =>
  vault.derive('version', canonicalJson(value)).slice(0, VERSION_LENGTH);

/** Judges a write's If-Match and If-None-Match. `current` is empty when nothing is there. */
export function requireVersion(
  name: string,
  current: string,
  { version, if_absent }: { version: string; if_absent: boolean },
): void {
  if (if_absent && current !== '') {
    throw new Fault('conflict', `${name} exists, and was left as it is.`);
  }
  if (['', '*', current].includes(version)) return;
  throw new Fault('conflict', `${name} changed since you read it. Read it again and retry.`);
}
