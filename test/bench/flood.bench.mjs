// One tenant's latency while another piles up calls that wait, up to its limit and beyond.
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { Worker } from 'node:worker_threads';
import { benchmark, EVERYTHING_ON, smallRead, startLocalPlane } from './local-plane.mjs';
import { ms, percentile, report, timeMs } from './measure.mjs';

const PHASE_MS = 12_000;
const PAUSE_MS = 10;
const FLOOD_PER_SECOND = 1_000;
/** Outlasts the flood's arrival and one more phase. */
const WAIT_MS = 2 * PHASE_MS + 2_000;

/** Sends by the clock, so that a stall counts once for every call that it holds up. */
async function p99Ms(call) {
  const times = [];
  for (const endMs = Date.now() + PHASE_MS; Date.now() < endMs; await sleep(PAUSE_MS)) {
    times.push(timeMs(call));
  }
  return percentile(await Promise.all(times), 0.99);
}

/** Its first message says that the flood begins, and its second how the calls ended. */
function startFlood({ nats_url: url, tenants: { noisy } }) {
  const login = { url, user: noisy.nats_user, password: noisy.nats_password };
  const flood = { floodMs: PHASE_MS, perSecond: FLOOD_PER_SECOND, waitMs: WAIT_MS };
  const workerData = { login, key: noisy.api_key, ...flood };
  return new Worker(new URL('flood.worker.mjs', import.meta.url), { workerData });
}

await benchmark(async () => {
  const tenants = { ...EVERYTHING_ON.tenants, noisy: EVERYTHING_ON.tenants.bench };
  const plane = await startLocalPlane({ ...EVERYTHING_ON, tenants });
  const read = await smallRead(plane.call);
  for (let count = 0; count < 2_000; count += 1) await read();

  const usual = await p99Ms(read);
  const noisy = startFlood(plane.connection);
  await once(noisy, 'message');
  const flooding = once(noisy, 'message');
  const arriving = await p99Ms(read);
  const waiting = await p99Ms(read);
  const [{ ok, overloaded }] = await flooding;

  const judge = (moment, flooded) =>
    report(`Another tenant's p99, while ${moment}`, {
      figure: ms(flooded),
      reference: `its usual ${ms(usual)}`,
      result: `${(flooded / usual).toFixed(2)} times`,
      target: '4 times',
      isMet: flooded <= 4 * usual,
    });
  judge(`${FLOOD_PER_SECOND} calls a second arrive, of which ${overloaded} are refused`, arriving);
  judge(`${ok} calls wait`, waiting);
});
