import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs/promises';
import { type AddressInfo, connect, createServer } from 'node:net';
import path from 'node:path';
import { eventually } from '#testing';
import { render } from '../../deploy/testing/chart.ts';
import { PAUSE_IMAGE } from '../../deploy/testing/images.ts';
import type { Cleanup } from '../../deploy/testing/programs.ts';
import { Cluster, WAIT_MS_MAX } from './cluster.ts';

export const NAMESPACE = 'tools-sandboxes';
export const ACCOUNT = 'toolplane-secure-cli-exec';
const NODE_ADDRESS = '10.88.0.1';
const KINDS = ['Namespace', 'ServiceAccount', 'Role', 'RoleBinding', 'NetworkPolicy'];
const RELAY = `
  const [host, port, path] = process.argv.slice(1);
  process.stdin.on('end', process.exit).resume();
  net.createServer({ allowHalfOpen: true }, (inner) => {
    const outer = net.connect({ path, allowHalfOpen: true });
    stream.pipeline(inner, outer, inner, () => undefined);
  }).listen(port, host, () => console.log('ready'));`;

export type SandboxSite = Awaited<ReturnType<typeof startSandboxSite>>;

/** A port of the node that leads to the same port of this machine's loopback. */
async function leadOut(cluster: Cluster, cleanup: Cleanup): Promise<string> {
  const probe = createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const { port } = probe.address() as AddressInfo;
  await once(probe.close(), 'close');
  const socket = path.join(cluster.folder, `gate-${port}`);
  const server = createServer({ allowHalfOpen: true }, (inner) => {
    const outer = connect({ host: '127.0.0.1', port, allowHalfOpen: true });
    inner.on('error', () => outer.destroy()).pipe(outer);
    outer.on('error', () => inner.destroy()).pipe(inner);
  }).listen(socket);
  const words = [process.execPath, '-e', RELAY, NODE_ADDRESS, String(port), socket];
  const relay = spawn('nsenter', [`--target=${cluster.pid}`, '--net', ...words]);
  cleanup.add(() => (relay.stdin.end(), server.close()));
  await once(relay.stdout, 'data');
  return `${NODE_ADDRESS}:${port}`;
}

/** A cluster with the chart's objects for sandboxes, for a service outside it that has the Role's token. */
export async function startSandboxSite(cleanup: Cleanup) {
  const cluster = await Cluster.start([], cleanup);
  const apiServer = [{ to: [{ ipBlock: { cidr: `${NODE_ADDRESS}/32` } }] }];
  const sandboxPods = { enabled: true, existingClaim: 'given' };
  const chart = await render({ sandboxPods, networkPolicy: { apiServer } });
  await cluster.addNamespace('tools');
  const list = JSON.stringify({ apiVersion: 'v1', kind: 'List', items: chart.ofKind(...KINDS) });
  await cluster.run('kubectl', ['apply', '--filename=-'], list);
  await eventually(() => cluster.kubectl(NAMESPACE, 'get', 'sa', 'default'), WAIT_MS_MAX);

  const kubeconfig = path.join(cluster.folder, 'exec-kubeconfig');
  const config = JSON.parse(await fs.readFile(path.join(cluster.folder, 'kubeconfig'), 'utf8'));
  config.clusters[0].cluster.server = `https://127.0.0.1:${await cluster.forward('127.0.0.1', 6443)}`;
  config.users[0].user.token = await cluster.kubectl('tools', 'create', 'token', ACCOUNT);
  await fs.writeFile(kubeconfig, JSON.stringify(config));

  /** The variables of a service whose workspaces are in this folder. */
  async function environmentFor(name: string, folder: string) {
    const spec = { accessModes: ['ReadWriteMany'], storageClassName: '' };
    const size = { storage: '1Gi' };
    const claimRef = { namespace: NAMESPACE, name };
    const object = { apiVersion: 'v1', metadata: { name } };
    await cluster.apply(
      NAMESPACE,
      {
        ...object,
        kind: 'PersistentVolume',
        spec: { ...spec, capacity: size, claimRef, hostPath: { path: folder } },
      },
      {
        ...object,
        kind: 'PersistentVolumeClaim',
        spec: { ...spec, volumeName: name, resources: { requests: size } },
      },
    );
    const bound = ['--for=jsonpath={.status.phase}=Bound', `--timeout=${WAIT_MS_MAX}ms`];
    await cluster.kubectl(NAMESPACE, 'wait', `pvc/${name}`, ...bound);
    return {
      TOOLPLANE_SANDBOX_NAMESPACE: NAMESPACE,
      TOOLPLANE_SANDBOX_KUBECONFIG: kubeconfig,
      TOOLPLANE_SANDBOX_CLAIM: name,
      TOOLPLANE_SANDBOX_IMAGE: `${PAUSE_IMAGE}:local`,
      TOOLPLANE_SANDBOX_PULL_POLICY: 'Never',
      TOOLPLANE_SANDBOX_GATE: await leadOut(cluster, cleanup),
      TOOLPLANE_HTTP_HOST: '127.0.0.1',
    };
  }
  return { cluster, environmentFor };
}
