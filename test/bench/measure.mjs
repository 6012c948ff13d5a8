import { setTimeout as sleep } from 'node:timers/promises';

const ROUNDS = 3;
const ROUND_MS = 3_000;
/** Lets one contestant finish what it put off before the next is timed. */
const REST_MS = 1_500;
const CALLS_IN_TURN = 50;
const TURN_REST_MS = 120;

const mapValues = (object, change) =>
  Object.fromEntries(Object.entries(object).map(([name, value]) => [name, change(value)]));

export const percentile = (values, share) =>
  values.toSorted((a, b) => a - b)[Math.floor((values.length - 1) * share)];

export async function timeMs(work) {
  const startedMs = performance.now();
  await work();
  return performance.now() - startedMs;
}

async function perSecond(call, inFlight) {
  const endMs = performance.now() + ROUND_MS;
  let count = 0;
  const caller = async () => {
    for (; performance.now() < endMs; count += 1) await call();
  };
  const ms = await timeMs(() => Promise.all(Array.from({ length: inFlight }, caller)));
  return (count / ms) * 1000;
}

/** Each contestant's best round, after one to warm up. They take turns, to share any bad luck. */
export async function callsPerSecond(contestants, inFlight = 64) {
  const best = mapValues(contestants, () => 0);
  for (let round = 0; round <= ROUNDS; round += 1) {
    for (const [name, call] of Object.entries(contestants)) {
      const rate = await perSecond(call, inFlight);
      if (round > 0) best[name] = Math.max(best[name], rate);
      await sleep(REST_MS);
    }
  }
  return best;
}

/** Each contestant's median with one call in flight, taking turns, after as many to warm up. */
export async function medianMs(contestants, rounds) {
  const times = mapValues(contestants, () => []);
  for (let done = 0; done < 2 * rounds; done += CALLS_IN_TURN) {
    for (const [name, call] of Object.entries(contestants)) {
      for (let count = 0; count < CALLS_IN_TURN; count += 1) times[name].push(await timeMs(call));
      await sleep(TURN_REST_MS);
    }
  }
  return mapValues(times, (all) => percentile(all.slice(rounds), 0.5));
}

export const rate = (value) => `${Math.round(value).toLocaleString('en')}/s`;
export const ms = (value) => `${value.toFixed(2)} ms`;

export function report(work, { figure, reference, result, target, isMet }) {
  const against = reference ? `, against ${reference}` : '';
  console.log(`${work}\n  ${figure}${against}`);
  console.log(`  ${result ? `${result}; ` : ''}target ${target}: ${isMet ? 'met' : 'MISSED'}`);
}
