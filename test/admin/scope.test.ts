import { afterAll, beforeAll, describe, expect, it } from '@jest/globals';
import { request } from 'undici';
import { gatewayService } from '#services/tool-gateway';
import { type Plane, startPlane } from '#testing';
import { adminOf } from './admin.ts';

const PRIVATE = 'text-of-the-other-tenant';
const tenantWith = (description) => ({
  description,
  agents: { thing: { description }, other: {} },
  secrets: { thing: 'a-secret-value' },
  hooks: [{ name: 'thing', enabled: false }],
  secure_cli: [{ binary_name: 'thing', description }],
  mcp_servers: { thing: { transport: 'sse', url: 'http://127.0.0.1:1/', enabled: false } },
  teams: { thing: { lead: 'thing', description } },
});

let plane: Plane;
let url: string;
const routes: { method: string; url: string }[] = [];
const keys: Record<string, string> = {};

beforeAll(async () => {
  const tenants = {
    own: tenantWith('ours'),
    other: tenantWith(PRIVATE),
    limits: { agents: { a: {} } },
  };
  plane = await startPlane({ config: { tenants } });
  const replica = await plane.start({
    ...gatewayService,
    configureHttp(app, httpUrl) {
      app
        .getHttpAdapter()
        .getInstance()
        .addHook('onRoute', (route) => {
          for (const method of [route.method].flat()) routes.push({ method, url: route.url });
        });
      return gatewayService.configureHttp!(app, httpUrl);
    },
  });
  url = replica.httpUrl!;
  for (const kind of ['admin', 'agent', 'approver']) {
    keys[kind] = (await adminOf(plane).post('tenants/own/keys', { name: kind, kind })).key;
  }
  await plane
    .as('other', 'thing')
    .call('write_file', { path: 'thing', content: PRIVATE }, { call_id: 'thing' });
}, 90_000);
afterAll(() => plane?.stop());

/** Sends every route that passes the filter, naming the tenant in each place that might count. */
async function walk(key: string, tenant: string, filter: (route: string) => boolean) {
  const chosen = routes.filter(
    (route) => route.method !== 'HEAD' && filter(`${route.method} ${route.url}`),
  );
  // All at once, since the refusals of wrong keys are slowed.
  const answers = await Promise.all(
    chosen.map(async ({ method, url: pattern }) => {
      const path = pattern.replace(':tenant', tenant).replace(/:\w+|\*/g, 'thing');
      const context = { agent_id: 'thing', user_id: 'u1' };
      const door = {
        tenant,
        context,
        call_id: 'thing',
        tool: 'read_file',
        args: { path: 'thing' },
        wait_ms: 0,
      };
      const isAdmin = path.startsWith('/v1/admin/');
      const query = isAdmin ? `tenant=${tenant}` : `tenant=${tenant}&agent_id=thing&user_id=u1`;
      const response = await request(`${url}${path}?${query}`, {
        method,
        headers: {
          authorization: `Bearer ${key}`,
          'toolplane-tenant': tenant,
          'content-type': 'application/json',
        },
        body:
          method === 'GET' ? undefined : JSON.stringify(isAdmin ? { tenant, revision: 1 } : door),
      });
      return {
        route: `${method} ${pattern}`,
        status: response.statusCode,
        text: await response.body.text(),
      };
    }),
  );
  expect(answers.length).toBeGreaterThan(0);
  return answers;
}

const apartFrom = (statuses: number[], answers) =>
  answers
    .filter(({ status }) => !statuses.includes(status))
    .map(({ route, status }) => `${route}: ${status}`);
/** For users' browsers, issuers and bridged servers, which have no key. `test/mcp` tries them. */
const KEYLESS = [
  'GET /v1/mcp/sign-in/:code',
  'POST /v1/mcp/sign-in/:code',
  'GET /v1/mcp/oauth/callback',
  'GET /v1/mcp/oauth/client.json',
  'GET /v1/mcp/callers/:tenant/jwks.json',
];
const isApi = (route) =>
  / \/(v1|mcp)\b/.test(route) && !route.startsWith('OPTIONS') && !KEYLESS.includes(route);
const isAdmin = (route) => route.includes(' /v1/admin/') && !route.endsWith('/whoami');

describe('every route that the server has', () => {
  it.each(['', 'wrong', `tp_other_${'0'.repeat(40)}`])('refuses the key "%s"', async (key) => {
    expect(apartFrom([401, 405], await walk(key, 'other', isApi))).toEqual([]);
  });

  it.each(['admin', 'agent', 'approver'])("keeps another tenant from an %s's key", async (kind) => {
    const state = () =>
      Promise.all([adminOf(plane).get('history?tenant=other'), adminOf(plane).get('platform')]);
    const before = await state();
    const answers = await walk(keys[kind]!, 'other', isApi);
    expect(
      apartFrom(
        [403],
        answers.filter(({ route }) => route.includes(':tenant')),
      ),
    ).toEqual([]);
    expect(answers.filter(({ text }) => text.includes(PRIVATE))).toEqual([]);
    expect(await state()).toEqual(before);
    expect(
      (await plane.as('other', 'thing').call('read_file', { path: 'thing' })).for_llm,
    ).toContain(PRIVATE);
  });

  it('tells the master when a tenant does not exist', async () => {
    const answers = await walk(plane.masterKey, 'nobody', (route) => /^GET .*:tenant/.test(route));
    expect(apartFrom([400, 404, 503], answers)).toEqual([]);
  });

  it('is not reached with an empty name in its path', async () => {
    const answers = await walk(plane.masterKey, '', (route) => route.includes(':tenant'));
    expect(apartFrom([404], answers)).toEqual([]);
    expect(answers.filter(({ text }) => !text.includes('Cannot '))).toEqual([]);
  });

  it("keeps an agent's key out of the admin API", async () => {
    // A loop follows its own calls, and a user's request for an MCP server that it files.
    const isForLoops = /:tenant\/calls\b|^POST .*\/mcp\/requests$|^GET .*\/mcp\/requests\/:id$/;
    const isOther = (route) => isAdmin(route) && !isForLoops.test(route);
    expect(apartFrom([403], await walk(keys.agent!, 'own', isOther))).toEqual([]);
  });

  it('shows a key that is limited to some agents only their calls', async () => {
    await plane.as('own', 'thing').call('datetime', {}, { call_id: 'hidden' });
    await plane.as('own', 'other').call('datetime', {}, { call_id: 'seen' });
    const body = { name: 'limited', kind: 'agent', agent_ids: ['other'] };
    const limited = adminOf(plane, (await adminOf(plane).post('tenants/own/keys', body)).key);
    const calls = 'tenants/own/calls';
    expect((await limited.get(calls)).items).toMatchObject([{ call_id: 'seen' }]);
    expect((await limited.get(`${calls}?agent_id=thing`)).items).toEqual([]);
    const statuses = [
      await limited.get(`${calls}/seen`),
      await limited.get(`${calls}/hidden`),
      await limited.post(`${calls}/cancel`, { agent_id: 'thing' }),
    ].map(({ status }) => status);
    expect(statuses).toEqual([200, 404, 403]);
  });

  it("keeps an approver's key to approvals", async () => {
    const isOther = (route) => isApi(route) && !/\/approvals|\/whoami/.test(route);
    expect(apartFrom([403, 405], await walk(keys.approver!, 'own', isOther))).toEqual([]);
  });

  it("keeps the platform from a tenant's administrator", async () => {
    const isMasters = (route) => /\/admin\/(platform|rekey)|^DELETE .*:tenant$/.test(route);
    expect(apartFrom([403], await walk(keys.admin!, 'own', isMasters))).toEqual([]);
  });

  it('is in /openapi.json, with a typed reply and no dangling reference', async () => {
    const { body } = await plane.http('GET', '/openapi.json');
    const undescribed = routes.filter(({ method, url: pattern }) => {
      if (method === 'HEAD' || !isAdmin(`${method} ${pattern}`)) return false;
      const operation = body.paths[pattern.replace(/:(\w+)/g, '{$1}')]?.[method.toLowerCase()];
      return !operation?.responses[200]?.content;
    });
    expect(undescribed).toEqual([]);
    const names = [...JSON.stringify(body).matchAll(/"#\/components\/schemas\/(\w+)"/g)].map(
      ([, name]) => name,
    );
    expect(names.filter((name) => !body.components.schemas[name!])).toEqual([]);
    expect(body.paths['/v1/tools/call'].post.requestBody).toBeDefined();
  });
});

describe('what reaches beyond a tenant', () => {
  const stdio = { transport: 'stdio', command: 'node', enabled: false };
  const admin = () => adminOf(plane, plane.keys.limits!.admin_key);

  it.each([
    [{ sandbox: { backend: 'host' } }],
    [{ agents: { a: { sandbox_config: { networkEnabled: 'yes' } } } }],
    [{ sandbox: { read_paths: ['/etc'] } }],
    [{ agents: { a: { sandbox: { allowed_domains: ['pypi.org'] } } } }],
    [{ secure_cli: [{ binary_name: 'gh', allowed_domains: ['pypi.org'] }] }],
    [{ sandbox: { memory_mb: 513 } }],
    [{ mcp_servers: { local: stdio } }],
    [{ secure_cli: [{ binary_name: 'gh', binary_path: '/bin/sh' }] }],
    [{ secure_cli: [{ binary_name: 'bash' }] }],
    [{ secure_cli: [{ binary_name: 'gh', helpers: ['sh'] }] }],
    [{ secure_cli: [{ binary_name: 'gh', workspace_code: 'ask' }] }],
    [{ secure_cli: [{ binary_name: 'curl', preset: 'gh' }] }],
    [{ secure_cli: [{ binary_name: 'git', preset: 'gh' }] }],
    [{ secure_cli: [{ binary_name: 'git', adapter_name: 'passthrough' }] }],
    [{ network: { allow_private: ['10.0.0.0/8'] } }],
    [{ providers: { brave: { base_url: 'http://127.0.0.1:1' } } }],
    [{ agents: { a: { memory: { embedding_api_base: 'http://127.0.0.1:1' } } } }],
    [{ tools: { rate_limit_per_hour: 2001 } }],
    [{ tools: { rate_limit_per_hour: 0 } }],
    [{ tools: { max_concurrent_calls: 257 } }],
    [{ agents: { a: { subagents: { max_spawn_depth: 2 } } } }],
  ])("is the master's alone, by route, file or rollback: %j", async (change) => {
    const refused = {
      status: 403,
      error: { message: expect.stringContaining('needs a master key') },
    };
    const clean = (await admin().get('tenants/limits')).value;
    expect(await admin().patch('tenants/limits', change)).toMatchObject(refused);
    expect(
      await admin().post('apply', { document: { tenants: { limits: change } } }),
    ).toMatchObject(refused);

    const { revision } = await adminOf(plane).patch('tenants/limits', change);
    expect((await admin().patch('tenants/limits', { description: 'It may stay.' })).status).toBe(
      200,
    );
    expect((await admin().put('tenants/limits', clean, '*')).status).toBe(200);
    expect(await admin().post('rollback', { revision })).toMatchObject(refused);
  });

  it("keeps a tenant in the master's pods, with the master's image and runtime", async () => {
    const clean = (await admin().get('tenants/limits')).value;
    await adminOf(plane).patch('tenants/limits', { sandbox: { backend: 'kubernetes' } });
    const changes = [
      { image: 'registry.test/own' },
      { runtime_class: 'kata' },
      { backend: 'landlock' },
      { memory_mb: 256 },
    ];
    const statuses = [];
    for (const sandbox of changes) {
      statuses.push((await admin().patch('tenants/limits', { sandbox })).status);
    }
    await adminOf(plane).put('tenants/limits', clean, '*');
    expect(statuses).toEqual([403, 403, 403, 200]);
  });

  it("lets an administrator lower a limit and grant the master's server, but not alter that", async () => {
    await adminOf(plane).patch('tenants/limits', {
      tools: { rate_limit_per_hour: 10_000 },
      mcp_servers: { local: stdio },
    });
    const server = 'tenants/limits/mcp-servers/local';
    const statuses = [
      await admin().patch('tenants/limits', { tools: { rate_limit_per_hour: 5_000 } }),
      await admin().put(`${server}/agent-grants/a`, {}),
      await admin().put(`${server}/credentials/ada`, { env: { API_TOKEN: 'her-token' } }),
      await admin().patch('tenants/limits', { tools: { rate_limit_per_hour: 5_001 } }),
      await admin().patch(server, { args: ['other.js'] }),
      await admin().patch(server, { env: { NODE_OPTIONS: '--version' } }),
      await admin().put(`${server}/credentials/ada`, { env: { NODE_OPTIONS: '--version' } }),
    ].map(({ status }) => status);
    expect(statuses).toEqual([200, 200, 200, 403, 403, 403, 403]);
  });

  it("leaves an administrator the presets, and the terms of the master's CLI", async () => {
    await adminOf(plane).patch('tenants/limits', { secure_cli: [{ binary_name: 'psql' }] });
    const clis = 'tenants/limits/secure-cli';
    const statuses = [
      await admin().put(`${clis}/git`, { preset: 'git', grants: ['a'] }),
      await admin().put(`${clis}/gh`, { preset: 'gh', env: { GH_TOKEN: 'a-value' } }),
      await admin().put(`${clis}/terraform`, { workspace_code: 'allow' }),
      await admin().patch(`${clis}/psql`, { grants: ['a'], env: { PGPASSWORD: 'a-value' } }),
      await admin().put(`${clis}/gh/credentials/ada`, { env: { GH_TOKEN: 'her-token' } }),
      await admin().put(`${clis}/gh/credentials/ada`, { env: { LD_PRELOAD: './mine.so' } }),
      await admin().patch(`${clis}/psql`, { adapter_name: 'git' }),
      await admin().patch(`${clis}/git`, { env: { GIT_SSH_COMMAND: './mine' } }),
      await admin().patch(`${clis}/gh`, { grants: [{ agent_id: 'a', env: { PATH: '.' } }] }),
    ].map(({ status }) => status);
    expect(statuses).toEqual([200, 200, 200, 200, 200, 403, 403, 403, 403]);
  });

  it.each([{ tools: { deny: ['exec'] } }, { tenants: { other: {} } }, { tenants: { fresh: {} } }])(
    'cannot be applied from the file %j',
    async (document) => {
      expect((await admin().post('apply', { document, dry_run: true })).status).toBe(403);
    },
  );

  it('includes switching on a tenant that the master switched off', async () => {
    const turn = async (who, enabled) => (await who.patch('tenants/limits', { enabled })).status;
    expect([await turn(admin(), false), await turn(admin(), true)]).toEqual([200, 200]);
    expect([await turn(adminOf(plane), false), await turn(admin(), true)]).toEqual([200, 403]);
    expect((await plane.as('limits', 'a').call('datetime')).error.code).toBe('denied');
    expect(await turn(adminOf(plane), true)).toBe(200);
  });
});

describe('what a master key wrote for a tenant', () => {
  const written = {
    tools: { tenant_rate_limit_per_hour: 10, forbid: ['exec', 'mcp_files__delete'] },
    quotas: { disk_mb: 100 },
    sandbox: { memory_mb: 100, workspace_access: 'ro' },
    settings: { exec: { timeout_seconds: 5 } },
    agents: { a: { tools: { forbid: ['cron'] }, subagents: { max_iterations: 3 } }, b: {} },
    mcp_servers: { files: { transport: 'sse', url: 'http://127.0.0.1:1/', enabled: false } },
  };
  const route = 'tenants/capped';
  const admin = () => adminOf(plane, plane.keys.capped!.admin_key);
  const statusOf = async (change, who = admin()) => (await who.patch(route, change)).status;
  let bare: number;

  beforeAll(async () => {
    ({ revision: bare } = await plane.apply({ tenants: { capped: { agents: { a: {} } } } }));
    await plane.apply({ tenants: { capped: written } });
  });

  it.each([
    [{ tools: { tenant_rate_limit_per_hour: 0 } }],
    [{ tools: { tenant_rate_limit_per_hour: 11 } }],
    [{ tools: { tenant_rate_limit_per_hour: null } }],
    [{ tools: { forbid: ['exec'] } }],
    [{ tools: null }],
    [{ quotas: { disk_mb: 101 } }],
    [{ quotas: { journal_mb_per_day: 1_000_000 } }],
    [{ sandbox: { workspace_access: 'rw' } }],
    [{ agents: { b: { sandbox: { memory_mb: 101 } } } }],
    [{ agents: { fresh: { sandbox: { workspace_access: 'rw' } } } }],
    [{ agents: { b: { settings: { exec: {} } } } }],
    [{ agents: { a: { tools: { forbid: [] } } } }],
    [{ agents: { a: { subagents: null } } }],
    [{ mcp_servers: { files: { tool_prefix: 'other' } } }],
  ])('is not lifted by %j', async (change) => {
    expect(await admin().patch(route, change)).toMatchObject({
      status: 403,
      error: { message: expect.stringContaining('needs a master key') },
    });
  });

  it('is not lifted by any other route', async () => {
    const document = { tenants: { capped: { agents: { a: {} } } } };
    const statuses = [
      await admin().put(route, {}, '*'),
      await admin().remove(`${route}/settings/exec`),
      await admin().post('apply', { document, prune: true }),
      await admin().post('rollback', { revision: bare }),
      await admin().remove(`${route}/agents/a`),
      await admin().put(`${route}/agents/a`, {}),
      await admin().put(`${route}/agents/a`, written.agents.a),
    ].map(({ status }) => status);
    expect(statuses).toEqual([403, 403, 403, 403, 200, 403, 200]);
  });

  it("leaves the administrator's own limits to the administrator", async () => {
    const tighter = { tenant_rate_limit_per_hour: 5, forbid: [...written.tools.forbid, 'edit'] };
    expect(await statusOf({ tools: tighter })).toBe(200);
    const master = adminOf(plane);
    const { value, version } = await master.get(route);
    await master.put(route, { ...value, description: 'Edited in a form.' }, version);
    const { document } = await master.get('export?tenant=capped');
    expect((await master.post('apply', { document })).saved).toBe(false);
    expect(await statusOf({ tools: written.tools })).toBe(200);

    await statusOf({ tools: tighter });
    await master.patch(route, { tools: tighter });
    expect(await statusOf({ tools: { tenant_rate_limit_per_hour: 6 } })).toBe(403);
    expect(await statusOf({ tools: { forbid: written.tools.forbid } })).toBe(403);
    await master.patch(route, { tools: null });
    expect(await statusOf({ tools: { tenant_rate_limit_per_hour: 500 } })).toBe(200);
  });

  it('binds what the administrator had set before', async () => {
    await statusOf({
      tools: { max_concurrent_calls: 200 },
      agents: { b: { sandbox: { memory_mb: 90 } } },
    });
    await adminOf(plane).patch(route, { sandbox: { memory_mb: 50 } });
    await adminOf(plane).patch('platform', { tools: { max_concurrent_calls: 100 } });
    expect((await admin().get(route)).value).toMatchObject({
      tools: { max_concurrent_calls: 100 },
      agents: { b: { sandbox: { memory_mb: 50 } } },
    });
    const { tools } = (await adminOf(plane).get('tenants/limits')).value;
    expect(tools).toEqual({ rate_limit_per_hour: 5_000 });
  });
});
