import { afterAll, beforeAll, expect, it } from '@jest/globals';
import { secureCliExecService } from '#services/secure-cli-exec';
import { supervisorService } from '#services/subagent-supervisor';
import { eventually, type Plane, startPlane } from '#testing';
import { loopsOf } from '../runs/stage.ts';
import { adminOf } from './admin.ts';

let plane: Plane;
let tenants = 0;
beforeAll(async () => {
  plane = await startPlane({
    config: { sandbox: { backend: 'host' } },
    services: [supervisorService, secureCliExecService],
    env: { TOOLPLANE_COMMANDS_PER_TENANT: '1' },
  });
});
afterAll(() => plane?.stop());

async function newTenant() {
  const tenant = `tenant${(tenants += 1)}`;
  const links = [{ source: 'main', target: 'helper', direction: 'outbound' }];
  await plane.apply({ tenants: { [tenant]: { agents: { main: {}, helper: {} }, links } } });
  const { info, key } = await adminOf(plane).post(`tenants/${tenant}/keys`, {
    name: 'doomed',
    kind: 'agent',
  });
  const loops = loopsOf(plane, tenant);
  const change = async (method, route, body?) => {
    expect((await loops.admin(method, route, body)).status).toBe(200);
    await plane.settle();
  };
  const outcome = (call_id, wait_ms = 60_000) => loops.ask('calls.get', { call_id, wait_ms });
  const revoke = () => change('DELETE', `/keys/${info.id}`);
  return { ...loops, doomed: loopsOf(plane, tenant, key).main, change, revoke, outcome };
}

it('cancels the running calls of a disabled agent, and then of its disabled tenant', async () => {
  const { as, change, outcome } = await newTenant();
  for (const agent of ['main', 'helper']) {
    await as(agent).call('wait', { timeMs: 100_000 }, { call_id: agent, wait_ms: 0 });
  }
  const cancelled = { code: 'cancelled', message: expect.stringContaining('switched off') };
  await change('PATCH', '/agents/main', { enabled: false });
  expect((await outcome('main')).error).toEqual(cancelled);
  expect((await outcome('helper', 0)).state).toBe('running');
  await change('PATCH', '', { enabled: false });
  expect((await outcome('helper')).error).toEqual(cancelled);
});

it('cancels the queued runs of a revoked key, and tells their parent', async () => {
  const { main, doomed, revoke, claim } = await newTenant();
  await doomed.call('spawn', { task: 'revoked' });
  await main.call('spawn', { task: 'kept' });
  await revoke();
  expect((await claim()).message).toBe('kept');
  expect(await claim()).toMatchObject({
    kind: 'result',
    message: expect.stringMatching(/cancelled.*\n.*revoked before/),
  });
});

it('cancels a queued delegation whose link is removed', async () => {
  const { main, change, claim } = await newTenant();
  expect(
    (await main.call('delegate', { agent_key: 'helper', task: 'work' })).error,
  ).toBeUndefined();
  await change('DELETE', '/links/main/helper');
  expect(await claim()).toMatchObject({
    kind: 'result',
    message: expect.stringContaining('revoked'),
  });
});

it('does not start a command whose key was revoked while it waited its turn', async () => {
  const { main, doomed, revoke, outcome, ask } = await newTenant();
  const files = async () => (await main.call('list_files')).for_llm;
  await main.call('exec', { command: 'touch first; sleep 50' }, { call_id: 'first', wait_ms: 0 });
  await eventually(async () => expect(await files()).toContain('first'));
  await doomed.call('exec', { command: 'touch second' }, { call_id: 'second', wait_ms: 0 });
  await revoke();
  await ask('calls.cancel', { call_id: 'first' });
  expect((await outcome('second')).error.message).toContain('did not start');
  expect(await files()).not.toContain('second');
});
