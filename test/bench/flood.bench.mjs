// One tenant's latency while another piles up calls that wait, up to its limit and beyond.
import { setTimeout as sleep } from 'node:timers/promises';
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

/** Returns how many calls ended in each way. */
async function flood(call) {
  const calls = [];
  const ends = { ok: 0, overloaded: 0 };
  const send = () =>
    call('wait', { timeMs: WAIT_MS }).then(
      () => (ends.ok += 1),
      (error) => {
        if (error.code !== 'overloaded') throw error;
        ends.overloaded += 1;
      },
    );
  for (const startMs = Date.now(); Date.now() - startMs < PHASE_MS; await sleep(2)) {
    while (calls.length < ((Date.now() - startMs) / 1000) * FLOOD_PER_SECOND) calls.push(send());
  }
  await Promise.all(calls);
  return ends;
}

await benchmark(async () => {
  const tenants = { ...EVERYTHING_ON.tenants, noisy: EVERYTHING_ON.tenants.bench };
  const plane = await startLocalPlane({ ...EVERYTHING_ON, tenants });
  const read = await smallRead(plane.call);
  for (let count = 0; count < 2_000; count += 1) await read();

  const usual = await p99Ms(read);
  const flooding = flood(plane.callAs('noisy'));
  const arriving = await p99Ms(read);
  const waiting = await p99Ms(read);
  const { ok, overloaded } = await flooding;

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
