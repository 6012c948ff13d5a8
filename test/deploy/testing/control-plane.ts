import { generateKeyPairSync, randomBytes } from 'node:crypto';
import path from 'node:path';
import { Agent, fetch } from 'undici';
import { eventually } from '#testing';
import type { Manifest } from './chart.ts';
import { makeCertificate } from './credentials.ts';
import { writeFiles } from './local-pods.ts';
import { type Cleanup, freePorts, run, startDaemon } from './programs.ts';

const START_MS_MAX = 180_000;
const CONTROLLERS =
  'deployment,replicaset,statefulset,job,disruption,serviceaccount,garbagecollector';

export type ControlPlane = Awaited<ReturnType<typeof startControlPlane>>;

/** etcd, an API server and the controllers that make pods, on loopback. There is no node. */
export async function startControlPlane(folder: string, cleanup: Cleanup) {
  const [etcdPort, peerPort, port] = await freePorts(3);
  const inFolder = (name: string) => path.join(folder, name);
  const { cert, key, data } = await makeCertificate(folder);
  const token = randomBytes(16).toString('hex');
  const server = `https://localhost:${port}`;
  const { privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
  await writeFiles(folder, {
    tokens: `${token},admin,admin,system:masters\n`,
    signer: privateKey.export({ type: 'sec1', format: 'pem' }) as string,
    kubeconfig: JSON.stringify({
      'current-context': 'test',
      contexts: [{ name: 'test', context: { cluster: 'test', user: 'admin' } }],
      clusters: [{ name: 'test', cluster: { server, 'certificate-authority': cert } }],
      users: [{ name: 'admin', user: { token } }],
    }),
  });

  function start(program: string, flags: Record<string, unknown>) {
    const daemon = startDaemon(
      program,
      Object.entries(flags).map(([name, value]) => `--${name}=${String(value)}`),
    );
    cleanup.add(() => daemon.stop());
    return daemon;
  }

  const dispatcher = new Agent({ connect: { ca: data['ca.crt'] } });
  cleanup.add(() => dispatcher.destroy());
  async function request(method: string, route: string, body?: object): Promise<Manifest> {
    const type = method === 'PATCH' ? 'application/merge-patch+json' : 'application/json';
    const headers = { authorization: `Bearer ${token}`, 'content-type': type };
    const response = await fetch(server + route, {
      method,
      headers,
      dispatcher,
      body: JSON.stringify(body),
    });
    const text = await response.text();
    if (!response.ok) throw new Error(`${method} ${route}: ${text}`);
    return text.startsWith('{') ? JSON.parse(text) : {};
  }

  const etcdUrl = `http://127.0.0.1:${etcdPort}`;
  const etcd = start('etcd', {
    'data-dir': inFolder('etcd'),
    'unsafe-no-fsync': true,
    'listen-client-urls': etcdUrl,
    'advertise-client-urls': etcdUrl,
    'listen-peer-urls': `http://127.0.0.1:${peerPort}`,
  });
  await etcd.prints('ready to serve client requests');
  const api = start('kube-apiserver', {
    'etcd-servers': etcdUrl,
    'bind-address': '127.0.0.1',
    'advertise-address': '127.0.0.1',
    'endpoint-reconciler-type': 'none',
    'secure-port': port,
    'tls-cert-file': cert,
    'tls-private-key-file': key,
    'token-auth-file': inFolder('tokens'),
    'service-account-issuer': server,
    'service-account-key-file': inFolder('signer'),
    'service-account-signing-key-file': inFolder('signer'),
    'service-cluster-ip-range': '10.96.0.0/24',
  });
  await eventually(() => request('GET', '/readyz'), START_MS_MAX).catch((error: Error) => {
    throw new Error(`${error.message}\n${api.output().slice(-4_000)}`);
  });
  start('kube-controller-manager', {
    kubeconfig: inFolder('kubeconfig'),
    controllers: CONTROLLERS,
    'leader-elect': false,
    'secure-port': 0,
  });

  const env = { HOME: folder, KUBECONFIG: inFolder('kubeconfig') };
  return {
    request,
    /** Lists a core kind, such as `Pod`. */
    async list(namespace: string, kind: string): Promise<Manifest[]> {
      const { items } = await request(
        'GET',
        `/api/v1/namespaces/${namespace}/${kind.toLowerCase()}s`,
      );
      return items.map((item: Manifest) => ({ ...item, kind }));
    },
    helm: (words: string[], values = {}) =>
      run('helm', words, { env, input: JSON.stringify(values) }),
  };
}
