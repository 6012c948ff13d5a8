import fs from 'node:fs/promises';
import os from 'node:os';
import path from 'node:path';
import { afterAll, beforeAll, describe, expect, it, jest } from '@jest/globals';
import { eventually } from '#testing';
import { CHART, productionValues } from '../deploy/testing/chart.ts';
import { targetOf } from '../deploy/testing/images.ts';
import { Cleanup, SERVICES } from '../deploy/testing/programs.ts';
import { checkOut, RELEASES } from '../upgrade/release.ts';
import { Cluster, WAIT_MS_MAX } from './testing/cluster.ts';
import {
  Installation,
  type Loop,
  type Release,
  startLoop,
  TENANTS,
  TODAY,
} from './testing/installation.ts';
import { Load } from './testing/load.ts';

jest.setTimeout(2 * WAIT_MS_MAX);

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
  const builds = [targetOf(TODAY.image), { tag: released.image, target: 'runtime', tree }];
  cluster = await Cluster.start(builds, cleanup);
  loop = await startLoop(cluster);
});

afterAll(() => cleanup.run());

async function install(namespace: string, release: Release, values = {}) {
  await cluster.addNamespace(namespace);
  const plane = new Installation(cluster, namespace, loop);
  await plane.deploy(release, values);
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

describe('the chart with its defaults, in a restricted namespace', () => {
  let plane: Installation;
  let load: Load;

  async function deleteOneOfEach(components: string[], ...flags: string[]) {
    const pods = await Promise.all(components.map((name) => plane.pods(name)));
    await plane.kubectl('delete', 'pod', ...pods.map(([pod]) => pod!.metadata.name), ...flags);
    await plane.settle();
  }

  beforeAll(async () => {
    ({ plane, load } = await install('trial', TODAY));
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
    const killing = () => deleteOneOfEach(SERVICES, '--grace-period=1');
    expect(await load.during(killing)).toMatchObject(NO_BREACH);
  });

  it("loses and repeats nothing when NATS's and Postgres's pods are deleted", async () => {
    expect(await load.during(() => deleteOneOfEach(['nats', 'postgres']))).toMatchObject(NO_BREACH);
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
  const { plane, load } = await install('upgraded', released, values);
  const { secrets } = plane;
  const upgrading = () => plane.deploy(TODAY, values).then(() => plane.settle());
  expect(await load.during(upgrading)).toMatchObject(NO_BREACH);
  expect(plane.secrets).toMatchObject(secrets);
  const images = (await cluster.list('upgraded', 'pods')).map(
    ({ spec }) => spec.containers[0].image,
  );
  expect(images.filter((image) => image === 'runtime:local')).toHaveLength(SERVICES.length);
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
