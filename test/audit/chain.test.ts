import { afterAll, beforeAll, describe, expect, it } from '@jest/globals';
import { Retention, Verifier } from '#journal';
import { gatewayService } from '#services/tool-gateway';
import { eventually, type Plane, startPlane } from '#testing';
import { adminOf } from '../admin/admin.ts';
import { sealed, verify } from './audit.ts';
import { describeRelay, RELAY_TENANTS } from './relay.suite.ts';

const DAY_MS = 24 * 3_600_000;
const EVENTS = 'gateway.call_events';
const SEALS = 'gateway.audit_seals';
const THE_CALL =
  'tenant = $1 AND stream_id = (SELECT min(stream_id) FROM gateway.call_events WHERE tenant = $1)';

const TAMPERINGS = [
  ['changed', `UPDATE ${EVENTS} SET data = replace(data, 'datetime', 'wait') WHERE ${THE_CALL}`],
  ['changed', `UPDATE ${EVENTS} SET payload = payload || ' ' WHERE ${THE_CALL}`],
  ['changed', `UPDATE ${EVENTS} SET payload = NULL WHERE ${THE_CALL}`],
  ['changed', `UPDATE ${EVENTS} SET at = at + '1 microsecond' WHERE ${THE_CALL}`],
  ['changed', `UPDATE ${EVENTS} SET outcome = 'denied' WHERE ${THE_CALL} AND version = 2`],
  ['removed', `DELETE FROM ${EVENTS} WHERE ${THE_CALL}`],
  ['removed', `DELETE FROM ${EVENTS} WHERE tenant = $1`],
  [
    'inserted',
    `INSERT INTO ${EVENTS} SELECT stream_id, 9, tenant, type, at, data FROM ${EVENTS} WHERE ${THE_CALL} LIMIT 1`,
  ],
  ['broken_chain', `DELETE FROM ${SEALS} WHERE tenant = $1 AND sequence = 1`],
  ['broken_chain', `UPDATE ${SEALS} SET entries = '' WHERE tenant = $1 AND sequence = 1`],
  [
    'broken_chain',
    `INSERT INTO gateway.audit_checkpoints VALUES ($1, 1, '', 9000000000000, 'forged')`,
  ],
].map(([kind, sql], index) => ({ kind, sql, tenant: `t${index}` }));

const names = [...TAMPERINGS.map(({ tenant }) => tenant), 'busy', 'cut', 'tail', 'sheet', 'old'];

let plane: Plane;
beforeAll(async () => {
  const tenants = Object.fromEntries(
    [...names, ...RELAY_TENANTS].map((name) => [name, { agents: { a: {} } }]),
  );
  plane = await startPlane({ config: { tenants } });
});
afterAll(() => plane?.stop());

async function record(tenant) {
  await plane.as(tenant, 'a').call('datetime');
  return sealed(plane, tenant);
}

describe('verification', () => {
  it('accepts what two replicas wrote at once, refusals and odd text included', async () => {
    const replica = await plane.start(gatewayService);
    const agent = plane.as('busy', 'a');
    for (let round = 0; round < 5; round += 1) {
      await Promise.all([
        ...Array.from({ length: 10 }, () => agent.call('datetime')),
        agent.call('write_file', { path: 'odd', content: 'a\0b\ud800' }),
        agent.call('no\ud800such\ntool'),
      ]);
    }
    await replica.stop();
    const { counts, findings } = await sealed(plane, 'busy');
    expect(findings).toEqual([]);
    const [{ count }] = await plane.database.query(
      `SELECT count(*) FROM ${EVENTS} WHERE tenant = 'busy'`,
    );
    expect(count).toBeGreaterThanOrEqual(110);
    expect(counts.verified).toBe(count);
  });

  it('comes to the same in many short pages', async () => {
    const pages: any[] = [];
    do {
      const page_token = pages.at(-1)?.next_page_token;
      pages.push(await plane.gateway.get(Verifier).verify('busy', { page_token }, 0));
    } while (pages.at(-1).next_page_token);
    expect(pages.length).toBeGreaterThan(2);
    expect(pages.at(-1).counts.verified).toBe((await verify(plane, 'busy')).counts.verified);
  });

  it.each(TAMPERINGS)('reports $kind after $sql', async ({ kind, sql, tenant }) => {
    await record(tenant);
    expect((await record(tenant)).findings).toEqual([]);
    await plane.database.query(sql, [tenant]);
    expect((await verify(plane, tenant)).findings).toContainEqual(
      expect.objectContaining({ kind }),
    );
  });

  it('finds a journal that was cut short, given a head from before', async () => {
    const first = await record('cut');
    await record('cut');
    const head = (await plane.cli(['audit', 'head', '--tenant', 'cut'])).stdout.trim();
    const check = () => plane.cli(['audit', 'verify', '--tenant', 'cut', '--head', head]);
    expect(await check()).toMatchObject({ status: 0, stdout: expect.stringContaining('intact') });
    await plane.database.query(`DELETE FROM ${SEALS} WHERE tenant = 'cut' AND sequence > $1`, [
      first.counts.seals,
    ]);
    await plane.database.query(`DELETE FROM ${EVENTS} WHERE tenant = $1 AND NOT (${THE_CALL})`, [
      'cut',
    ]);
    expect((await verify(plane, 'cut')).findings).toEqual([]);
    expect(await check()).toMatchObject({
      status: 1,
      stdout: expect.stringContaining('head_missing'),
    });
  });

  it('counts the tail that waits for its seal', async () => {
    await plane.database.transaction(async (tx) => {
      await tx.lock(`relay ${EVENTS}`);
      await plane.as('tail', 'a').call('datetime');
      expect((await verify(plane, 'tail')).counts).toMatchObject({ unsealed: 2, findings: 0 });
    });
    expect((await sealed(plane, 'tail')).counts).toMatchObject({ verified: 2, findings: 0 });
  });
});

describe('an export', () => {
  beforeAll(() =>
    plane.as('sheet', 'a', { user_id: '=1+1' }).call('datetime', {}, { call_id: '@a,"b"' }),
  );

  it("has a line for each of the tenant's events", async () => {
    const { stdout } = await plane.cli(['audit', 'export', '--tenant', 'sheet']);
    const common = { tenant: 'sheet', call_id: '@a,"b"', user_id: '=1+1', tool: 'datetime' };
    expect(
      stdout
        .trim()
        .split('\n')
        .map((line) => JSON.parse(line)),
    ).toMatchObject([
      { ...common, version: 1, verdict: 'allow', payload: { steps: [{ step: 'verdict' }] } },
      { ...common, version: 2, outcome: 'ok' },
    ]);
  });

  it('keeps cells text in a spreadsheet', async () => {
    const { body } = await plane.http('GET', '/v1/admin/tenants/sheet/audit/export?format=csv');
    expect(body.split('\r\n')[1]).toContain(`,"'@a,""b""","a","'=1+1","datetime",`);
  });

  it('is refused for a tenant or a format that does not exist', async () => {
    expect((await adminOf(plane).get('tenants/nobody/audit/export')).status).toBe(404);
    expect((await adminOf(plane).get('tenants/sheet/audit/export?format=xls')).status).toBe(400);
  });
});

describeRelay(() => plane);

// Last, since it drops every tenant's calls.
it('goes on from a checkpoint after retention', async () => {
  await record('old');
  const { head } = await record('old');
  const retention = plane.gateway.get(Retention);
  await eventually(async () => {
    await retention.prune(Date.now() + DAY_MS);
    expect(await plane.database.query(`SELECT FROM ${EVENTS}`)).toEqual([]);
  });
  expect(await verify(plane, 'old', `?head=${head}`)).toMatchObject({
    counts: { seals: 1, verified: 0, findings: 0 },
    pruned_before: expect.stringMatching(/T00:00:00/),
    head,
  });
});
