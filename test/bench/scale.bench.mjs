// Usage: npm run bench -- scale [tenants] [records]
// Call throughput of a large installation against an empty one. The default takes 4 GB of disk.
import { setTimeout as sleep } from 'node:timers/promises';
import pg from 'pg';
import { startPostgres } from '#local-servers';
import {
  atEnd,
  benchmark,
  EVERYTHING_ON,
  scratchFolder,
  smallRead,
  startLocalPlane,
} from './local-plane.mjs';
import { callsPerSecond, rate, report } from './measure.mjs';

const [TENANTS = 1_000, RECORDS = 2_000_000] = process.argv.slice(2).map(Number);
const TOOLS_EACH = 2;
const RECORDS_IN_COMMIT = 20_000;

/** Copies one real call. The ids begin with its time, and so stay in its day's partition. */
const COPY_SQL = `
  WITH copies AS (
    SELECT left($1, 15) || lpad(to_hex(number), 21, '0') AS record_id,
      ($4::text[])[1 + number % cardinality($4)] AS tenant
    FROM generate_series($2::int, $3::int) AS number
  ), claimed AS (
    INSERT INTO gateway.call_ids SELECT tenant, gen_random_uuid(), record_id FROM copies)
  INSERT INTO gateway.call_events
  SELECT record_id, version, copies.tenant, type, at, data, traceparent, person, digest, payload,
    agent_id, tool, outcome, duration_ms
  FROM copies, gateway.call_events WHERE stream_id = $1`;

function largeConfig() {
  const custom_tools = Array.from({ length: TOOLS_EACH }, (_, index) => ({
    name: `report_${index}`,
    description: 'Print a report',
    parameters: { type: 'object', properties: { topic: { type: 'string' } } },
    command: 'echo {{.topic}}',
  }));
  const names = Array.from({ length: TENANTS }, (_, index) => (index ? `t${index}` : 'bench'));
  const tenants = names.map((name) => [name, { agents: { agent: {} }, custom_tools }]);
  return { ...EVERYTHING_ON, tenants: Object.fromEntries(tenants) };
}

async function fillJournal(url, tenants) {
  const client = new pg.Client(url);
  await client.connect();
  const { rows } = await client.query('SELECT max(record_id) AS id FROM gateway.call_ids');
  for (let first = 0; first < RECORDS; first += RECORDS_IN_COMMIT) {
    const last = Math.min(first + RECORDS_IN_COMMIT, RECORDS) - 1;
    const startedMs = Date.now();
    await client.query(COPY_SQL, [rows[0].id, first, last, tenants]);
    // As long again for the disk to catch up.
    await sleep(Date.now() - startedMs);
    process.stderr.write(`\rFilling the journal: ${last + 1} of ${RECORDS}`);
  }
  process.stderr.write('\n');
  await client.query('SET statement_timeout = 0');
  await client.query('VACUUM ANALYZE');
  await client.query('CHECKPOINT');
  await client.end();
}

/** A call that goes to each tenant in turn. */
async function readsOf({ connection, callAs }) {
  const reads = [];
  for (const tenant of Object.keys(connection.tenants)) reads.push(await smallRead(callAs(tenant)));
  await reads[0]();
  let turn = 0;
  return () => reads[(turn += 1) % reads.length]();
}

await benchmark(async () => {
  const postgres = await startPostgres({ folder: scratchFolder() });
  atEnd(() => postgres.stop());
  const plane = await startLocalPlane(largeConfig(), { flags: ['--database-url', postgres.url] });
  const large = await readsOf(plane);
  await fillJournal(postgres.superuserUrl, Object.keys(plane.connection.tenants));
  const empty = await readsOf(await startLocalPlane(EVERYTHING_ON));

  const rates = await callsPerSecond({ large, empty });
  const size = `${TENANTS} tenants, ${TENANTS * TOOLS_EACH} tools and ${RECORDS} records`;
  report(`read_file for each tenant in turn, with ${size}`, {
    figure: rate(rates.large),
    reference: `an empty system's ${rate(rates.empty)}`,
    result: `${(rates.large / rates.empty).toFixed(2)} of it`,
    target: '0.85',
    isMet: rates.large >= 0.85 * rates.empty,
  });
});
