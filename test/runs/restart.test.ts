import { afterAll, beforeAll, expect, it } from '@jest/globals';
import { supervisorService } from '#services/subagent-supervisor';
import { type Plane, startPlane } from '#testing';
import { failure, loopsOf } from './stage.ts';

let plane: Plane;

beforeAll(async () => {
  const tenant = { agents: { main: {} } };
  plane = await startPlane({
    config: { tenants: { killed: tenant, drained: tenant, down: tenant } },
  });
});
afterAll(() => plane?.stop());

it('fails closed for runs while no supervisor is up, and leaves other calls alone', async () => {
  const { main, as } = loopsOf(plane, 'down');
  const [ofRun, written] = await Promise.all([
    as('main', { run_id: 'any' }).call('datetime'),
    main.call('write_file', { path: 'a.txt', content: 'a', deliver: true }),
  ]);
  expect(ofRun).toMatchObject(failure('unavailable'));
  expect(written).toMatchObject({ is_error: false, for_llm: expect.stringContaining('not sent') });
});

it('carries a blocked call, a result and a delivery over the death of the supervisor', async () => {
  const { tenant, main, claim, peek, finish, within, deliveries } = loopsOf(plane, 'killed');
  const doomed = await plane.spawn('subagent-supervisor');
  await main.call('spawn', { task: 'in the background' });
  await main.call('message', { message: 'on its way' });
  const background = await claim({ lease_ms: 600_000 });
  const blocked = main.call('spawn', { action: 'run', task: 'blocking' });
  const blocking = await claim({ lease_ms: 600_000 });
  await within(blocking).names();
  await doomed.kill();
  expect(await within(blocking).call('session_status')).toMatchObject(failure('denied'));

  const successor = await plane.start(supervisorService);
  await finish(blocking, { result: 'one' });
  await finish(background, { result: 'two' });
  expect((await blocked).structured).toMatchObject({ id: blocking.run_id, result: 'one' });
  const result = await claim();
  expect(result.message).toContain('two');
  await finish(result);
  expect(await peek()).toBeUndefined();
  expect(await deliveries()).toMatchObject([{ text: 'on its way' }]);
  const { stdout } = await plane.cli(['runs', '--tenant', tenant, '--kind', 'subagent', '--json']);
  expect(JSON.parse(stdout)).toMatchObject([{ result: 'one' }, { result: 'two' }]);
  expect((await plane.cli(['runs', 'show', blocking.run_id, '--tenant', tenant])).stdout).toContain(
    'result: one',
  );
  await successor.stop();
});

it('moves a blocked call to another replica when its own stops', async () => {
  const { main, claim, finish } = loopsOf(plane, 'drained');
  const leaving = await plane.start(supervisorService);
  const [claimed, blocked] = [
    claim({ lease_ms: 600_000 }),
    main.call('spawn', { action: 'run', task: 'blocking' }),
  ];
  const child = await claimed;
  await plane.start(supervisorService);
  await leaving.stop();
  await finish(child, { result: 'made it' });
  expect((await blocked).structured.result).toBe('made it');
});
