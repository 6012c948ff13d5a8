import { afterAll, beforeAll, describe, expect, it } from '@jest/globals';
import { eventually } from '#testing';
import { CHECKS, type Promised } from './checker.ts';
import { type Cluster, startCluster } from './cluster.ts';
import { type Evidence, gather, type Witnesses } from './evidence.ts';
import { readOptions, say } from './options.ts';
import { type Outside, startOutside } from './outside.ts';
import { bypassProxies, measureOverload, type Timed, timed } from './overload.ts';
import { runChaos, saveLogs, summaryOf } from './run.ts';
import { SABOTAGE } from './sabotage.ts';
import { configFor, LIMITS } from './tenants.ts';

const options = readOptions();
/** A last resort: most waits inside have a limit of their own, which says what was stuck. */
const RUN_MS_MAX = options.isFull ? 24 * 3_600_000 : 900_000;
const BREACHES_SHOWN_MAX = 20;

const report = options.isFull ? say : () => undefined;
const promises = Object.keys(CHECKS) as Promised[];
let outside: Outside;
let cluster: Cluster;
let witnesses: Witnesses;
let evidence: Evidence;

beforeAll(async () => {
  const { replicas } = options;
  outside = await startOutside();
  cluster = await startCluster(configFor(outside.url), {
    'tool-gateway': Math.max(replicas, 2),
    'subagent-supervisor': replicas,
    'team-board': replicas,
  });
  witnesses = await runChaos(cluster, outside, options, report);
  evidence = await gather(witnesses);
  report(summaryOf(evidence));
}, RUN_MS_MAX);

afterAll(async () => {
  if (cluster && options.isFull) say(`The services' logs are in ${await saveLogs(cluster)}`);
  await cluster?.stop();
  outside?.stop();
});

describe(`through ${options.faults} faults, with seed ${options.seed}`, () => {
  it.each(promises)('%s', (promise) => {
    expect([...CHECKS[promise](evidence)].slice(0, BREACHES_SHOWN_MAX)).toEqual([]);
  });

  it('no service dies by itself', () => {
    expect(cluster.members.flatMap(({ crashes }) => crashes)).toEqual([]);
  });
});

describe('after sabotage, the checker no longer finds that', () => {
  const expected = new Map<Promised, string>();
  let spoiled: Evidence;
  beforeAll(async () => {
    for (const promise of promises) expected.set(promise, await SABOTAGE[promise](witnesses));
    spoiled = await gather(witnesses);
  }, RUN_MS_MAX);

  it.each(promises)('%s', (promise) => {
    expect([...CHECKS[promise](spoiled)].join('\n')).toContain(expected.get(promise));
  });
});

describe('at ten times its share', () => {
  it('a tenant is told overloaded at once, others are served, and then so is it', async () => {
    const blocking = { tenant: 'narrow', tool: 'exec', args: { command: 'sleep 600' } };
    const room = LIMITS.concurrentCalls * cluster.gateways.length;
    const answers: Timed[] = [];
    const calls = Array.from({ length: room * 10 }, async () =>
      answers.push(await timed(cluster, blocking)),
    );
    // The calls that got in cannot end yet, so these refusals waited for none of them.
    await eventually(() => expect(answers.length).toBeGreaterThanOrEqual(room * 9));
    expect(new Set(answers.map(({ code }) => code))).toEqual(new Set(['overloaded']));
    expect((await timed(cluster, { tenant: 'flood', tool: 'datetime' })).code).toBe('ok');

    await eventually(async () => {
      await cluster.admin('narrow', 'calls/cancel', { agent_id: 'main' });
      expect(answers).toHaveLength(calls.length);
    });
    await eventually(async () =>
      expect((await timed(cluster, { tenant: 'narrow', tool: 'datetime' })).code).toBe('ok'),
    );
  });
});

// These only measure, and keep both cores busy for some seconds.
if (options.isFull) {
  describe('at ten times capacity', () => {
    beforeAll(() => bypassProxies(cluster));

    it.each([
      { tenant: 'narrow', tool: 'exec', args: { command: 'sleep 0.2' }, inFlight: 4 },
      { tenant: 'flood', tool: 'exec', args: { command: 'true' }, inFlight: 64 },
      { tenant: 'flood', tool: 'list_files', inFlight: 64 },
    ])('a burst of $tool from $tenant is answered in full', async ({ inFlight, ...work }) => {
      const { results, report } = await measureOverload(cluster, work, inFlight);
      say(report);
      expect(new Set(results.map(({ code }) => code))).toEqual(new Set(['ok', 'overloaded']));
    });
  });
}
