import type { Problem } from '#config';
import type { Proposal } from './check.ts';

// With the keys, a snapshot must fit one message.
const PLATFORM_BYTES_MAX = 64 * 1024;
const TENANT_BYTES_MAX = 600 * 1024;

export function* checkSize({ snapshot, isPlatform }: Proposal): Generator<Problem> {
  const bytesMax = isPlatform ? PLATFORM_BYTES_MAX : TENANT_BYTES_MAX;
  const bytes = Buffer.byteLength(JSON.stringify(snapshot.config));
  if (bytes <= bytesMax) return;
  yield {
    path: [],
    message: `takes ${bytes} bytes with its defaults, and the limit is ${bytesMax}`,
  };
}
