import { randomBytes } from 'node:crypto';
import fs from 'node:fs/promises';
import os from 'node:os';
import path from 'node:path';
import { afterAll, beforeAll, describe, expect, it, jest } from '@jest/globals';
import { makeKey } from '#config';
import { eventually } from '#testing';
import { isOk, isPassing, persist, type Reply } from '../chaos/caller.ts';
import { CHART, documentedValues, productionValues, secretOf } from '../deploy/testing/chart.ts';
import { BUILD_MS_MAX, targetOf } from '../deploy/testing/images.ts';
import { Cleanup, SERVICES } from '../deploy/testing/programs.ts';
import { checkOut, RELEASES } from '../upgrade/release.ts';
import { Cluster, WAIT_MS_MAX } from './testing/cluster.ts';
import {
  Installation,
  type Loop,
  LOOP_URL,
  type Release,
  startLoop,
  TENANTS,
  TODAY,
} from './testing/installation.ts';
import { Load } from './testing/load.ts';

jest.setTimeout(2 * WAIT_MS_MAX);

/** The service is the oldest child of the container's first process. */
const FREEZE_SERVICE = 'set -- $(cat /proc/1/task/1/children); kill -STOP "$1"';
const NO_HARM = { failed: [], breaches: [] };
const NO_BREACH = { breaches: [] };

const cleanup = new Cleanup();
let cluster: Cluster;
let loop: Loop;
let released: Release;

beforeAll(async () => {
  const tree = await fs.mkdtemp(path.join(os.tmpdir(), 'toolplane-release-'));
  cleanup.add(() => fs.rm(tree, { recursive: true, force: true }));
  await checkOut(RELEASES.at(-1)!.commit, tree);
  released = { chart: path.join(tree, CHART), image: 'released' };
  const builds = [
    targetOf(TODAY.image),
    targetOf('base'),
    { tag: released.image, target: 'runtime', tree, base: 'base' },
  ];
  cluster = await Cluster.start(builds, cleanup);
  loop = await startLoop(cluster);
}, BUILD_MS_MAX);

afterAll(() => cleanup.run());

async function install(namespace: string, release: Release, ...values: object[]) {
  const plane = new Installation(cluster, namespace, loop);
  await plane.deploy(release, ...values);
  await plane.settle();
  for (const tenant of TENANTS) {
    const created = await plane.admin(`tenants/${tenant}/keys`, { name: 'loop', kind: 'agent' });
    plane.keys[tenant] = created.key;
  }
  const load = new Load(plane);
  // The MCP server's tools come a moment after the configuration that names it.
  expect(await load.during(async () => undefined)).toMatchObject(NO_BREACH);
  return { plane, load };
}

describe("the chart with its defaults and the manual's examples, in a restricted namespace", () => {
  let plane: Installation;
  let load: Load;
  const declaredKey = makeKey('acme');
  const providerKeys = [0, 1].map(() => randomBytes(16).toString('hex'));

  const callOf = (tool: string, args: object, agent_id = 'main') => ({
    tool,
    args,
    context: { agent_id, user_id: 'u2', session_key: 'other', channel: 'web', chat_id: '2' },
    wait_ms: 8_000,
  });
  /** Sends a call until it has an outcome. */
  function call(tool: string, args: object, agent?: string) {
    const body = { ...callOf(tool, args, agent), call_id: crypto.randomUUID() };
    const isFinal = (reply: Reply) => reply.state === 'finished' && !isPassing(reply);
    return persist<any>(tool, () => plane.ask('acme', 'tools.call', body), isFinal);
  }

  async function oneOfEach(components: string[]): Promise<string[]> {
    const pods = await Promise.all(components.map((name) => plane.pods(name)));
    return pods.map(([pod]) => pod!.metadata.name);
  }
  async function deleteOneOfEach(components: string[]) {
    await plane.kubectl('delete', 'pod', ...(await oneOfEach(components)));
    await plane.settle();
  }
  /** Even the shortest grace lets a service drain, so its process is frozen first. */
  async function killOneOfEach(components: string[]) {
    const pods = await oneOfEach(components);
    const freeze = ['sh', '-c', FREEZE_SERVICE];
    await Promise.all(pods.map((pod) => plane.kubectl('exec', pod, '--', ...freeze)));
    await plane.kubectl('delete', 'pod', ...pods, '--grace-period=1');
    await plane.settle();
  }

  beforeAll(async () => {
    await cluster.addNamespace('trial');
    await cluster.apply(
      'trial',
      secretOf('loop-keys', { ACME_LOOP_KEY: declaredKey }),
      secretOf('providers', { brave: providerKeys[0]! }),
    );
    const examples = ['GitOps', "Service accounts' tokens"].map(documentedValues);
    // The test starts the job itself, so its own time must never come.
    const never = { configure: { schedule: '0 0 31 2 *' } };
    const sandbox = { backend: 'kubernetes', allowed_domains: [new URL(LOOP_URL).host] };
    const pods = { config: { tenants: { acme: { agents: { podded: { sandbox } } } } } };
    ({ plane, load } = await install('trial', TODAY, ...examples, never, pods));
  });

  it('is where an ordinary pod is refused', async () => {
    await expect(plane.kubectl('run', 'plain', '--image=a')).rejects.toThrow(
      'violates PodSecurity',
    );
  });

  it('passes its own test and the doctor', async () => {
    expect(await plane.helm(['test', 'toolplane', '--logs'])).toMatch(
      /team-board: 2 running[^]*datetime as acme\/ada: .*\d{4}/,
    );
    expect(await plane.toolplane(['doctor'])).toContain('Failed: 0.');
  });

  it("lets a loop in with a declared key, and with its service account's token", async () => {
    const tokenFor = (audience: string) =>
      cluster.kubectl('agents', 'create', 'token', 'default', `--audience=${audience}`);
    const datetime = callOf('datetime', {});
    for (const key of [declaredKey, await tokenFor('toolplane')]) {
      const reply = await persist(key, () => plane.askWith(key, 'tools.call', datetime));
      expect(reply.for_llm).toMatch(/\d{4}-\d\d-\d\d/);
    }
    const forAnother = await tokenFor('another');
    expect(
      await persist('another', () => plane.ask('acme', 'tools.call', datetime, forAnother)),
    ).toMatchObject({
      error: { code: 'unauthenticated' },
    });
  });

  it('follows a Secret that changes, and undoes drift when it reconciles', async () => {
    await cluster.apply('trial', secretOf('providers', { brave: providerKeys[1]! }));
    const declared = 'tenants: { acme: { teams: { shop: { members: [ada] } } } }';
    const diff = () => plane.toolplane(['diff', '--file=-'], declared);
    await plane.admin('apply', { text: declared.replace('[ada]', '[]') });
    await expect(diff()).rejects.toThrow('+ tenants.acme.teams.shop.members');
    await plane.kubectl('create', 'job', 'now', '--from=cronjob/toolplane-reconcile');
    await plane.kubectl(
      'wait',
      'job/now',
      '--for=condition=Complete',
      `--timeout=${WAIT_MS_MAX}ms`,
    );
    expect(await diff()).toContain('No changes.');
    await eventually(async () => {
      const echoed = await call('exec', { command: `echo ${providerKeys.join(' ')}` });
      expect(echoed.for_llm.trim()).toBe('[REDACTED] [REDACTED]');
    }, WAIT_MS_MAX);
  });

  it('passes files through the supervisor and the board, which mount no volume', async () => {
    await call('write_file', { path: 'team/plan.txt', content: 'plan', deliver: false });
    const { task_id } = (await call('team_tasks', { action: 'create', subject: 'Plan' }))
      .structured;
    await call('team_tasks', { action: 'attach', task_id, path: 'plan.txt' });
    const [copy] = (await call('team_tasks', { action: 'get', task_id })).structured.attachments;
    expect((await call('read_file', { path: copy }, 'ada')).for_llm).toContain('plan');
    await call('heartbeat', { action: 'set_checklist', content: 'Water the plants' });
    expect((await call('read_file', { path: 'HEARTBEAT.md' })).for_llm).toContain('Water');
  });

  it("runs an agent's commands in a pod, on the services' volume and through their gate", async () => {
    await call('write_file', { path: 'note', content: 'written\n', deliver: false }, 'podded');
    const command = `cat note; curl -so page -w '%{http_code}\\n' ${LOOP_URL}/marks; hostname`;
    const { for_llm } = await call('exec', { command }, 'podded');
    expect(for_llm).toMatch(/^written\n200\nsandbox-/);
    // The gateway reads names on its own mount.
    expect((await call('list_files', {}, 'podded')).for_llm).toContain('page');
    const ours = '--selector=app.kubernetes.io/name=toolplane';
    expect(await cluster.list('trial', 'clusterroles,clusterrolebindings', ours)).toEqual([]);
  });

  it('fails no call while a pod of each service is deleted', async () => {
    expect(await load.during(() => deleteOneOfEach(SERVICES))).toEqual(NO_HARM);
  });

  it('fails no call while the gateway and exec are scaled up and down', async () => {
    const names = ['toolplane-tool-gateway', 'toolplane-secure-cli-exec'];
    const scaling = async () => {
      for (const count of [3, 2]) {
        await plane.kubectl('scale', 'deployment', ...names, `--replicas=${count}`);
        await plane.settle();
      }
    };
    expect(await load.during(scaling)).toEqual(NO_HARM);
  });

  it('loses and repeats nothing when a pod of each service is killed', async () => {
    expect(await load.during(() => killOneOfEach(SERVICES))).toMatchObject(NO_BREACH);
  });

  it("loses and repeats nothing when NATS's and Postgres's pods are deleted", async () => {
    expect(await load.during(() => deleteOneOfEach(['nats', 'postgres']))).toMatchObject(NO_BREACH);
  });

  it('would notice an effect that happened twice', async () => {
    const args = { command: 'tail -n 1 exec.marks >> files.marks' };
    const body = {
      tool: 'exec',
      args,
      context: { agent_id: 'main', user_id: 'u1' },
      call_id: 'twice',
    };
    const { breaches } = await load.during(() =>
      persist('twice', () => plane.ask('acme', 'tools.call', body), isOk),
    );
    expect(breaches).toEqual([expect.stringContaining('took effect more than once')]);
  });

  it('has restarted no container', async () => {
    const pods = await cluster.list('trial', 'pods');
    const restarted = pods.filter(({ status }) => status.containerStatuses[0].restartCount > 0);
    expect(restarted.map(({ metadata }) => metadata.name)).toEqual([]);
  });

  it('leaves its keys and volumes when uninstalled, and never replaces a lost key', async () => {
    await plane.helm(['uninstall', 'toolplane']);
    expect(await plane.storedSecrets()).toEqual(plane.secrets);
    expect(await cluster.list('trial', 'persistentvolumeclaims')).toHaveLength(3);
    await plane.kubectl('delete', 'secret', 'toolplane-secrets');
    await expect(plane.deploy(TODAY)).rejects.toThrow('a new key could not read the database');
  });
});

it("upgrades from the last release's image and chart under load", async () => {
  const values = { defaults: { autoscaling: { enabled: false }, replicas: 1 } };
  await cluster.addNamespace('upgraded');
  const { plane, load } = await install('upgraded', released, values);
  const { secrets } = plane;
  const upgrading = () => plane.deploy(TODAY, values).then(() => plane.settle());
  expect(await load.during(upgrading)).toMatchObject(NO_BREACH);
  expect(plane.secrets).toMatchObject(secrets);
  const pods = (await Promise.all(SERVICES.map((name) => plane.pods(name)))).flat();
  expect(pods.map(({ spec }) => spec.containers[0].image)).toEqual(
    SERVICES.map(() => 'runtime:local'),
  );
  expect(await plane.toolplane(['audit', 'verify', '--tenant=acme'])).toContain('intact');
});

it("admits the pods of the manual's values for production", async () => {
  await cluster.addNamespace('production');
  // The Prometheus Operator's kinds do not exist here.
  const values = {
    ...productionValues(),
    serviceMonitor: { enabled: false },
    alerts: { enabled: false },
  };
  const words = [
    'install',
    'toolplane',
    CHART,
    '--values=-',
    '--no-hooks',
    '--namespace=production',
  ];
  expect((await cluster.run('helm', words, JSON.stringify(values))).stderr).not.toContain(
    'Warning',
  );
  await eventually(async () => {
    const pods = await cluster.list('production', 'pods');
    const components = pods.map(({ metadata }) => metadata.labels['app.kubernetes.io/component']);
    expect(new Set(components)).toEqual(new Set(SERVICES));
  }, WAIT_MS_MAX);
});
