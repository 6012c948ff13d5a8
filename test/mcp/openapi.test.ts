import { randomUUID } from 'node:crypto';
import { text } from 'node:stream/consumers';
import { afterAll, beforeAll, expect, it } from '@jest/globals';
import { createRemoteJWKSet, jwtVerify } from 'jose';
import { mcpManagerService } from '#services/mcp-manager';
import { eventually, type Plane, startPlane } from '#testing';
import { listen } from './listen.ts';
import { said, untilListed } from './support.ts';

const ADMIN = '/v1/admin/tenants/acme';
const [API_KEY, USER_KEY] = [randomUUID(), randomUUID()];
const json = { content: { 'application/json': { schema: { type: 'object' } } } };
const shop = {
  openapi: '3.0.3',
  paths: {
    '/orders/{id}': {
      get: { operationId: 'getOrder', parameters: [{ name: 'q', in: 'query' }] },
      put: { operationId: 'putOrder', requestBody: json },
      delete: { operationId: 'dropOrder' },
    },
    '/photos': { post: { operationId: 'upload', requestBody: { content: { 'image/png': {} } } } },
  } as Record<string, object>,
};
const documents: Record<string, () => string> = {
  '/shop.json': () => JSON.stringify(shop),
  '/swagger.json': () => '{"swagger":"2.0"}',
  '/login': () => '<html></html>',
};

let plane: Plane;
let api: Awaited<ReturnType<typeof listen>>;
let elsewhere: typeof api;
const requests: { line: string; headers: any; body: string }[] = [];
const keysSeenElsewhere: unknown[] = [];

beforeAll(async () => {
  api = await listen(async (request, response) => {
    const { method, url = '', headers } = request;
    if (documents[url]) return response.end(documents[url]());
    const body = await text(request);
    requests.push({ line: `${method} ${url}`, headers, body });
    if (url.endsWith('/lost')) return request.socket.destroy();
    response.writeHead(Number(/\/(\d{3})$/.exec(url)?.[1] ?? 200), {
      'content-type': 'application/json',
    });
    response.end(
      body ||
        JSON.stringify({
          seen: [headers['x-key'], headers['toolplane-caller']].map(String).join(' '),
        }),
    );
  });
  elsewhere = await listen(({ headers }, response) => {
    keysSeenElsewhere.push(headers['x-key']);
    response.end(JSON.stringify(shop));
  });
  const server = (more: object) => ({
    transport: 'openapi',
    url: `${api.origin}/v2`,
    headers: { 'X-Key': API_KEY },
    agent_grants: { coder: { tool_deny: ['dropOrder'] } },
    ...more,
  });
  const signed = server({ spec: shop, caller_token: true });
  const mcp_servers = {
    shop: server({ spec_url: `${api.origin}/shop.json`, pin: true }),
    apart: server({ spec_url: elsewhere.origin }),
    old: server({ spec_url: `${api.origin}/swagger.json` }),
    page: server({ spec_url: `${api.origin}/login` }),
    signed,
  };
  const tenant = { agents: { coder: {} }, network: { allow_private: ['127.0.0.1'] } };
  const guarded = { agents: { coder: {} }, mcp_servers: { signed } };
  const tenants = {
    acme: { ...tenant, mcp_servers },
    other: { ...tenant, mcp_servers: { signed } },
    guarded,
  };
  plane = await startPlane({ config: { tenants }, services: [mcpManagerService] });
  await untilListed(coder(), 'mcp_shop__getOrder', 'mcp_apart__getOrder', 'mcp_signed__getOrder');
});

afterAll(async () => {
  await plane?.stop();
  api?.stop();
  elsewhere?.stop();
});

const coder = (user_id = 'u1', tenant = 'acme') => plane.as(tenant, 'coder', { user_id });
const healthOf = async (name: string) =>
  (await plane.http('GET', `${ADMIN}/mcp/servers`)).body.items.find((it) => it.name === name);

it("calls an operation with the server's credentials, or the user's, and shows neither", async () => {
  const result = await coder().call('mcp_shop__getOrder', { id: 'a b?', q: 'x&y=1' });
  expect(result.structured).toEqual({ seen: '[REDACTED] undefined' });
  expect(requests.at(-1)).toMatchObject({
    line: 'GET /v2/orders/a%20b%3F?q=x%26y%3D1',
    headers: { 'x-key': API_KEY },
  });

  await plane.http('PUT', `${ADMIN}/mcp-servers/shop/credentials/u2`, {
    body: { headers: { 'x-key': USER_KEY } },
  });
  expect((await coder('u2').call('mcp_shop__getOrder', { id: '1' })).structured).toEqual(
    result.structured,
  );
  expect(requests.at(-1)!.headers['x-key']).toBe(USER_KEY);
  expect(new Set(keysSeenElsewhere)).toEqual(new Set([undefined]));
});

it('keeps large integers exact both ways', async () => {
  const context = JSON.stringify(coder().context);
  const call = `{"context":${context},"tool":"mcp_shop__putOrder","args":{"id":9007199254740993,"body":{"n":9007199254740995}}}`;
  expect(said(await plane.request('tools.call', call, plane.keys.acme!.api_key))).toBe(
    '{"n":9007199254740995}',
  );
  expect(requests.at(-1)!.line).toBe('PUT /v2/orders/9007199254740993');
});

it('holds to grants and the egress guard, and sends nothing that it refuses', async () => {
  const count = requests.length;
  expect((await coder().call('mcp_shop__dropOrder', { id: '1' })).error.code).toBe('denied');
  expect((await coder().call('mcp_shop__getOrder', { id: '..' })).error.code).toBe(
    'invalid_arguments',
  );
  const { error } = await coder('u1', 'guarded').call('mcp_signed__getOrder', { id: '1' });
  expect(error.message).toContain('allow_private');
  expect(requests).toHaveLength(count);
});

it.each([
  ['getOrder', '404', 'tool_failed'],
  ['getOrder', 'lost', 'tool_failed'],
  ['putOrder', '500', 'tool_failed'],
  ['putOrder', '504', 'outcome_unknown'],
  ['putOrder', 'lost', 'outcome_unknown'],
])('reports %s of %s as %s', async (tool, id, code) => {
  expect((await coder().call(`mcp_shop__${tool}`, { id })).error.code).toBe(code);
  const changes = requests.filter(({ line }) => line === `PUT /v2/orders/${id}`);
  expect(changes).toHaveLength(tool === 'putOrder' ? 1 : 0);
});

it('names what it cannot offer, and why', async () => {
  expect((await healthOf('shop')).skipped).toEqual([
    { tool: 'upload', reason: expect.stringContaining('image/png') },
  ]);
  await eventually(async () => {
    expect((await healthOf('old')).reason).toContain('Swagger 2');
    expect((await healthOf('page')).reason).toContain('a web page');
  });
});

it('holds a pinned operation that has moved, and outlasts a broken document', async () => {
  const refresh = async () =>
    (await plane.http('POST', `${ADMIN}/mcp/servers/shop/refresh`, { body: {} })).body;
  shop.paths['/orders/{id}'] = { put: { operationId: 'putOrder', requestBody: json } };
  shop.paths['/refunds/{id}'] = {
    get: { operationId: 'getOrder', parameters: [{ name: 'q', in: 'query' }] },
  };
  await eventually(async () => expect((await refresh()).held).toEqual(['getOrder']));
  expect((await coder().call('mcp_shop__getOrder', { id: '1' })).error.code).toBe('denied');

  documents['/shop.json'] = () => '{"openapi": "3.0.3", "pat';
  await eventually(async () =>
    expect((await refresh()).skipped[0].reason).toContain('neither JSON nor YAML'),
  );
  expect((await coder().call('mcp_shop__putOrder', { id: '1', body: {} })).is_error).toBe(false);
});

it("tells a server who calls, under the tenant's own key", async () => {
  const tokenOf = async (user: string, tenant: string) => {
    const result = await coder(user, tenant).call('mcp_signed__getOrder', { id: '1' });
    expect(result.structured).toEqual({ seen: '[REDACTED] [REDACTED]' });
    return requests.at(-1)!.headers['toolplane-caller'];
  };
  const issuer = `${plane.gateway.httpUrl}/v1/mcp/callers/acme`;
  const keys = createRemoteJWKSet(new URL(`${issuer}/jwks.json`));
  for (const user of ['ada', 'bo', '']) {
    const { payload } = await jwtVerify(await tokenOf(user, 'acme'), keys, {
      issuer,
      audience: `${api.origin}/v2`,
    });
    expect([payload.sub, payload.tenant, payload.agent_id]).toEqual([
      user || undefined,
      'acme',
      'coder',
    ]);
    expect(payload.exp! - payload.iat!).toBe(130);
  }
  await expect(jwtVerify(await tokenOf('ada', 'other'), keys)).rejects.toThrow('no applicable key');
  expect((await fetch(`${plane.gateway.httpUrl}/v1/mcp/callers/nobody/jwks.json`)).status).toBe(
    404,
  );
});

it("works on Toolplane's own document", async () => {
  const url = plane.gateway.httpUrl;
  const headers = { Authorization: `Bearer ${plane.keys.other!.admin_key}` };
  const self = {
    transport: 'openapi',
    url,
    spec_url: `${url}/openapi.json`,
    headers,
    agent_grants: { coder: {} },
  };
  await plane.apply({ tenants: { other: { mcp_servers: { self } } } });
  const loop = coder('u1', 'other');
  await eventually(async () => {
    const result = await loop.call('mcp_self__McpServers_refresh', {
      tenant: 'other',
      server: 'self',
      body: {},
    });
    expect(result.structured.tool_count).toBeGreaterThan(100);
    expect(
      result.structured.skipped.filter(({ reason }) => !reason.startsWith('Its body is')),
    ).toEqual([]);
  });
  const { error } = await loop.call('mcp_self__McpSignIns_list', { tenant: 'acme' });
  expect(error.message).toMatch(/HTTP 403\n.*belongs to the tenant other/);
});
