import { afterAll, afterEach, beforeAll, expect, it } from '@jest/globals';
import { supervisorService } from '#services/subagent-supervisor';
import { eventually, type Plane, startPlane, TestClock } from '#testing';
import { Sweeper } from '../../services/subagent-supervisor/src/coordination/sweeper.ts';
import { type LossyProxy, startLossyProxy } from '../support/lossy-proxy.ts';
import { failure, loopsOf } from './stage.ts';

/** Longer than a supervisor tries to read a commit back, or may be away unnoticed. */
const OUTAGE_MS = 9_000;

const clock = new TestClock();
let plane: Plane;
let line: LossyProxy;
let supervisor: Awaited<ReturnType<Plane['start']>>;

beforeAll(async () => {
  const tenant = { agents: { main: {} } };
  plane = await startPlane({ clock, config: { tenants: { once: tenant, leased: tenant } } });
  line = await startLossyProxy(plane.servers.databaseUrl);
  supervisor = await plane.start(supervisorService, { TOOLPLANE_DATABASE_URL: line.url });
});
afterEach(() => line.mend());
afterAll(async () => {
  await plane?.stop();
  line?.stop();
});

const cutAtCommit = () => line.loseAnswerTo('COMMIT', { after: 'appended', thenCut: true });
const outage = () => new Promise((resolve) => setTimeout(resolve, OUTAGE_MS));

it('does not call a job unavailable that it may have added', async () => {
  const { main } = loopsOf(plane, 'once');
  const job = { name: 'daily', message: 'Report', schedule: { kind: 'every', everyMs: 864e5 } };
  cutAtCommit();
  expect(await main.call('cron', { action: 'add', job })).toMatchObject(failure('outcome_unknown'));
  expect(await main.call('cron', { action: 'add', job })).toMatchObject(failure('unavailable'));
  line.mend();
  const list = async () => (await main.call('cron', { action: 'list' })).structured.count;
  expect(await eventually(list)).toBe(1);
});

it('sees a spawn through an outage, and gives workers time to renew after it', async () => {
  const { main, ask, admin, renew } = loopsOf(plane, 'leased');
  const { run: turn } = await ask('runs.begin', { context: main.context, lease_ms: 600_000 });
  cutAtCommit();
  const losses = line.losses();
  const spawning = main.call('spawn', { task: 'Count' });
  await eventually(() => expect(line.losses()).toBe(losses + 1));
  await outage();
  clock.advance(600_000);
  line.mend();

  await plane.settle();
  await eventually(() => supervisor.get(Sweeper).sweep());
  expect(await renew(turn)).toMatchObject({ cancelled: false });
  expect((await spawning).structured).toMatchObject({ status: 'accepted' });
  expect((await admin('GET', '/runs?kind=subagent')).body.items).toHaveLength(1);
});
