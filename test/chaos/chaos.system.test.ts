import { afterAll, beforeAll, describe, expect, it } from '@jest/globals';
import { eventually } from '#testing';
import { CHECKS, type Promised } from './checker.ts';
import { type Cluster, startCluster } from './cluster.ts';
import { CAN_MOUNT } from './disks.ts';
import { type Evidence, gather, type Witnesses } from './evidence.ts';
import { readOptions } from './options.ts';
import { type Outside, startOutside } from './outside.ts';
import { Records } from './records.ts';
import { runChaos } from './run.ts';
import { SABOTAGE } from './sabotage.ts';
import { configFor, LIMITS } from './tenants.ts';

const options = readOptions();
/** A last resort: most waits inside have a limit of their own, which says what was stuck. */
const RUN_MS_MAX = options.isFull ? 24 * 3_600_000 : 900_000;
const BREACHES_SHOWN_MAX = 20;
const DAY_MS = 24 * 3_600_000;
const REPLY_MS_MAX = 90_000;

const records = options.isFull ? new Records() : undefined;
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
    'secure-cli-exec': replicas,
  });
  witnesses = await runChaos(cluster, outside, options, records);
  await records?.keepWitnesses(witnesses);
  evidence = await gather(witnesses);
  records?.keepEvidence(evidence);
}, RUN_MS_MAX);

afterAll(async () => {
  if (cluster) records?.keepLogs(cluster);
  await cluster?.stop();
  outside?.stop();
});

describe(`through ${options.faults} faults, with seed ${options.seed}`, () => {
  it.each(promises)('%s', (promise) => {
    expect([...CHECKS[promise](evidence)].slice(0, BREACHES_SHOWN_MAX)).toEqual([]);
  });

  it('every call is answered, and all work is finished unaided', () => {
    expect(witnesses.troubles).toEqual([]);
  });

  if (!options.isFull) {
    it('every kind of disk was full, which needs root on Linux', () => {
      expect(evidence.faults.filter((kind) => kind.startsWith('fill'))).toHaveLength(3);
    });
  }

  it('no service dies by itself', () => {
    expect(cluster.members.flatMap(({ crashes }) => crashes)).toEqual([]);
  });
});

describe('after sabotage, the checker no longer finds that', () => {
  const expected = new Map<Promised, string[]>();
  let spoiled: Evidence;
  beforeAll(async () => {
    for (const promise of promises) {
      records?.say(`sabotage: ${promise}`);
      expected.set(promise, [await SABOTAGE[promise](witnesses)].flat());
    }
    spoiled = await gather(witnesses, evidence.calls);
  }, RUN_MS_MAX);

  it.each(promises)('%s', (promise) => {
    const breaches = [...CHECKS[promise](spoiled)].join('\n');
    for (const words of expected.get(promise)!) expect(breaches).toContain(words);
  });
});

describe('in a calm', () => {
  const exec = (user_id: string, args: object) =>
    witnesses.caller.call('calm', 'exec', () => args, { context: { user_id } });

  if (CAN_MOUNT) {
    it('a full disk starts no process whose loss could not be told', async () => {
      const start = () => exec('late', { command: 'sleep 600', background: true });
      const { error } = await cluster.disks!.workspaces.whileFull(start);
      expect(error?.message).toContain('could not be noted');
    });
  }

  it('a step of the clock during a call changes nothing of its duration', async () => {
    const running = exec('timed', { command: 'touch begun; until [ -e end ]; do sleep 0.1; done' });
    await eventually(async () =>
      expect(await exec('timed', { command: 'ls begun' })).not.toHaveProperty('error'),
    );
    for (const member of cluster.members) member.setClock(DAY_MS);
    await exec('timed', { command: 'touch end' });
    expect(await running).not.toHaveProperty('error');
    const longest = `SELECT max((data::json->>'duration_ms')::bigint) AS ms FROM gateway.call_events`;
    const [{ ms }] = await cluster.database.query<any>(longest);
    expect(ms).toBeLessThan(DAY_MS);
  });
});

describe('at ten times its share', () => {
  /** One call, and no second try. */
  async function codeOf(tenant: string, tool: string, args = {}): Promise<string> {
    const body = { tool, args, context: { agent_id: 'main' } };
    return (await cluster.ask(tenant, 'tools.call', body, REPLY_MS_MAX)).error?.code ?? 'ok';
  }

  it('a tenant is told overloaded at once, others are served, and then so is it', async () => {
    const room = LIMITS.concurrentCalls * cluster.gateways.length;
    const answers: string[] = [];
    const calls = Array.from({ length: room * 10 }, async () =>
      answers.push(await codeOf('narrow', 'exec', { command: 'sleep 600' })),
    );
    // The calls that got in cannot end yet, so these refusals waited for none of them.
    await eventually(() => expect(answers.length).toBeGreaterThanOrEqual(room * 9));
    expect(new Set(answers)).toEqual(new Set(['overloaded']));
    expect(await codeOf('flood', 'datetime')).toBe('ok');

    await eventually(async () => {
      await cluster.admin('narrow', 'calls/cancel', { agent_id: 'main' });
      expect(answers).toHaveLength(calls.length);
    });
    await eventually(async () => expect(await codeOf('narrow', 'datetime')).toBe('ok'));
  });
});
