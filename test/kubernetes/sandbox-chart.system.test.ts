import { expect, it } from '@jest/globals';
import { render } from '../deploy/testing/chart.ts';
import { SERVICES } from '../deploy/testing/programs.ts';
import { mayConnect } from '../deploy/testing/reachability.ts';

const EXEC = 'secure-cli-exec';
const API_SERVER = { address: '10.0.0.1' };
const PODS = {
  config: { sandbox: { backend: 'kubernetes' } },
  networkPolicy: { apiServer: [{ to: [{ ipBlock: { cidr: '10.0.0.1/32' } }] }] },
};
const GVISOR = { defaults: { runtimeClassName: 'gvisor' } };
const withTenant = (acme: object) => ({ config: { ...PODS.config, tenants: { acme } } });

it("leaves a sandbox's pod only the gate, and lets only secure-cli-exec reach the cluster", async () => {
  const chart = await render(PODS);
  const podIn = (namespace: string, labels = {}) => ({ namespace, labels, address: '10.244.0.9' });
  const podOf = (name: string) => podIn('tools', chart.pod(name).metadata.labels);
  const sandbox = podIn('tools-sandboxes');
  const reached = [...SERVICES, 'nats', 'postgres'].flatMap((name) =>
    [4222, 5432, 8080, 8081]
      .filter((port) => mayConnect(chart, sandbox, podOf(name), port))
      .map((port) => `${name}:${port}`),
  );
  expect(reached).toEqual([`${EXEC}:8081`]);
  const dns = podIn('kube-system', { 'k8s-app': 'kube-dns' });
  for (const other of [sandbox, dns, API_SERVER, { address: '203.0.113.7' }]) {
    for (const port of [53, 443, 8081]) {
      expect(mayConnect(chart, sandbox, other, port)).toBe(false);
      expect(mayConnect(chart, other, sandbox, port)).toBe(false);
    }
  }
  expect(mayConnect(chart, podIn('payroll'), podOf(EXEC), 8081)).toBe(false);
  expect(SERVICES.filter((name) => mayConnect(chart, podOf(name), API_SERVER, 443))).toEqual([
    EXEC,
  ]);
  const hasToken = (name: string) =>
    JSON.stringify(chart.pod(name)).includes('serviceAccountToken');
  expect(SERVICES.filter(hasToken)).toEqual([EXEC]);
});

it('grants nothing in the cluster by default, and takes gVisor with pods', async () => {
  expect((await render()).ofKind('Namespace', 'Role', 'ClusterRole')).toEqual([]);
  expect((await render({ ...PODS, ...GVISOR })).ofKind('Namespace')).toHaveLength(1);
});

it.each([
  [GVISOR, 'gVisor has no Landlock, so secure-cli-exec'],
  [
    { ...PODS, ...GVISOR, ...withTenant({ agents: { a: { sandbox: { backend: 'landlock' } } } }) },
    'gVisor has no Landlock, so secure-cli-exec',
  ],
  [
    { ...PODS, ...GVISOR, ...withTenant({ mcp_servers: { notes: { command: 'notes' } } }) },
    'could not confine the stdio server notes',
  ],
  [{ ...PODS, sandboxPods: { namespace: 'tools' } }, "must not be the release's"],
  [{ config: PODS.config }, 'give networkPolicy.apiServer an egress rule'],
])('refuses %j', async (values, cause) => {
  await expect(render(values)).rejects.toThrow(cause);
});
