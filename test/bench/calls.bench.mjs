// read_file through the whole call path, against a bare NATS echo and a bare Postgres commit.
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { fileURLToPath } from 'node:url';
import pg from 'pg';
import { startNats, startPostgres } from '#local-servers';
import {
  atEnd,
  benchmark,
  connectCaller,
  EVERYTHING_ON,
  scratchFolder,
  smallRead,
  startLocalPlane,
  startNode,
} from './local-plane.mjs';
import { callsPerSecond, medianMs, ms, rate, report } from './measure.mjs';

const RESPONDER = fileURLToPath(new URL('echo-responder.mjs', import.meta.url));

async function startEcho(key) {
  const server = await startNats({ folder: scratchFolder(), secret: randomBytes(32) });
  atEnd(() => server.stop());
  const login = { url: server.url, ...server.service };
  const env = { ECHO_NATS: JSON.stringify(login) };
  await once(startNode([RESPONDER], { env, stdio: ['ignore', 1, 2, 'ipc'] }).child, 'message');
  const call = (await connectCaller(login))(key, 'echo');
  return () => call('read_file', { path: 'a.txt' });
}

async function startCommits() {
  const server = await startPostgres({ folder: scratchFolder() });
  atEnd(() => server.stop());
  const client = new pg.Client(server.url);
  await client.connect();
  atEnd(() => client.end());
  await client.query('CREATE TABLE commits (id bigserial PRIMARY KEY, body text)');
  const insert = { name: 'insert', text: 'INSERT INTO commits (body) VALUES ($1)' };
  return () => client.query({ ...insert, values: ['x'.repeat(200)] });
}

await benchmark(async () => {
  const plane = await startLocalPlane(EVERYTHING_ON);
  const read = await smallRead(plane.call);
  const echo = await startEcho(plane.connection.tenants.bench.api_key);

  const rates = await callsPerSecond({ read, echo });
  report('read_file over NATS, 64 in flight', {
    figure: rate(rates.read),
    reference: `a bare echo's ${rate(rates.echo)}`,
    result: `${(rates.read / rates.echo).toFixed(3)} of it`,
    target: '0.20',
    isMet: rates.read / rates.echo >= 0.2,
  });

  const medians = await medianMs({ read, echo, commit: await startCommits() }, 1_000);
  const allowedMs = medians.echo + 2 * medians.commit + 1;
  report('read_file over NATS, one in flight', {
    figure: ms(medians.read),
    reference: `an echo's ${ms(medians.echo)} and a commit's ${ms(medians.commit)}`,
    target: `${ms(allowedMs)} (an echo, two commits and 1 ms)`,
    isMet: medians.read <= allowedMs,
  });
});
