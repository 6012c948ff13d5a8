// npm run bench -- simulate [calls]
// Replays a journal of real calls, copied many times over, on a gateway with a small heap.
import { execFile } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { Database } from '#event-store';
import { ServiceSettings } from '#service';
import { recordIdAt } from '../../dist/libs/journal/src/record-id.js';
import { atEnd, benchmark, CLI, scratchFolder } from './local-plane.mjs';
import { rate, report, timeMs } from './measure.mjs';
import { startSeparatePlane } from './separate-plane.mjs';

const CALLS = Number(process.argv[2] ?? 200_000);
const ORIGINALS = 100;
const CHUNK = 10_000;
const TARGET_PER_SECOND = 20_000;
/** Left alone, V8 lets garbage pile up. Under a cap, a replay that kept its calls would crash. */
const HEAP_MB_MAX = 128;

const withRule = (folder) => {
  const when = `args.path.startsWith("${folder}/")`;
  const rules = [{ name: 'careful', tools: ['write_file', 'read_file'], when, verdict: 'ask' }];
  return { tenants: { bench: { tools: { rules }, agents: { agent: {} } } } };
};

/** Reads, writes and commands by 20 users. */
async function makeOriginals(call) {
  for (let index = 0; index < ORIGINALS / 5; index += 1) {
    const [file, user] = [`${index % 2 ? 'src' : 'docs'}/${index}.txt`, `user${index}`];
    await call('write_file', { path: file, content: 'A line of text.\n'.repeat(20) }, user);
    await call('read_file', { path: file }, user);
    await call('read_file', { path: file, limit: 5 }, user);
    await call('list_files', {}, user);
    // It is judged and recorded even where no sandbox can run it.
    await call('exec', { command: `grep -c line ${file} | sort -n` }, user).catch(() => undefined);
  }
}

async function copyJournal(database, fromMs) {
  await database.query(`
    CREATE TABLE gateway.originals AS
    SELECT dense_rank() OVER (ORDER BY stream_id) AS number, * FROM gateway.call_events`);
  for (let chunk = 0; chunk < CALLS / CHUNK; chunk += 1) {
    await database.query(
      `INSERT INTO gateway.call_events
       SELECT $1 || '-7000-8000-' || lpad((copy * $3 + number)::text, 12, '0'), version, tenant, type,
         at, data, traceparent, person, digest, payload, agent_id, tool, outcome, duration_ms
       FROM generate_series(1, $2::int) AS copy, gateway.originals ORDER BY 1, 2`,
      [recordIdAt(fromMs + chunk), CHUNK / ORIGINALS, ORIGINALS],
    );
    await sleep(200);
  }
  await database.query('ANALYZE gateway.call_events');
}

await benchmark(async () => {
  const { env, httpUrl, call, memoryMb, cpuSeconds } = await startSeparatePlane(
    withRule('production'),
    {
      NODE_OPTIONS: `--max-old-space-size=${HEAP_MB_MAX}`,
    },
  );
  const database = await Database.open(new ServiceSettings(env).database);
  atEnd(() => database.close());
  await makeOriginals(call);
  await copyJournal(database, Date.now() - 60_000);

  const file = path.join(scratchFolder(), 'proposed.json');
  fs.writeFileSync(file, JSON.stringify(withRule('src')));
  const client = { TOOLPLANE_URL: httpUrl, TOOLPLANE_KEY: env.TOOLPLANE_MASTER_KEYS };
  const gatewayMb = () => memoryMb().get('tool-gateway');
  const [beforeMb, beforeCpuSeconds] = [gatewayMb(), cpuSeconds('tool-gateway')];
  let [peakMb, counts] = [beforeMb];
  const watcher = setInterval(() => (peakMb = Math.max(peakMb, gatewayMb())), 1_000);
  const tookMs = await timeMs(async () => {
    const words = [CLI, 'simulate', '-f', file, '--json'];
    const { stdout } = await promisify(execFile)(process.execPath, words, { env: client });
    ({ counts } = JSON.parse(stdout));
  }).finally(() => clearInterval(watcher));
  if (counts.newly_held !== 0.3 * counts.calls) throw new Error(JSON.stringify(counts));

  const perSecond = (counts.calls / tookMs) * 1000;
  report(`toolplane simulate over ${counts.calls.toLocaleString('en')} calls, start to exit`, {
    figure: rate(perSecond),
    result: `${cpuSeconds('tool-gateway') - beforeCpuSeconds} s of the gateway's CPU`,
    target: rate(TARGET_PER_SECOND),
    isMet: perSecond >= TARGET_PER_SECOND,
  });
  console.log(
    `  The gateway grew from ${Math.round(beforeMb)} to ${Math.round(peakMb)} MB, with a heap of at most ${HEAP_MB_MAX} MB`,
  );
});
