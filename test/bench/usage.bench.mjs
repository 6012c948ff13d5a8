// Usage: npm run bench -- usage [calls in the month]
// What prices and budgets cost a call, and how long the report of a busy month takes.
import pg from 'pg';
import { addLines } from '../../dist/libs/journal/src/usage/lines.js';
import { startPostgres } from '#local-servers';
import {
  atEnd,
  benchmark,
  EVERYTHING_ON,
  scratchFolder,
  smallRead,
  startLocalPlane,
} from './local-plane.mjs';
import { callsPerSecond, ms, percentile, rate, report, timeMs } from './measure.mjs';

const [CALLS = 10_000_000] = process.argv.slice(2).map(Number);
const [DAYS, USERS, AGENTS, TOOLS] = [30, 5_003, 53, 101];
const ROUNDS = 5;
const TARGET_MS = 1_000;
const OVERHEAD_MAX = 0.05;

const agents = { agent: {} };
const CONFIG = {
  ...EVERYTHING_ON,
  prices: { calls: { read_file: '0.0001' } },
  tenants: {
    bench: { agents },
    capped: { agents, budgets: [{ amount: 1_000_000, period: 'month' }] },
    month: { agents },
  },
};

/** A day's calls, summed by the gateway's own statement. Every user is active on every day. */
const DAY_SQL = addLines(`(
  SELECT 'month' AS tenant, current_date - date '1970-01-01' - $1::int AS day,
    'tool' || number % ${TOOLS} AS tool, 'agent' || number % ${AGENTS} AS agent_id,
    'person' || number % ${USERS} AS person, 1 AS calls, 0.000137 AS cost, 7 AS cpu_ms,
    20 AS wall_ms, 0 AS storage_byte_days, 90 AS input_tokens, 9 AS output_tokens, 0 AS images,
    0 AS media_ms, 0 AS characters, 0 AS searches
  FROM generate_series(1, $2::int) AS number) AS line`);

const PEOPLE_SQL = `
  INSERT INTO gateway.usage_people
  SELECT 'month', 'person' || number, '"user' || number || '"'
  FROM generate_series(0, ${USERS}) AS number`;

async function timeReports({ http_url, master_key }, databaseUrl) {
  const client = new pg.Client(databaseUrl);
  await client.connect();
  atEnd(() => client.end());
  await client.query(PEOPLE_SQL);
  for (let day = 0; day < DAYS; day += 1)
    await client.query(DAY_SQL, [day, Math.ceil(CALLS / DAYS)]);
  await client.query('ANALYZE gateway.usage_days');
  const headers = { authorization: `Bearer ${master_key}` };
  for (const by of ['tool', 'agent', 'user', 'day']) {
    const url = `${http_url}/v1/admin/tenants/month/usage?since=2020-01-01&group_by=${by}`;
    const read = async () => {
      const { total } = await (await fetch(url, { headers })).json();
      if (total.calls < CALLS) throw new Error(`The report has only ${total.calls} calls.`);
    };
    const times = [];
    for (let round = 0; round < ROUNDS; round += 1) times.push(await timeMs(read));
    const median = percentile(times, 0.5);
    const figure = `${ms(median)} for ${CALLS} calls of ${USERS} users`;
    report(`A month by ${by}`, { figure, target: ms(TARGET_MS), isMet: median <= TARGET_MS });
  }
}

async function timeCalls(plane) {
  const rates = await callsPerSecond({
    free: await smallRead((await startLocalPlane(EVERYTHING_ON)).call),
    priced: await smallRead(plane.call),
    budgeted: await smallRead(plane.callAs('capped')),
  });
  const share = rates.priced / rates.free;
  report('read_file with a price', {
    figure: rate(rates.priced),
    reference: `${rate(rates.free)} without, and ${rate(rates.budgeted)} under a budget`,
    result: share.toFixed(2),
    target: String(1 - OVERHEAD_MAX),
    isMet: share >= 1 - OVERHEAD_MAX,
  });
}

await benchmark(async () => {
  const postgres = await startPostgres({ folder: scratchFolder() });
  atEnd(() => postgres.stop());
  const plane = await startLocalPlane(CONFIG, { flags: ['--database-url', postgres.url] });
  await timeCalls(plane);
  await timeReports(plane.connection, postgres.superuserUrl);
});
