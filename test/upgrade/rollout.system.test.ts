// A rollout replaces pods in no order, so each service meets the other release's policy service.
import { randomBytes } from 'node:crypto';
import fs from 'node:fs/promises';
import path from 'node:path';
import { afterAll, beforeAll, expect, it } from '@jest/globals';
import { Database } from '#event-store';
import { CLI, eventually, type Servers, startServers } from '#testing';
import { EVERYTHING } from '../../services/mcp-manager/src/testing/upstreams.ts';
import { BUILD_MS_MAX } from '../deploy/testing/images.ts';
import { Cleanup, freePorts, run, SERVICES, startDaemon } from '../deploy/testing/programs.ts';
import { buildRelease, RELEASES } from './release.ts';

const WAIT_MS_MAX = 400_000;
const TENANT = {
  agents: { lead: {}, member: {} },
  teams: { shop: { lead: 'lead', members: ['member'] } },
  mcp_servers: {
    all: {
      transport: 'stdio',
      command: process.execPath,
      args: [EVERYTHING],
      agent_grants: { lead: {} },
    },
  },
};

const madeUp = (): string => `a${randomBytes(24).toString('hex')}`;
const [password, masterKey, encryptionKey] = [madeUp(), madeUp(), madeUp()];
const cleanup = new Cleanup();
let servers: Servers;
let released: string;
let natsUrl: string;
let gatewayUrl: string;
let oldPolicy: { stop(): Promise<void> };

async function startNats(): Promise<string> {
  const [port] = await freePorts(1);
  const file = path.join(servers.folder, 'accounts.conf');
  const printed = await run(process.execPath, [CLI, 'nats-accounts', '--upgrading', 'acme']);
  await fs.writeFile(file, printed.stdout);
  const names = [...SERVICES, 'tenant-acme'].map((user) => user.replaceAll('-', '_'));
  const env = Object.fromEntries(names.map((name) => [`NATS_PASSWORD_${name}`, password]));
  const flags = [`--config=${file}`, '--addr=127.0.0.1', `--port=${port}`, '--jetstream'];
  const nats = startDaemon('nats-server', [...flags, `--store_dir=${servers.folder}/own`], env);
  cleanup.add(() => nats.stop());
  await nats.prints('Server is ready');
  return `nats://127.0.0.1:${port}`;
}

async function serve(program: string, name: string) {
  const service = startDaemon(process.execPath, [program, 'serve', name], {
    TOOLPLANE_NATS_URL: natsUrl,
    TOOLPLANE_NATS_USER: name,
    TOOLPLANE_NATS_PASSWORD: password,
    TOOLPLANE_DATABASE_URL: servers.databaseUrl,
    TOOLPLANE_MASTER_KEYS: masterKey,
    TOOLPLANE_ENCRYPTION_KEYS: encryptionKey,
    TOOLPLANE_WORKSPACE_ROOT: path.join(servers.folder, 'workspaces'),
    TOOLPLANE_HTTP_PORT: '0',
  });
  cleanup.add(() => service.stop());
  await eventually(() => expect(service.output()).toContain('"Ready"'), WAIT_MS_MAX);
  return service;
}

const urlOf = (gateway: { output(): string }): string =>
  /"http_url":"([^"]+)"/.exec(gateway.output())![1]!;

function send(method: string, route: string, body?: object, headers = {}): Promise<Response> {
  return fetch(new URL(route, gatewayUrl), {
    method,
    headers: { 'content-type': 'application/json', ...headers },
    body: JSON.stringify(body),
  });
}

const asMaster = { authorization: `Bearer ${masterKey}` };

async function addTenant(name: string): Promise<void> {
  const response = await send('PUT', `/v1/admin/tenants/${name}`, TENANT, asMaster);
  if (!response.ok) throw new Error(await response.text());
}

async function call(tenant: string, tool: string, args: object): Promise<string> {
  const env = { TOOLPLANE_URL: gatewayUrl, TOOLPLANE_KEY: masterKey };
  const words = [tool, JSON.stringify(args), `--tenant=${tenant}`, '--agent=lead', '--user=u1'];
  return (await run(process.execPath, [CLI, 'call', ...words], { env })).stdout;
}

beforeAll(async () => {
  released = await buildRelease(RELEASES.at(-1)!.commit);
  servers = await startServers();
  cleanup.add(() => servers.stop());
  natsUrl = await startNats();
  const env = { TOOLPLANE_DATABASE_URL: servers.databaseUrl };
  await run(process.execPath, [CLI, 'migrate'], { env });
  oldPolicy = await serve(released, 'policy');
  const [gateway] = await Promise.all([
    serve(CLI, 'tool-gateway'),
    serve(released, 'mcp-manager'),
    serve(released, 'team-board'),
  ]);
  gatewayUrl = urlOf(gateway);
}, BUILD_MS_MAX);

afterAll(() => cleanup.run());

it("serves from today's gateway beside the release's policy service", async () => {
  expect((await send('POST', '/mcp', {})).status).toBe(401);
  await addTenant('acme');
  await call('acme', 'write_file', { path: 'a.txt', content: 'kept' });
  expect(await call('acme', 'read_file', { path: 'a.txt' })).toContain('kept');
});

it(
  "lets the release's services fetch from today's policy service what they have not cached",
  async () => {
    await oldPolicy.stop();
    await serve(CLI, 'policy');
    await addTenant('globex');
    const task = await call('globex', 'team_tasks', { action: 'create', subject: 'Tidy' });
    expect(task).toContain('task_id');
    const echo = () => call('globex', 'mcp_all__echo', { message: 'hello' });
    expect(await eventually(echo)).toContain('hello');
  },
  WAIT_MS_MAX,
);

it(
  "keeps one journal and one audit chain with the release's gateway",
  async () => {
    const urls = [gatewayUrl, urlOf(await serve(released, 'tool-gateway'))];
    const headers = { ...asMaster, 'toolplane-tenant': 'acme' };
    const ask = async (method: string, url: string, body?: object): Promise<any> =>
      (await send(method, url, body, headers)).json();
    const context = { agent_id: 'lead', user_id: 'u1' };
    await Promise.all(
      Array.from({ length: 40 }, async (_, index) => {
        const [first, second] = index % 2 ? urls : urls.toReversed();
        const request = { call_id: `c${index}`, tool: 'datetime', args: {}, context };
        const result = await ask('POST', `${first}/v1/tools/call`, request);
        expect(result).toMatchObject({ state: 'finished', is_error: false });
        const again = await ask('POST', `${second}/v1/tools/call`, request);
        expect(again).toEqual({ ...result, replayed: true });
      }),
    );

    const settings = { url: servers.databaseUrl, poolSize: 1, preparedStatements: false };
    const database = await Database.open(settings);
    cleanup.add(() => database.close());
    await eventually(async () =>
      expect(await database.query('TABLE gateway.call_events_outbox')).toEqual([]),
    );
    const events = await database.query("SELECT FROM gateway.call_events WHERE tenant = 'acme'");
    for (const url of urls) {
      const { counts } = await ask('GET', `${url}/v1/admin/tenants/acme/audit/verify`);
      expect(counts).toMatchObject({ verified: events.length, unsealed: 0, findings: 0 });
    }
  },
  WAIT_MS_MAX,
);
