import fs from 'node:fs';
import path from 'node:path';
import { afterAll, beforeAll, expect, it } from '@jest/globals';
import { mcpManagerService } from '#services/mcp-manager';
import { mediaWorkersService } from '#services/media-workers';
import { type Plane, startPlane } from '#testing';
import { TOOL_SERVICES } from './workload.ts';

let plane: Plane;
beforeAll(async () => {
  plane = await startPlane({
    config: { tenants: { acme: { agents: { coder: {} } } } },
    services: TOOL_SERVICES,
  });
});
afterAll(() => plane?.stop());

const diagnose = async () => (await plane.http('GET', '/v1/admin/diagnosis')).body.findings;
const failures = (findings) => findings.filter(({ state }) => state === 'failed');
const asInAContainer = (more = {}) => ({ env: { ...plane.env, TOOLPLANE_URL: '', ...more } });

it('passes a sound installation, and says which tools have no provider', async () => {
  const { status, stdout } = await plane.cli(['doctor']);
  for (const check of ['connections', 'versions', 'migrations']) {
    expect(stdout).toMatch(new RegExp(`^ok +${check} `, 'm'));
  }
  expect(stdout).toMatch(/^(ok|warning) +sandbox [^]*^(ok|warning) +volume /m);
  expect(stdout).toMatch(/^warning +providers +acme: no provider is ready for .*create_image/m);
  expect([status, stdout]).toEqual([0, expect.stringContaining('Failed: 0.')]);
});

it("is closed to a tenant's admin", async () => {
  const key = plane.keys.acme!.admin_key;
  expect((await plane.http('GET', '/v1/admin/diagnosis', { key })).status).toBe(403);
});

it('keeps metrics from a request that came through a proxy', async () => {
  const statusWith = async (headers) =>
    (await fetch(`${plane.gateway.httpUrl}/metrics`, { headers })).status;
  const proxied = [{ 'x-forwarded-for': '192.0.2.1' }, { forwarded: 'for=192.0.2.1' }];
  expect(await Promise.all([{}, ...proxied].map(statusWith))).toEqual([200, 404, 404]);
});

it('rebuilds damaged projections, and changes nothing under the wrong key', async () => {
  const args = { task: 'Count the stars', mode: 'async' };
  const spawn = () => plane.as('acme', 'coder').call('spawn', args, { call_id: 'once' });
  await spawn();
  const runs = () => plane.database.query('SELECT id, state FROM supervisor.runs');
  const before = await runs();
  await plane.database.query('DELETE FROM supervisor.runs; DELETE FROM gateway.call_ids');
  await plane.database.query(`INSERT INTO gateway.call_durations VALUES ('acme', 1, 1, 1)`);
  const words = ['migrate', '--rebuild-projections'];

  const wrongKey = asInAContainer({ TOOLPLANE_ENCRYPTION_KEYS: 'x'.repeat(32) });
  expect((await plane.cli(words, wrongKey)).stderr).toMatch(/sealed with the encryption key/);
  expect(await runs()).toEqual([]);

  expect((await plane.cli(words, asInAContainer())).status).toBe(0);
  expect((await spawn()).replayed).toBe(true);
  expect([before.length, await runs()]).toEqual([1, before]);
  expect(await plane.database.query('SELECT FROM gateway.call_durations')).toEqual([]);
});

it('names a stopped service, a missing migration, a second volume and a broken one', async () => {
  const { services, servers, database } = plane;
  const [second, file] = ['second', 'file'].map((name) => path.join(servers.folder, name));
  fs.writeFileSync(file!, '');
  const stopped = ['team-board', 'mcp-manager', 'media-workers'];
  await Promise.all(stopped.map((name) => services[name]!.stop()));
  await plane.start(mcpManagerService, { TOOLPLANE_WORKSPACE_ROOT: second });
  await plane.start(mediaWorkersService, { TOOLPLANE_WORKSPACE_ROOT: file });
  await database.query(`DELETE FROM gateway.migrations WHERE name LIKE 'CreateTallies%'`);

  const found = failures(await diagnose()).map(({ message, advice }) => `${message} ${advice}`);
  expect(found.toSorted()).toEqual([
    expect.stringMatching(/file cannot be written.*writable by/),
    'The schema gateway lacks CreateTallies. Run "toolplane migrate".',
    expect.stringMatching(/different volumes.*\| mcp-manager.*ReadWriteMany/),
    expect.stringMatching(/team-board does not answer.*toolplane serve team-board/),
  ]);
});

it('goes straight to the servers from a container, and keeps a wrong password to itself', async () => {
  const url = Object.assign(new URL(plane.servers.databaseUrl), { password: 'not-the-password' });
  const mistaken = asInAContainer({ TOOLPLANE_DATABASE_URL: url.href });
  const { status, stdout } = await plane.cli(['doctor', '--json'], mistaken);
  const messages = JSON.parse(stdout).findings.map(({ message }) => message);
  expect(messages).toContain('NATS answers.');
  expect(messages).toContainEqual(expect.stringMatching(/Postgres cannot be used: password/));
  expect([status, stdout.includes(url.password)]).toEqual([1, false]);
});
