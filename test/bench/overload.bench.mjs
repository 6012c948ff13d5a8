// Ten times the measured capacity, for 3 s: how soon is the surplus told `overloaded`?
import { setTimeout as sleep } from 'node:timers/promises';
import { benchmark, EVERYTHING_ON, smallRead, startLocalPlane } from './local-plane.mjs';
import { ms, percentile, rate, report, timeMs } from './measure.mjs';

const IN_FLIGHT = 64;
const MEASURE_MS = 2_000;
const BURST_MS = 3_000;
const TICK_MS = 5;
const NEIGHBOUR_PER_SECOND = 20;
const ALLOWANCE_MS = 50;

/** Throws if any call is refused, as none of a closed loop may be. */
async function capacityFor(call) {
  const endMs = performance.now() + MEASURE_MS;
  let count = 0;
  const caller = async () => {
    for (; performance.now() < endMs; count += 1) await call();
  };
  const tookMs = await timeMs(() => Promise.all(Array.from({ length: IN_FLIGHT }, caller)));
  return (count / tookMs) * 1_000;
}

/** Sends by the clock, however slowly the answers come. Pings show what the sender itself adds. */
async function burst(plane, call, perSecond, neighbour) {
  const times = { ok: [], overloaded: [], ping: [], neighbour: [] };
  const pending = [];
  const note = (list, work) => pending.push(timeMs(work).then((tookMs) => list.push(tookMs)));
  const send = async () => {
    const sentMs = performance.now();
    const { error } = await call();
    if (error && error.code !== 'overloaded') throw new Error(error.message);
    times[error?.code ?? 'ok'].push(performance.now() - sentMs);
  };
  const startedMs = performance.now();
  for (let sent = 0, asked = 0, elapsedMs = 0; elapsedMs < BURST_MS; await sleep(TICK_MS)) {
    elapsedMs = Math.min(performance.now() - startedMs, BURST_MS);
    note(times.ping, plane.ping);
    for (; asked < (elapsedMs * NEIGHBOUR_PER_SECOND) / 1_000; asked += 1) {
      note(times.neighbour, neighbour);
    }
    for (; sent < (elapsedMs * perSecond) / 1_000; sent += 1) pending.push(send());
  }
  await Promise.all(pending);
  return times;
}

await benchmark(async () => {
  const tenants = { ...EVERYTHING_ON.tenants, noisy: EVERYTHING_ON.tenants.bench };
  const plane = await startLocalPlane({ ...EVERYTHING_ON, tenants });
  const neighbour = await smallRead(plane.call);
  const call = plane.callAs('noisy');

  for (const [tool, args] of Object.entries({ list_files: {}, exec: { command: 'true' } })) {
    await capacityFor(() => call(tool, args));
    const capacity = await capacityFor(() => call(tool, args));
    const times = await burst(plane, () => call.send(tool, args), 10 * capacity, neighbour);
    const [refusalMs, pingMs, neighbourMs] = ['overloaded', 'ping', 'neighbour'].map((name) =>
      percentile(times[name], 0.5),
    );
    const after = await capacityFor(() => call(tool, args));
    report(`The median overloaded, at ten times ${rate(capacity)} of ${tool}`, {
      figure: ms(refusalMs),
      reference: `a ping's ${ms(pingMs)}`,
      result:
        `${times.ok.length} served and ${times.overloaded.length} refused, a neighbour's median ` +
        `${ms(neighbourMs)}, and ${rate(after)} afterwards`,
      target: `within ${ALLOWANCE_MS} ms`,
      isMet: refusalMs <= pingMs + ALLOWANCE_MS,
    });
  }
});
