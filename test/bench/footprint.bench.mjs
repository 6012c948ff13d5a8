// Each service's memory at rest, and how soon `toolplane up` is ready on data that it has used.
import { setTimeout as sleep } from 'node:timers/promises';
import { benchmark, EVERYTHING_ON, smallRead, startLocalPlane } from './local-plane.mjs';
import { percentile, report } from './measure.mjs';
import { startSeparatePlane } from './separate-plane.mjs';

const REST_MS = 20_000;
const STARTS = 3;

await benchmark(async () => {
  const plane = await startSeparatePlane(EVERYTHING_ON);
  await (
    await smallRead(plane.call)
  )();
  await sleep(REST_MS);
  const memory = [...plane.memoryMb()];
  report('Resident memory at rest', {
    figure: memory.map(([name, mb]) => `${name} ${Math.round(mb)} MB`).join(', '),
    target: '200 MB each',
    isMet: memory.every(([, mb]) => mb < 200),
  });
});

await benchmark(async () => {
  const first = await startLocalPlane(EVERYTHING_ON);
  const read = await smallRead(first.call);
  for (let count = 0; count < 1_000; count += 1) await read();
  await first.stop();
  const times = [];
  while (times.length < STARTS) {
    const again = await startLocalPlane(EVERYTHING_ON, { data: first.data });
    times.push(again.readyMs / 1000);
    await again.stop();
  }
  const seconds = percentile(times, 0.5);
  report('toolplane up, ready on existing data', {
    figure: `${seconds.toFixed(1)} s`,
    reference: `${(first.readyMs / 1000).toFixed(1)} s on none`,
    target: '5 s',
    isMet: seconds <= 5,
  });
});
