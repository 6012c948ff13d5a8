import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { afterEach, expect, it } from '@jest/globals';
import { jetstreamManager } from '@nats-io/jetstream';
import { freePort } from '#local-servers';
import { secureCliExecService } from '#services/secure-cli-exec';
import { supervisorService } from '#services/subagent-supervisor';
import { boardService } from '#services/team-board';
import {
  eventually,
  type Plane,
  type Servers,
  startPlane,
  startProgram,
  startServers,
} from '#testing';
import { startNatsCluster } from './nats-cluster.ts';
import { ACME, exercise } from './workload.ts';

const config = { tenants: { acme: ACME } };
const services = [supervisorService, boardService];

const stops: (() => unknown)[] = [];
const stopLater = <Part extends { stop(): unknown }>(part: Part) => (
  stops.push(() => part.stop()),
  part
);
afterEach(async () => {
  for (const stop of stops.splice(0).reverse()) await stop();
});

async function expectAllCallsPublished(plane: Plane) {
  const { streams } = await jetstreamManager(plane.bus.connection, { checkAPI: false });
  return eventually(async () => {
    const stream = await streams.info(await streams.find('toolplane.events.acme.call.started'));
    const stored = await plane.database.query('SELECT FROM gateway.call_events');
    expect(stream.state.messages).toBeGreaterThanOrEqual(stored.length);
    return stream;
  });
}

it("goes on when a three-node NATS cluster loses the node that leads the calls' stream", async () => {
  const servers = stopLater(await startServers());
  const { url, nodes } = stopLater(await startNatsCluster(servers));
  const plane = await startPlane({
    config,
    services,
    servers: { ...servers, nats: { ...servers.nats, url } },
    env: { TOOLPLANE_NATS_REPLICAS: '3' },
  }).then(stopLater);
  await exercise(plane);
  const before = await expectAllCallsPublished(plane);
  expect(before.config.num_replicas).toBe(3);

  const lost = before.cluster!.leader!;
  await nodes[lost]!.stop();
  const survivors = Object.keys(nodes).filter((name) => name !== lost);
  // The workload tries nothing twice, so every service must have moved to another node first.
  await eventually(async () => {
    expect(survivors).toContain((await expectAllCallsPublished(plane)).cluster!.leader);
    for (const { httpUrl } of Object.values(plane.services)) {
      expect((await fetch(`${httpUrl}/readyz`)).status).toBe(200);
    }
  });
  await exercise(plane);
  await expectAllCallsPublished(plane);
});

async function startPgBouncer({ databaseUrl, folder }: Servers) {
  const url = new URL(databaseUrl);
  const port = await freePort();
  const files = {
    users: `"${url.username}" "${url.password}"`,
    'pgbouncer.ini': `[databases]\n* = host=127.0.0.1 port=${url.port}
[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = ${port}\nunix_socket_dir =
auth_type = scram-sha-256\nauth_file = users
pool_mode = transaction\ndefault_pool_size = 12\nserver_round_robin = 1`,
  };
  // It will not run as root, so its user must be able to read its folder.
  const cwd = fs.mkdtempSync(`${folder}-pooler-`);
  stops.push(() => fs.rmSync(cwd, { recursive: true }));
  fs.chmodSync(cwd, 0o755);
  for (const [name, text] of Object.entries(files))
    fs.writeFileSync(path.join(cwd, name), `${text}\n`);
  const user = process.getuid!() === 0 ? ['--user', 'nobody'] : [];
  stopLater(
    await startProgram(['/usr/sbin/pgbouncer', ...user, 'pgbouncer.ini'], 'process up', { cwd }),
  );
  return Object.assign(url, { port }).href;
}

it('migrates and works through PgBouncer in transaction mode', async () => {
  const servers = stopLater(await startServers());
  const databaseUrl = await startPgBouncer(servers);
  const plane = await startPlane({
    config,
    services,
    servers: { ...servers, databaseUrl },
    env: { TOOLPLANE_DATABASE_PREPARED_STATEMENTS: 'false' },
  }).then(stopLater);
  await exercise(plane);
  await expectAllCallsPublished(plane);
});

it('comes back on new servers from a dump, a copy of the volume and the encryption key', async () => {
  const tool = { name: 'measure', description: 'Counts', parameters: { type: 'object' } };
  const custom_tools = [{ ...tool, command: 'echo ${#WORD}', env: { WORD: 'x'.repeat(23) } }];
  const lost = await startPlane({
    config: { tenants: { acme: { ...ACME, custom_tools } } },
    services,
  }).then(stopLater);
  await exercise(lost);
  const note = { path: 'note', content: '#', append: true };
  await lost.as('acme', 'coder').call('write_file', note, { call_id: 'noted' });
  const edit = { path: 'note', old_string: '#', new_string: 'approved' };
  await lost.as('acme', 'coder').call('edit', edit, { call_id: 'held', wait_ms: 0 });

  const servers = stopLater(await startServers());
  const run = (program, ...words) => execFileSync(program, words, { cwd: servers.folder });
  run('pg_dump', '--format=custom', '--file=toolplane.dump', lost.servers.databaseUrl);
  run('cp', '-a', lost.env.TOOLPLANE_WORKSPACE_ROOT, 'workspaces');
  await lost.stop();
  run(
    'pg_restore',
    '--no-owner',
    '--no-acl',
    '--no-comments',
    '--single-transaction',
    '-d',
    servers.databaseUrl,
    'toolplane.dump',
  );

  const withAnotherKey = startPlane({ servers: { ...servers, stop: async () => {} } });
  await expect(withAnotherKey).rejects.toThrow(
    /sealed with the encryption key.*Nothing was changed/,
  );
  const plane = await startPlane({
    servers,
    services: [...services, secureCliExecService],
    env: { TOOLPLANE_ENCRYPTION_KEYS: lost.env.TOOLPLANE_ENCRYPTION_KEYS },
  }).then(stopLater);
  const coder = plane.as('acme', 'coder', {}, lost.keys.acme!.api_key);
  expect((await coder.call('write_file', note, { call_id: 'noted' })).replayed).toBe(true);
  expect((await coder.call('measure')).for_llm.trim()).toBe('23');
  await plane.http('POST', '/v1/admin/tenants/acme/approvals/held/approve', { body: {} });
  await coder.ask('calls.get', { call_id: 'held', wait_ms: 60_000 });
  expect((await coder.call('read_file', { path: 'note' })).for_llm).toBe('approved');
  await exercise(plane);
  await expectAllCallsPublished(plane);
  expect((await plane.cli(['audit', 'verify', '--tenant', 'acme'])).status).toBe(0);
});
