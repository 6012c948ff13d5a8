import { afterAll, beforeAll, expect, it } from '@jest/globals';
import { Bus } from '#bus';
import { retryUntil } from '#concurrency';
import { ConfigCache } from '#config-cache';
import { Database, migrate } from '#event-store';
import { freePort } from '#local-servers';
import { ServiceSettings } from '#service';
import { policyService } from '#services/policy';
import { supervisorService } from '#services/subagent-supervisor';
import { boardService } from '#services/team-board';
import { gatewayService } from '#services/tool-gateway';
import { eventually, type Plane, startPlane } from '#testing';
import { ACME, exercise } from './workload.ts';

let plane: Plane;
beforeAll(async () => {
  const services = [supervisorService, boardService];
  plane = await startPlane({ config: { tenants: { acme: ACME } }, services });
});
afterAll(() => plane?.stop());

async function probes(url: string) {
  const [live, ready] = await Promise.all([fetch(`${url}/healthz`), fetch(`${url}/readyz`)]);
  return `${live.status} ${ready.status} ${(await ready.text()).trim()}`;
}
const untilProbes = (url: string, expected: string) =>
  eventually(async () => expect(await probes(url)).toBe(expected));

it('tries nothing again on the connections of a service that has stopped', async () => {
  const service = await plane.start(boardService);
  const [bus, database, config] = [
    service.get(Bus),
    service.get(Database),
    service.get(ConfigCache),
  ];
  await service.stop();
  const attempts: (() => Promise<unknown>)[] = [
    () => bus.exchange('toolplane.v1.tools.list', '{}', 1_000),
    () => config.credentials('acme', 'cli/git', 'u1'),
    () => database.query('SELECT'),
    () => database.transaction((tx) => tx.query('SELECT')),
  ];
  for (const attempt of attempts) {
    let tries = 0;
    const retrying = retryUntil(
      () => ((tries += 1), attempt()),
      () => tries > 1,
    );
    await expect(retrying).rejects.toMatchObject({ code: 'unavailable' });
    expect(tries).toBe(1);
  }
});

it('runs and starts on a database where the next release has added a column to every table', async () => {
  await exercise(plane);
  const { database } = new ServiceSettings(plane.env);
  const definitions = [policyService, supervisorService, boardService, gatewayService];
  for (const schema of definitions.flatMap(({ schemas }) => schemas!)) {
    const tables = await plane.database.query<{ name: string }>(
      `SELECT oid::regclass::text AS name FROM pg_class
       WHERE relnamespace = $1::regnamespace AND relkind IN ('r', 'p') AND NOT relispartition`,
      [schema.name],
    );
    const migrations = [...schema.migrations];
    for (const [step, { name }] of tables.entries()) {
      const sql = `ALTER TABLE ${name} ADD COLUMN added_later text`;
      migrations.push({ name: `Later${step}Step`, at: '2100-01-01T00:00:00Z', sql });
      expect(await migrate(database, { ...schema, migrations })).toEqual([`Later${step}Step`]);
    }
  }
  await exercise(plane);
  const { findings } = (await plane.http('GET', '/v1/admin/diagnosis')).body;
  const states = findings.filter(({ check }) => check === 'migrations').map(({ state }) => state);
  expect(new Set(states)).toEqual(new Set(['warning']));
  await (await plane.start(gatewayService)).stop();
});

it('starts before its servers and the policy service: alive at once, and ready after them', async () => {
  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  const { servers, services } = plane;
  await services.policy!.stop();
  let starting!: Promise<{ httpUrl?: string }>;
  await servers.restartNats({
    meanwhile: () =>
      servers.restartPostgres({
        async meanwhile() {
          starting = plane.start(gatewayService, { TOOLPLANE_HTTP_PORT: `${port}` });
          await untilProbes(url, '200 503 starting');
          const lost = '200 503 NATS is out of reach\nPostgres is out of reach';
          await untilProbes(plane.gateway.httpUrl!, lost);
        },
      }),
  });
  expect((await starting).httpUrl).toBe(url);
  await untilProbes(url, '200 503 the policy service is out of reach');
  await plane.start(policyService);
  for (const each of [url, plane.gateway.httpUrl!]) await untilProbes(each, '200 200 ok');
});
