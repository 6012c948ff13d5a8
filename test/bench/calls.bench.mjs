// read_file through the whole call path, against a bare NATS echo and a bare Postgres commit, and
// what it adds to the journal.
import { randomBytes, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { fileURLToPath } from 'node:url';
import pg from 'pg';
import { startNats, startPostgres } from '#local-servers';
import { LeanNats } from './lean-nats.mjs';
import {
  atEnd,
  benchmark,
  EVERYTHING_ON,
  scratchFolder,
  smallRead,
  startLocalPlane,
  startNode,
} from './local-plane.mjs';
import { callsPerSecond, medianMs, ms, rate, report } from './measure.mjs';

const RESPONDER = fileURLToPath(new URL('echo-responder.mjs', import.meta.url));
const SESSIONS = 1_000;
const TARGET = { share: 0.16, overMs: 1, bytes: 1_500 };

/** With their indexes. The gateway's other tables do not grow with the calls. */
const BYTES_PER_CALL_SQL = `
  SELECT (sum(pg_total_relation_size(oid)) / (SELECT count(*) FROM gateway.call_ids))::int AS bytes
  FROM pg_class WHERE relnamespace = 'gateway'::regnamespace AND relkind = 'r'
    AND (relispartition OR relname IN ('call_ids', 'audit_seals'))`;

async function leanCaller(login, subject, key) {
  const nats = await LeanNats.connect(login);
  atEnd(() => nats.close());
  let sent = 0;
  return (tool, args) => {
    const session_key = `s${(sent += 1) % SESSIONS}`;
    const context = { agent_id: 'agent', user_id: 'user', session_key };
    return nats.request(subject, key, { call_id: randomUUID(), tool, args, context });
  };
}

async function startEcho(key) {
  const server = await startNats({ folder: scratchFolder(), secret: randomBytes(32) });
  atEnd(() => server.stop());
  const login = { url: server.url, ...server.service };
  const env = { ECHO_NATS: JSON.stringify(login) };
  await once(startNode([RESPONDER], { env, stdio: ['ignore', 1, 2, 'ipc'] }).child, 'message');
  const call = await leanCaller(login, 'echo', key);
  return () => call('read_file', { path: 'a.txt' });
}

async function connectTo(url) {
  const client = new pg.Client(url);
  await client.connect();
  atEnd(() => client.end());
  return client;
}

async function bareCommit(client) {
  await client.query('CREATE TABLE commits (id bigserial PRIMARY KEY, body text)');
  const insert = { name: 'insert', text: 'INSERT INTO commits (body) VALUES ($1)' };
  return () => client.query({ ...insert, values: ['x'.repeat(200)] });
}

await benchmark(async () => {
  const postgres = await startPostgres({ folder: scratchFolder() });
  atEnd(() => postgres.stop());
  const flags = ['--database-url', postgres.url];
  const { connection } = await startLocalPlane(EVERYTHING_ON, { flags });
  const { nats_url: url, nats_user: user, nats_password: password } = connection;
  const key = connection.tenants.bench.api_key;
  const call = await leanCaller({ url, user, password }, 'toolplane.v1.tools.call', key);
  const [read, echo] = [await smallRead(call), await startEcho(key)];
  const database = await connectTo(postgres.superuserUrl);

  const rates = await callsPerSecond({ read, echo });
  report('read_file over NATS, 64 in flight', {
    figure: rate(rates.read),
    reference: `a bare echo's ${rate(rates.echo)}`,
    result: `${(rates.read / rates.echo).toFixed(3)} of it`,
    target: TARGET.share,
    isMet: rates.read / rates.echo >= TARGET.share,
  });

  const [{ bytes }] = (await database.query(BYTES_PER_CALL_SQL)).rows;
  report('What each of those calls added to the journal, indexes and seals included', {
    figure: `${bytes} bytes`,
    target: `${TARGET.bytes} bytes`,
    isMet: bytes <= TARGET.bytes,
  });

  const medians = await medianMs({ read, echo, commit: await bareCommit(database) }, 1_000);
  const allowedMs = medians.echo + medians.commit + TARGET.overMs;
  report('read_file over NATS, one in flight', {
    figure: ms(medians.read),
    reference: `an echo's ${ms(medians.echo)} and a commit's ${ms(medians.commit)}`,
    target: `${ms(allowedMs)} (an echo, one commit and ${TARGET.overMs} ms)`,
    isMet: medians.read <= allowedMs,
  });
});
