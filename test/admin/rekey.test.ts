import { randomBytes } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, expect, it } from '@jest/globals';
import { policyService } from '#services/policy';
import { gatewayService } from '#services/tool-gateway';
import { type Plane, startPlane } from '#testing';
import { sealed } from '../audit/audit.ts';
import { adminOf } from './admin.ts';

const PACE_MS = 10;
const valueOf = (index: number) => `value-number-${index}-of-many`;
const secrets = Object.fromEntries(
  Array.from({ length: 450 }, (_, index) => [`name${index}`, valueOf(index)]),
);
const rules = [
  { name: 'hold', tools: ['write_file'], when: 'args.path == "held"', verdict: 'ask' },
];

let plane: Plane;
beforeAll(async () => {
  const acme = { secrets, tools: { rules }, agents: { coder: {} } };
  plane = await startPlane({ config: { tools: { rate_limit_per_hour: 0 }, tenants: { acme } } });
});
afterAll(() => plane?.stop());

it('changes the encryption key beside calls and writes, and loses nothing', async () => {
  const [oldKey, newKey] = [plane.env.TOOLPLANE_ENCRYPTION_KEYS, randomBytes(32).toString('hex')];
  const [coder, admin] = [plane.as('acme', 'coder'), adminOf(plane)];
  await coder.call('write_file', { path: 'a', content: `is ${valueOf(449)}` });
  await coder.call('write_file', { path: 'held', content: 'sealed before' }, { call_id: 'held' });

  let [isBusy, written] = [true, 0];
  const repeat = async (work: () => Promise<unknown>) => {
    const answers = new Set();
    while (isBusy) answers.add(await work().finally(() => sleep(PACE_MS)));
    return [...answers];
  };
  const traffic = Promise.all([
    repeat(async () => (await coder.call('read_file', { path: 'a' })).for_llm),
    repeat(async () => {
      const value = `changed-to-${(written += 1)}`;
      const { status, error } = await admin.put('tenants/acme/secrets/name0', { value });
      return error ?? status;
    }),
  ]);
  let policy = plane.services.policy!;
  const rollOut = async (...keys: string[]) => {
    const next = await plane.start(policyService, { TOOLPLANE_ENCRYPTION_KEYS: keys.join() });
    await policy.stop();
    policy = next;
  };
  try {
    await rollOut(oldKey, newKey);
    await rollOut(newKey, oldKey);
    expect((await plane.cli(['secrets', 'rekey'])).stdout).toMatch(/unused/);
    await rollOut(newKey);
  } finally {
    isBusy = false;
  }
  expect(await traffic).toEqual([['is [REDACTED]'], [200]]);

  await plane.gateway.stop();
  plane.gateway.httpUrl = (await plane.start(gatewayService)).httpUrl;
  await coder.call('write_file', { path: 'b', content: `changed-to-${written}` });
  expect((await coder.call('read_file', { path: 'b' })).for_llm).toBe('[REDACTED]');
  await adminOf(plane).post('tenants/acme/approvals/held/approve', { wait_ms: 30_000 });
  expect((await coder.call('read_file', { path: 'held' })).for_llm).toBe('sealed before');
  expect((await sealed(plane, 'acme')).findings).toEqual([]);
});
