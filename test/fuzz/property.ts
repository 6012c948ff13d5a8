import { it } from '@jest/globals';
import fc from 'fast-check';

const SEED = Number(process.env.TOOLPLANE_FUZZ_SEED ?? 1);
const DURATION_MS = Number(process.env.TOOLPLANE_FUZZ_SECONDS ?? 0) * 1000;
/** For the last round, and for shrinking what it finds. */
const OVERRUN_MS_MAX = 300_000;

/**
 * A test of one round of `runs` cases, the same every time. Under `npm run fuzz` it goes on with
 * the next seeds until its time is up.
 */
export function property<Value>(
  name: string,
  runs: number,
  cases: fc.Arbitrary<Value> | (() => fc.Arbitrary<Value>),
  check: (value: Value) => unknown,
) {
  async function rounds() {
    const arbitrary = typeof cases === 'function' ? cases() : cases;
    const holds = fc.asyncProperty(arbitrary, async (value) => {
      await check(value);
    });
    const end = Date.now() + DURATION_MS;
    let seed = SEED;
    do {
      const outcome = await fc.check(holds, { seed, numRuns: runs });
      if (outcome.failed) throw failure(name, seed, outcome);
      seed += 1;
    } while (Date.now() < end);
    if (DURATION_MS > 0) process.stderr.write(`${(seed - SEED) * runs} cases: ${name}\n`);
  }
  // oxlint-disable-next-line jest/valid-title, jest/expect-expect -- both come from the caller
  it(name, rounds, DURATION_MS + OVERRUN_MS_MAX);
}

function failure(name: string, seed: number, outcome: fc.RunDetails<unknown[]>) {
  const cause = outcome.errorInstance as Error;
  return new Error(
    [
      `Input: ${fc.stringify(outcome.counterexample![0]).slice(0, 2_000)}`,
      `Replay: npm run fuzz -- --seed ${seed} --seconds 0 --only "${name}"`,
      (cause.name === 'Error' ? cause.message : cause.stack)?.slice(0, 2_000),
    ].join('\n'),
  );
}
