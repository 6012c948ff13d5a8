import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, expect, it } from '@jest/globals';
import { eventually, type Plane, startPlane } from '#testing';
import { skewedBy } from '../support/skewed-clock.ts';
import { failure, loopsOf } from './stage.ts';

let plane: Plane;
let tenants = 0;

// Every test here runs with one service's clock fast, and another's slow.
beforeAll(async () => {
  plane = await startPlane();
  await Promise.all([
    plane.spawn('subagent-supervisor', skewedBy(45_000)),
    plane.spawn('secure-cli-exec', skewedBy(-45_000)),
  ]);
});
afterAll(() => plane?.stop());

async function newTenant() {
  const tenant = `tenant${(tenants += 1)}`;
  await plane.apply({ tenants: { [tenant]: { agents: { main: {} } } } });
  return loopsOf(plane, tenant);
}

/** Sends a claim over HTTP. Returns how to hang up. */
function claimOverHttp(tenant: string, queue: 'runs' | 'deliveries') {
  const line = new AbortController();
  const asked = fetch(`${plane.gateway.httpUrl}/v1/${queue}/claim`, {
    method: 'POST',
    headers: { authorization: `Bearer ${plane.keys[tenant]!.api_key}` },
    body: JSON.stringify({ wait_ms: 60_000, lease_ms: 600_000 }),
    signal: line.signal,
  }).catch(() => undefined);
  return () => (line.abort(), asked);
}

it("goes by the database's clock, and has doctor name those that differ", async () => {
  const { main, claim } = await newTenant();
  const add = (name: string, inMs: number) =>
    main.call('cron', {
      action: 'add',
      job: { name, message: name, schedule: { atMs: Date.now() + inMs } },
    });
  expect((await add('later', 40_000)).error).toBeUndefined();
  const soon = (await add('soon', 4_000)).structured.job;
  expect((await claim()).message).toBe('soon');
  expect(Date.now()).toBeGreaterThanOrEqual(soon.nextRunAtMs - 5);
  expect((await main.call('exec', { command: 'echo on time' })).for_llm).toContain('on time');

  const { stdout } = await plane.cli(['doctor']);
  expect(stdout).toMatch(/^warning +clocks +.*45 s ahead.*subagent-supervisor/m);
  expect(stdout).toMatch(/^warning +clocks +.*45 s behind.*secure-cli-exec/m);
});

it('gives nothing to a claim whose caller has gone', async () => {
  const { tenant, main, claim, ask } = await newTenant();
  const hangUps = [claimOverHttp(tenant, 'runs'), claimOverHttp(tenant, 'deliveries')];
  await sleep(300);
  await Promise.all(hangUps.map((hangUp) => hangUp()));
  await main.call('spawn', { task: 'Count' });
  await main.call('message', { message: 'Hello' });
  expect(await claim()).toMatchObject({ message: 'Count', attempt: 1 });
  expect((await ask('deliveries.claim', { wait_ms: 30_000 })).delivery).toMatchObject({
    attempt: 1,
  });
});

it('answers while Postgres is paused, and then neither loses nor repeats anything', async () => {
  const { tenant, main, claim, ask } = await newTenant();
  await main.call('spawn', { task: 'Count' });
  await main.call('message', { message: 'Hello' });
  const append = (call_id: string) => ({
    tool: 'write_file',
    args: { path: call_id, content: 'x', append: true },
    call_id,
  });

  // Postgres goes on only once all have answered, so one that waits for it fails the test.
  const [call, batch, unknown, claimed] = await plane.servers.whilePaused('postgres', async () => {
    const hangUp = claimOverHttp(tenant, 'deliveries');
    const answers = await Promise.all([
      main.ask('tools.call', { ...append('alone'), wait_ms: 2_000 }),
      main.ask('tools.batch', { calls: [append('first'), append('second')], wait_ms: 2_000 }),
      ask('calls.get', { call_id: 'other' }),
      ask('runs.claim', { lease_ms: 600_000 }),
    ]);
    await hangUp();
    return answers;
  });
  expect([call, ...batch.results].map(({ state }) => state)).toEqual([
    'running',
    'running',
    'not_started',
  ]);
  expect([unknown, claimed]).toEqual([failure('unavailable'), failure('unavailable')]);

  expect(await ask('calls.get', { call_id: 'alone', wait_ms: 30_000 })).toMatchObject({
    state: 'finished',
    is_error: false,
  });
  await main.ask('tools.call', append('alone'));
  expect((await main.call('read_file', { path: 'alone' })).for_llm).toBe('x');
  expect(await claim()).toMatchObject({ message: 'Count', attempt: 1 });
  expect((await ask('deliveries.claim', { wait_ms: 30_000 })).delivery).toMatchObject({
    attempt: 1,
  });
});

it('lets leases and commands outlast a pause of NATS, and still expires a dead worker', async () => {
  const { main, claim, ask, renew } = await newTenant();
  await main.call('spawn', { task: 'Dead' });
  await main.call('message', { message: 'Hello' });
  await main.call(
    'exec',
    { command: 'sleep 1; touch begun; sleep 5; echo done' },
    { call_id: 'long', wait_ms: 0 },
  );
  await eventually(async () => expect((await main.call('list_files')).for_llm).toContain('begun'));
  await claim({ lease_ms: 8_000 });
  const { run: healthy } = await main.ask('runs.begin', { lease_ms: 8_000 });
  const { delivery } = await ask('deliveries.claim', { lease_ms: 8_000 });

  await plane.servers.whilePaused('nats', () => sleep(12_000));
  await sleep(1_500);
  expect(await renew(healthy)).toMatchObject({ cancelled: false });
  expect(await ask('deliveries.ack', delivery)).toEqual({ state: 'delivered' });
  expect((await ask('calls.get', { call_id: 'long', wait_ms: 30_000 })).for_llm).toContain('done');
  expect(await claim()).toMatchObject({ message: 'Dead', attempt: 2 });
});

it('takes calls, and dates them rightly, on a gateway whose clock is slow', async () => {
  const { tenant, main, admin } = await newTenant();
  const { httpUrl: url } = await plane.spawn('tool-gateway', skewedBy(-45_000));
  const since = new Date(Date.now() - 1_000).toISOString();
  const body = { tool: 'exec', args: { command: 'echo on time' }, context: main.context };
  const key = plane.keys[tenant]!.api_key;
  expect((await plane.http('POST', '/v1/tools/call', { url, key, body })).body.for_llm).toContain(
    'on time',
  );
  expect((await admin('GET', `/calls?since=${since}`)).body.items).toHaveLength(1);
});
