// The noisy tenant of flood.bench.mjs. It has a heap of its own, as another tenant's loop would.
import { setTimeout as sleep } from 'node:timers/promises';
import { parentPort, workerData } from 'node:worker_threads';
import { benchmark, connectCaller } from './local-plane.mjs';

const { login, key, floodMs, perSecond, waitMs } = workerData;

await benchmark(async () => {
  const { send } = (await connectCaller(login))(key);
  const calls = [];
  parentPort.postMessage('starting');
  for (const startMs = Date.now(); Date.now() - startMs < floodMs; await sleep(2)) {
    while (calls.length < ((Date.now() - startMs) / 1000) * perSecond) {
      calls.push(send('wait', { timeMs: waitMs }));
    }
  }
  const ends = { ok: 0, overloaded: 0 };
  for (const { error } of await Promise.all(calls)) {
    if (error && error.code !== 'overloaded') throw new Error(error.message);
    ends[error?.code ?? 'ok'] += 1;
  }
  parentPort.postMessage(ends);
});
