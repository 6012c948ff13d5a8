import path from 'node:path';
import { afterAll, beforeAll, describe, expect, it } from '@jest/globals';
import { eventually } from '#testing';
import { CHART, type Manifest, Manifests, productionValues, secretOf } from './chart.ts';
import { type ControlPlane, startControlPlane } from './control-plane.ts';
import { type Images, NATS_IMAGE, POSTGRES_IMAGE } from './images.ts';
import { Cleanup, SERVICES } from './programs.ts';
import { StandInNode } from './stand-in-node.ts';

const STEP_MS_MAX = 600_000;
const ENFORCED = { 'pod-security.kubernetes.io/enforce': 'restricted' };
const TRIAL = {
  image: { repository: 'runtime', tag: 'latest' },
  nats: { bundled: { image: NATS_IMAGE } },
  postgres: { bundled: { image: POSTGRES_IMAGE } },
};

/** The Prometheus Operator's kinds, without its schemas. */
const definitionOf = (kind: string, plural = `${kind.toLowerCase()}s`) => ({
  metadata: { name: `${plural}.monitoring.coreos.com` },
  spec: {
    group: 'monitoring.coreos.com',
    scope: 'Namespaced',
    names: { kind, plural },
    versions: [
      {
        name: 'v1',
        served: true,
        storage: true,
        schema: {
          openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true },
        },
      },
    ],
  },
});

const componentOf = ({ metadata }: Manifest) => metadata.labels['app.kubernetes.io/component'];

export function describeCluster(images: () => Promise<Images>) {
  describe('the chart on an API server that enforces the restricted profile', () => {
    const cleanup = new Cleanup();
    let cluster: ControlPlane;
    let node: StandInNode;

    const helm = (words: string[], values = {}) =>
      cluster
        .helm([...words, '--namespace=trial', '--timeout=5m'], values)
        .catch((error: Error) => {
          throw new Error([error.message, ...node.failures].join('\n'));
        });
    const deploy = (values: object) =>
      helm(['upgrade', '--install', 'toolplane', CHART, '--values=-', '--wait'], {
        ...TRIAL,
        ...values,
      });
    const secrets = async () =>
      new Manifests(await cluster.list('trial', 'Secret')).secret('toolplane-secrets');
    async function toolplane(...words: string[]) {
      const gateway = (await cluster.list('trial', 'Pod')).find(
        (pod) => componentOf(pod) === 'tool-gateway',
      )!;
      const env = [
        'TOOLPLANE_URL=http://toolplane-tool-gateway:8080',
        `TOOLPLANE_KEY=${(await secrets())['master-keys']}`,
      ];
      return node.inside(gateway, 'env', ...env, 'toolplane', ...words);
    }

    beforeAll(async () => {
      const { docker, folder } = await images();
      cluster = await startControlPlane(path.join(folder, 'cluster'), cleanup);
      for (const name of ['trial', 'production']) {
        await cluster.request('POST', '/api/v1/namespaces', {
          metadata: { name, labels: ENFORCED },
        });
      }
      for (const kind of ['ServiceMonitor', 'PrometheusRule']) {
        await cluster.request(
          'POST',
          '/apis/apiextensions.k8s.io/v1/customresourcedefinitions',
          definitionOf(kind),
        );
      }
      await eventually(async () =>
        expect(await cluster.list('trial', 'ServiceAccount')).toHaveLength(1),
      );
      node = new StandInNode(cluster, 'trial', docker, path.join(folder, 'volumes'));
      await node.start();
      cleanup.add(() => node.stop());
    }, 2 * STEP_MS_MAX);
    afterAll(() => cleanup.run());

    it('refuses an ordinary pod', async () => {
      const pod = {
        metadata: { name: 'plain' },
        spec: { containers: [{ name: 'a', image: 'a' }] },
      };
      const creating = cluster.request('POST', '/api/v1/namespaces/trial/pods', pod);
      await expect(creating).rejects.toThrow('violates PodSecurity');
    });

    it(
      'installs, passes its test, and runs a command',
      async () => {
        await deploy({});
        await helm(['test', 'toolplane']);
        expect(node.outputs.test).toMatch(
          /team-board: 1 running[^]*datetime as default\/default: .*\d{4}/,
        );
        await toolplane('call', '--tenant=default', 'write_file', 'path=a.txt', 'content=kept');
        expect(await toolplane('call', '--tenant=default', 'exec', 'command=cat a.txt')).toBe(
          'kept',
        );
        expect(await toolplane('doctor')).toContain('Failed: 0.');
      },
      STEP_MS_MAX,
    );

    it(
      'upgrades: migrates, adds a tenant, and keeps its secrets and data',
      async () => {
        const before = await secrets();
        await cluster.request(
          'POST',
          '/api/v1/namespaces/trial/secrets',
          secretOf('words', { WORD: 'plum-4711' }),
        );
        await deploy({
          config: { tenants: { acme: { scrub_values: ['${WORD}'], agents: { coder: {} } } } },
          configure: { existingSecret: 'words' },
          nats: { ...TRIAL.nats, moreTenants: ['default'] },
          services: { 'team-board': { env: { TOOLPLANE_LOG_LEVEL: 'debug' } } },
        });
        expect(node.outputs.migrate).toContain('policy: up to date');
        expect(await secrets()).toEqual({ ...before, 'nats-tenant-acme': expect.any(String) });
        const echo = ['call', '--tenant=acme', '--agent=coder', 'exec', 'command=echo plum-4711'];
        await eventually(async () => expect(await toolplane(...echo)).toBe('[REDACTED]'));
        expect(await toolplane('call', '--tenant=default', 'read_file', 'path=a.txt')).toContain(
          'kept',
        );
      },
      STEP_MS_MAX,
    );

    it('leaves the keys and the volumes behind when it is uninstalled', async () => {
      const before = await secrets();
      await helm(['uninstall', 'toolplane']);
      expect(await secrets()).toEqual(before);
      const claims = await cluster.list('trial', 'PersistentVolumeClaim');
      expect(claims.filter(({ metadata }) => !metadata.deletionTimestamp)).toHaveLength(3);
    });

    it("admits the pods of the docs' values for production", async () => {
      const words = [
        'install',
        'toolplane',
        CHART,
        '--values=-',
        '--no-hooks',
        '--namespace=production',
      ];
      const { stderr } = await cluster.helm(words, productionValues());
      expect(stderr).not.toContain('Warning');
      await eventually(async () => {
        const pods = await cluster.list('production', 'Pod');
        expect(new Set(pods.map(componentOf))).toEqual(new Set(SERVICES));
      });
    });
  });
}
