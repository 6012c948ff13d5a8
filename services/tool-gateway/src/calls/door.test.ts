import { afterEach, beforeEach, expect, it, jest } from '@jest/globals';
import { makeSnapshot } from '#config';
import { Fault } from '#contracts';
import { metricsPage, startTelemetry } from '#telemetry';
import { Door } from './door.ts';
import { Slots } from './slots.ts';
import { accessOf } from './testing/attempts.ts';

const accessTo = (tenant, tools = {}) => ({
  ...accessOf(),
  tenant,
  snapshot: makeSnapshot({ tenant, config: { tools } }),
});
const [acme, beta] = [accessTo('acme'), accessTo('beta')];
const narrow = accessTo('narrow', { max_concurrent_calls: 1 });
const times = (count, make) => Array.from({ length: count }, make);

let slots: Slots;
let door: Door;
let served: string[];
let isRevoked: boolean;
beforeEach(() => {
  [slots, served, isRevoked] = [new Slots(), [], false];
  const find = (_tenant, callId) => callId === 'running';
  const reenter = async (tenant) => {
    if (isRevoked) throw new Fault('denied', 'Revoked.');
    return [acme, beta, narrow].find((access) => access.tenant === tenant);
  };
  door = new Door(slots, { find } as never, { reenter } as never);
});
afterEach(() => void jest.restoreAllMocks());

const knock = (access, more = {}, name = access.tenant) =>
  door.pass(
    { access, bytes: 100, calls: 1, ...more },
    () => (served.push(name), 'served'),
    ({ code }) => code,
  );
const shedOf = async (knocks) =>
  (await Promise.all(knocks)).filter((reply) => reply === 'overloaded').length;

it.each([
  ['small requests', {}, 32 + 1_024],
  ['the largest requests', { bytes: 900 * 1024 }, 3 + 69],
  ['the largest batches', { calls: 128 }, 2 + 64],
])('serves a turn and a line of %s, sheds the next, and recovers', async (_name, size, room) => {
  expect(await shedOf(times(room + 5, () => knock(acme, size)))).toBe(5);
  expect(served).toHaveLength(room);
  expect(await knock(acme, size)).toBe('served');
});

it("puts a neighbour, a follow-up and a running call's retry ahead of a flood", async () => {
  const flood = times(2_000, () => knock(acme));
  const others = [
    knock(beta),
    knock(acme, { calls: 0, followsUp: true }, 'follow-up'),
    knock(acme, { callId: 'running' }, 'retry'),
  ];
  expect(await shedOf(others)).toBe(0);
  await Promise.all(flood);
  expect(served.slice(32, 35)).toEqual(['beta', 'follow-up', 'retry']);
});

it.each([
  [64, 32],
  [65, 4],
])('with %i waiting, lets in %i at a turn', async (waiting, turn) => {
  const knocks = times(32 + waiting, () => knock(acme));
  await new Promise(setImmediate);
  expect(served).toHaveLength(32 + turn);
  expect(await shedOf(knocks)).toBe(0);
});

it('sheds calls past a share only after 100 refusals in a second, and while it is used up', async () => {
  const now = jest.spyOn(performance, 'now').mockReturnValue(0);
  const refuse = () => expect(() => slots.work(narrow.snapshot)).toThrow('max_concurrent_calls');
  let release = slots.work(narrow.snapshot);
  times(99, refuse);
  expect(await knock(narrow)).toBe('served');
  refuse();
  expect(await knock(narrow)).toBe('overloaded');
  expect(await knock(narrow, { calls: 0 })).toBe('served');
  expect(await knock(beta)).toBe('served');

  release();
  await new Promise(setImmediate);
  expect(await Promise.all([knock(narrow), knock(narrow)])).toEqual(['served', 'overloaded']);
  release = slots.work(narrow.snapshot);
  now.mockReturnValue(1_000);
  expect(await knock(narrow)).toBe('served');
});

it('counts what it sheds, by tenant and reason', async () => {
  const telemetry = await startTelemetry('test', (line) => line);
  const shed = await shedOf(times(1_100, () => knock(acme)));
  const page = await metricsPage().finally(() => telemetry.stop());
  expect(shed).toBe(44);
  expect(page).toContain('toolplane_requests_shed_total{toolplane_tenant="acme",reason="line"} 44');
});

it('checks the key again for a request that has waited', async () => {
  const knocks = times(33, () => knock(acme));
  isRevoked = true;
  await expect(knocks[32]).rejects.toThrow('Revoked.');
  expect(served).toHaveLength(32);
});

it('bounds the requests that a tenant keeps open', async () => {
  const never = new Promise(() => undefined);
  const stay = () =>
    new Promise((entered) => {
      void door.pass({ access: acme, bytes: 1 }, () => (entered('in'), never), entered);
    });
  for (let round = 0; round < 16; round += 1) {
    expect(new Set(await Promise.all(times(1_024, stay)))).toEqual(new Set(['in']));
  }
  expect(await knock(acme)).toBe('overloaded');
  expect(await knock(acme, { calls: 0, followsUp: true })).toBe('served');
});
