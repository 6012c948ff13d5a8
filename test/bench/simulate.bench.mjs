// npm run bench -- simulate [calls]
// Replays a journal of real calls, copied many times over, and watches the gateway's memory.
import { execFile } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { Database } from '#event-store';
import { ServiceSettings } from '#service';
import { recordIdAt } from '../../dist/services/tool-gateway/src/journal/record-id.js';
import { atEnd, benchmark, CLI, scratchFolder } from './local-plane.mjs';
import { rate, report, timeMs } from './measure.mjs';
import { startSeparatePlane } from './separate-plane.mjs';

const CALLS = Number(process.argv[2] ?? 200_000);
const ORIGINALS = 100;
const CHUNK = 10_000;
const TARGET_PER_SECOND = 20_000;
const GROWTH_MB_MAX = 100;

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
  const { env, httpUrl, call, memoryMb } = await startSeparatePlane(withRule('production'));
  const database = await Database.open(new ServiceSettings(env).database);
  atEnd(() => database.close());
  await makeOriginals(call);
  await copyJournal(database, Date.now() - 60_000);

  const file = path.join(scratchFolder(), 'proposed.json');
  fs.writeFileSync(file, JSON.stringify(withRule('src')));
  const client = { TOOLPLANE_URL: httpUrl, TOOLPLANE_KEY: env.TOOLPLANE_MASTER_KEYS };
  const gatewayMb = () => memoryMb().get('tool-gateway');
  const beforeMb = gatewayMb();
  let [peakMb, counts] = [beforeMb];
  const watcher = setInterval(() => (peakMb = Math.max(peakMb, gatewayMb())), 1_000);
  const tookMs = await timeMs(async () => {
    const words = [CLI, 'simulate', '-f', file, '--json'];
    const { stdout } = await promisify(execFile)(process.execPath, words, { env: client });
    ({ counts } = JSON.parse(stdout));
  }).finally(() => clearInterval(watcher));
  if (counts.newly_held !== 0.3 * counts.calls) throw new Error(JSON.stringify(counts));

  const [perSecond, growthMb] = [(counts.calls / tookMs) * 1000, peakMb - beforeMb];
  report(`toolplane simulate over ${counts.calls.toLocaleString('en')} calls, start to exit`, {
    figure: rate(perSecond),
    target: rate(TARGET_PER_SECOND),
    isMet: perSecond >= TARGET_PER_SECOND,
  });
  report("The gateway's memory meanwhile", {
    figure: `${Math.round(growthMb)} MB more than ${Math.round(beforeMb)} MB`,
    target: `under ${GROWTH_MB_MAX} MB more`,
    isMet: growthMb < GROWTH_MB_MAX,
  });
});
