import { generateKeyPairSync, randomUUID } from 'node:crypto';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, it } from '@jest/globals';
import { eventually, type Plane, startPlane } from '#testing';
import { makeCertificate } from '../deploy/testing/credentials.ts';
import { Cleanup, freePorts, startDaemon } from '../deploy/testing/programs.ts';
import { untilListed } from './support.ts';

const WAIT_MS_MAX = 120_000;
const folder = mkdtempSync(join(tmpdir(), 'kubernetes-api-'));
const cleanup = new Cleanup();

let plane: Plane;
let health: any;

/** etcd and the API server alone, on loopback. */
async function startApiServer() {
  const [etcdPort, peerPort, port] = await freePorts(3);
  const { cert, key } = await makeCertificate(folder);
  const [token, tokens] = [randomUUID(), join(folder, 'tokens')];
  writeFileSync(tokens, `${token},admin,admin,system:masters\n`);
  const signer = join(folder, 'signer');
  const { privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
  writeFileSync(signer, privateKey.export({ type: 'sec1', format: 'pem' }));
  const [server, etcd] = [`https://localhost:${port}`, `http://127.0.0.1:${etcdPort}`];
  const start = (program: string, flags: object) => {
    const daemon = startDaemon(
      program,
      Object.entries(flags).map(([name, value]) => `--${name}=${value}`),
    );
    cleanup.add(() => daemon.stop());
    return daemon;
  };
  await start('etcd', {
    'data-dir': join(folder, 'etcd'),
    'unsafe-no-fsync': true,
    'listen-client-urls': etcd,
    'advertise-client-urls': etcd,
    'listen-peer-urls': `http://127.0.0.1:${peerPort}`,
  }).prints('ready to serve client requests');
  await start('kube-apiserver', {
    'etcd-servers': etcd,
    'bind-address': '127.0.0.1',
    'advertise-address': '127.0.0.1',
    'endpoint-reconciler-type': 'none',
    'secure-port': port,
    'tls-cert-file': cert,
    'tls-private-key-file': key,
    'token-auth-file': tokens,
    'service-account-issuer': server,
    'service-account-key-file': signer,
    'service-account-signing-key-file': signer,
    'service-cluster-ip-range': '10.96.0.0/24',
  }).prints('Serving securely');
  return { server, token, cert };
}

beforeAll(async () => {
  cleanup.add(() => rmSync(folder, { recursive: true }));
  const { server: url, token, cert } = await startApiServer();
  const core = {
    transport: 'openapi',
    url,
    spec_url: `${url}/openapi/v3/api/v1`,
    headers: { Authorization: `Bearer ${token}` },
    agent_grants: { coder: { tool_allow: ['*ConfigMap', 'readCoreV1Namespace'] } },
  };
  const acme = {
    agents: { coder: {} },
    network: { allow_private: ['127.0.0.1', '::1'] },
    mcp_servers: { core },
  };
  plane = await startPlane({ config: { tenants: { acme } } });
  cleanup.add(() => plane.stop());
  await plane.spawn('mcp-manager', { NODE_EXTRA_CA_CERTS: cert });
  await eventually(async () => {
    const { error } = await call('readCoreV1Namespace', { name: 'default' });
    if (error) throw new Error(error.message);
  }, WAIT_MS_MAX);
  await untilListed(plane.as('acme', 'coder'), 'mcp_core__readCoreV1Namespace');
  [health] = (await plane.http('GET', '/v1/admin/tenants/acme/mcp/servers')).body.items;
}, WAIT_MS_MAX * 2);

afterAll(() => cleanup.run());

const call = (tool: string, args: object) =>
  plane.as('acme', 'coder').call(`mcp_core__${tool}`, args);

it('offers every operation of the core API', () => {
  expect(health.skipped).toEqual([]);
  expect(health.tool_count).toBeGreaterThan(200);
});

it('creates, patches, lists and deletes', async () => {
  const place = { namespace: 'default', name: 'settings' };
  const body = { metadata: { name: place.name, labels: { team: 'a' } }, data: { colour: 'red' } };
  expect(
    (await call('createCoreV1NamespacedConfigMap', { namespace: 'default', body })).error,
  ).toBeUndefined();
  await call('patchCoreV1NamespacedConfigMap', { ...place, body: { data: { size: 'L' } } });
  await call('patchCoreV1NamespacedConfigMap', {
    ...place,
    content_type: 'application/json-patch+json',
    body: [{ op: 'replace', path: '/data/colour', value: 'blue' }],
  });
  const list = await call('listCoreV1NamespacedConfigMap', {
    namespace: 'default',
    labelSelector: 'team in (a, b)',
  });
  expect(list.structured.items.map(({ data }) => data)).toEqual([{ colour: 'blue', size: 'L' }]);
  expect((await call('deleteCoreV1NamespacedConfigMap', place)).error).toBeUndefined();
  expect((await call('readCoreV1NamespacedConfigMap', place)).error.message).toContain('HTTP 404');
});

it('lets no name reach what the grant leaves out', async () => {
  expect((await call('listCoreV1NamespacedSecret', { namespace: 'default' })).error.code).toBe(
    'denied',
  );
  const { error } = await call('readCoreV1Namespace', { name: 'default/secrets' });
  expect(error).toMatchObject({
    code: 'invalid_arguments',
    message: expect.stringContaining('listCoreV1NamespacedSecret'),
  });
});
