import { parseArgs } from 'node:util';

export type Options = typeof FULL;

const FULL = { seed: 1, calls: 10_000, faults: 60, overlap: 2, rate: 30, reads: 8, replicas: 1 };
const SHORT = { seed: 1, calls: 600, faults: 16, overlap: 2, rate: 25, reads: 8, replicas: 1 };

/** `npm run chaos` hands over its flags. As an ordinary system test, the run is a short one. */
export function readOptions(flags = process.env.TOOLPLANE_CHAOS): Options & { isFull: boolean } {
  if (flags === undefined) return { ...SHORT, isFull: false };
  const options = Object.fromEntries(Object.keys(FULL).map((name) => [name, { type: 'string' }]));
  const { values } = parseArgs({ args: JSON.parse(flags), options: options as any });
  const given = Object.entries(values).map(([name, text]) => {
    if (/^[1-9]\d{0,8}$/.test(text as string)) return [name, Number(text)];
    throw new Error(`--${name} must be a whole number above 0, not "${text as string}".`);
  });
  return { ...FULL, ...Object.fromEntries(given), isFull: true };
}
