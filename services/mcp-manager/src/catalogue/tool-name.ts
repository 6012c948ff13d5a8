import { createHash } from 'node:crypto';

const NAME_LENGTH_MAX = 64;
const TAG_LENGTH = 8;

export interface NameSource {
  server: string;
  prefix: string;
  tool: string;
}

/**
 * `<prefix>__<tool>` where that is legal and free. Otherwise it is cleaned, cut, and tagged with a
 * digest of its origin, so that it does not depend on which other tools the server has.
 */
export function bridgedName({ server, prefix, tool }: NameSource, taken: Set<string>): string {
  const plain = `${prefix}__${tool}`;
  const clean = plain.replace(/[^\w-]/g, '_');
  if (clean === plain && plain.length <= NAME_LENGTH_MAX && !taken.has(plain)) return plain;

  const stem = clean.slice(0, NAME_LENGTH_MAX - TAG_LENGTH - 1);
  // Each name that is taken can turn away one candidate at most, so this ends.
  for (let attempt = 0; ; attempt += 1) {
    const digest = createHash('sha256').update(JSON.stringify([server, tool, attempt]));
    const name = `${stem}_${digest.digest('hex').slice(0, TAG_LENGTH)}`;
    if (!taken.has(name)) return name;
  }
}
