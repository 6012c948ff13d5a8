import { beforeAll, describe, expect, it } from '@jest/globals';
import { type Manifests, productionValues, render } from './chart.ts';
import { SERVICES } from './programs.ts';
import { type Endpoint, mayConnect } from './reachability.ts';

const EXEC = 'secure-cli-exec';
const STATEFUL = SERVICES.filter((name) => name !== EXEC);
const ONLINE = ['tool-gateway', EXEC, 'mcp-manager', 'media-workers'];

const podIn = (namespace: string, labels = {}) => ({ namespace, labels, address: '10.244.0.9' });
const podOf = (chart: Manifests, name: string) => podIn('tools', chart.pod(name).metadata.labels);
const reaching = (chart: Manifests, to: Endpoint, port: number, names = SERVICES) =>
  names.filter((name) => mayConnect(chart, podOf(chart, name), to, port));
const reachedBy = (chart: Manifests, from: Endpoint, port: number, names = SERVICES) =>
  names.filter((name) => mayConnect(chart, from, podOf(chart, name), port));

export function describeNetworkPolicies() {
  describe("the chart's network policies", () => {
    let trial: Manifests;
    let production: Manifests;

    beforeAll(async () => {
      [trial, production] = await Promise.all([render(), render(productionValues())]);
    });

    it('open DNS and NATS to every service, and Postgres to those with tables', () => {
      const dns = podIn('kube-system', { 'k8s-app': 'kube-dns' });
      expect(reaching(trial, dns, 53)).toEqual(SERVICES);
      expect(reaching(trial, podOf(trial, 'nats'), 4222)).toEqual(SERVICES);
      expect(reaching(trial, podOf(trial, 'nats'), 8222)).toEqual([]);
      expect(reaching(trial, podOf(trial, 'postgres'), 5432)).toEqual(STATEFUL);
      expect(reachedBy(trial, podIn('tools'), 5432, ['postgres'])).toEqual([]);
    });

    it('do the same for servers of your own, and for the collector', () => {
      expect(reaching(production, podIn('nats'), 4222)).toEqual(SERVICES);
      expect(reaching(production, podIn('monitoring'), 4318)).toEqual(SERVICES);
      const users = reaching(production, { address: '10.20.0.5' }, 5432, [...SERVICES, 'migrate']);
      expect(users).toEqual([...STATEFUL, 'migrate']);
    });

    it.each(['203.0.113.7', '2001:db8::7'])('open %s only to those that go outside', (address) => {
      expect(reaching(trial, { address }, 443)).toEqual(ONLINE);
    });

    it.each([
      '10.96.0.1',
      '172.20.0.1',
      '192.168.1.1',
      '100.64.0.1',
      '169.254.1.1',
      'fe80::1',
      'fd00::1',
      '64:ff9b::a00:1',
    ])('close %s to all', (address) => {
      expect(reaching(trial, { address }, 443)).toEqual([]);
    });

    it('let no service reach another, nor a stranger in the cluster', () => {
      for (const name of SERVICES) expect(reachedBy(trial, podOf(trial, name), 8080)).toEqual([]);
      expect(reaching(trial, podIn('payroll'), 443)).toEqual([]);
    });

    it('let clients and hooks reach the gateway alone, and Prometheus every service', () => {
      expect(reachedBy(trial, podIn('payroll'), 8080)).toEqual(['tool-gateway']);
      expect(reachedBy(production, podIn('payroll'), 8080)).toEqual([]);
      expect(reachedBy(production, podIn('monitoring'), 8080)).toEqual(SERVICES);
      const hooks = ['configure', 'test'].map((name) => podOf(production, name));
      for (const client of [podIn('agents'), ...hooks]) {
        expect(reachedBy(production, client, 8080)).toEqual(['tool-gateway']);
      }
    });

    it('close and open what the values add', async () => {
      const chart = await render({
        networkPolicy: { closedRanges: ['198.51.100.0/24', '2001:db8:1::/48', 'fd00::/8'] },
        services: {
          [EXEC]: { outside: false },
          'mcp-manager': { egress: [{ to: [{ ipBlock: { cidr: '10.0.4.7/32' } }] }] },
        },
      });
      expect(reaching(chart, { address: '198.51.100.1' }, 443)).toEqual([]);
      expect(reaching(chart, { address: '2001:db8:1::1' }, 443)).toEqual([]);
      expect(reaching(chart, { address: '203.0.113.7' }, 443)).not.toContain(EXEC);
      expect(reaching(chart, { address: '10.0.4.7' }, 3001)).toEqual(['mcp-manager']);
    });
  });
}
