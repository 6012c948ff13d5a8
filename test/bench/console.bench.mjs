// Usage: npm run bench -- console [records]
// How long the console's list of calls and its charts take on a large journal, in Chromium.
import { setTimeout as sleep } from 'node:timers/promises';
import pg from 'pg';
import { chromium } from 'playwright-core';
import { startPostgres } from '#local-servers';
import {
  atEnd,
  benchmark,
  EVERYTHING_ON,
  scratchFolder,
  smallRead,
  startLocalPlane,
} from './local-plane.mjs';
import { ms, percentile, report, timeMs } from './measure.mjs';

const [RECORDS = 1_000_000] = process.argv.slice(2).map(Number);
const RECORDS_IN_COMMIT = 20_000;
const HOUR_MS = 3_600_000;
const SPAN_MS = 22 * HOUR_MS;
const ROUNDS = 5;
const TARGET_MS = 500;
const SINCE_MS = Date.now() - SPAN_MS - HOUR_MS;

/** Copies one real call over a day, for 20 agents. Only the oldest copy has the tool `rare`. */
const COPY_SQL = `
  WITH copies AS (
    SELECT number, overlay(lpad(to_hex($4::bigint + number * $5::bigint / $6), 12, '0')
      PLACING '-' FROM 9 FOR 0) || '-7' || lpad(to_hex(number), 21, '0') AS record_id
    FROM generate_series($2::int, $3::int) AS number)
  INSERT INTO gateway.call_events
  SELECT record_id, version, tenant, type, at, data, traceparent, person, digest, payload,
    CASE WHEN outcome IS NOT NULL THEN 'agent' || number % 20 END,
    CASE WHEN outcome IS NOT NULL AND number = 0 THEN 'rare' ELSE tool END,
    CASE WHEN outcome IS NOT NULL AND number % 97 = 0 THEN 'timeout' ELSE outcome END,
    duration_ms + number % 40
  FROM copies, gateway.call_events WHERE stream_id = $1`;

async function fillJournal(client) {
  const { rows } = await client.query('SELECT max(record_id) AS id FROM gateway.call_ids');
  for (let first = 0; first < RECORDS; first += RECORDS_IN_COMMIT) {
    const last = Math.min(first + RECORDS_IN_COMMIT, RECORDS) - 1;
    const values = [rows[0].id, first, last, SINCE_MS, SPAN_MS, RECORDS];
    await sleep(await timeMs(() => client.query(COPY_SQL, values)));
    if (process.stderr.isTTY) process.stderr.write(`\rFilling the journal: ${last + 1}`);
  }
  await client.query('ANALYZE gateway.call_events');
  await client.query(`UPDATE gateway.tally_mark SET up_to = ''`);
}

async function untilTallied(client) {
  const sql = 'SELECT coalesce(sum(calls), 0) >= $1 AS done FROM gateway.call_counts';
  while (!(await client.query(sql, [RECORDS])).rows[0].done) await sleep(1_000);
}

/** From a change of address until the text is on screen. */
function drawMs(page, view, text) {
  return page.evaluate(
    async ([path, wanted]) => {
      const go = async (to, shows) => {
        history.pushState(null, '', `/console/bench${to}`);
        dispatchEvent(new PopStateEvent('popstate'));
        do await new Promise(requestAnimationFrame);
        while (!document.querySelector('main')?.textContent.includes(shows));
      };
      await go('/nowhere', 'No such page');
      const startedMs = performance.now();
      await go(path, wanted);
      return performance.now() - startedMs;
    },
    [view, text],
  );
}

await benchmark(async () => {
  const postgres = await startPostgres({ folder: scratchFolder(), disposable: true });
  atEnd(() => postgres.stop());
  const options = { data: scratchFolder(), flags: ['--database-url', postgres.url] };
  const first = await startLocalPlane(EVERYTHING_ON, options);
  await (
    await smallRead(first.call)
  )();
  await first.stop();
  const client = new pg.Client(postgres.superuserUrl);
  await client.connect();
  atEnd(() => client.end());
  await fillJournal(client);
  const { http_url, master_key } = (await startLocalPlane(EVERYTHING_ON, options)).connection;
  await untilTallied(client);

  const executablePath = process.env.TOOLPLANE_CHROMIUM ?? '/usr/bin/chromium';
  const browser = await chromium.launch({ executablePath });
  atEnd(() => browser.close());
  const page = await browser.newPage();
  await page.goto(`${http_url}/console/bench/nowhere#key=${master_key}`);
  const views = {
    'The newest calls': ['/calls', 'Load more'],
    "One agent's timeouts": ['/calls?agent_id=agent7&outcome=timeout', 'agent7'],
    'The one oldest call of a tool': ['/calls?tool=rare', 'rare'],
    'A filter that nothing matches': ['/calls?tool=absent', 'No call matches'],
    'Calls from long ago': [
      `/calls?until=${new Date(SINCE_MS + HOUR_MS).toISOString()}`,
      'Load more',
    ],
    'The latest sessions': ['/sessions', 'agent7'],
    'A session that no recent call is in': [
      '/sessions/timeline?agent_id=agent7&session_key=absent',
      'look further back',
    ],
    'The charts of a day': ['?range=24h', '% succeeded'],
  };
  for (const [name, [view, text]] of Object.entries(views)) {
    const times = [];
    for (let round = 0; round < ROUNDS; round += 1) {
      // Loading the page again empties the console's cache.
      await page.goto(`${http_url}/console/bench/nowhere`);
      times.push(await drawMs(page, view, text));
    }
    const median = percentile(times, 0.5);
    const figure = `${ms(median)} to draw, with ${RECORDS} records`;
    report(name, { figure, target: ms(TARGET_MS), isMet: median <= TARGET_MS });
  }
});
