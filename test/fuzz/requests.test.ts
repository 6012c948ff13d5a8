import { afterAll, beforeAll, expect } from '@jest/globals';
import fc from 'fast-check';
import { builtinTools } from '#contracts';
import { supervisorService } from '#services/subagent-supervisor';
import { boardService } from '#services/team-board';
import { type Plane, startPlane } from '#testing';
import { property } from './property.ts';
import { awkwardText, awkwardValue, nearlyFitting } from './values.ts';

// No service here starts a process or calls out, so nothing that is generated leaves the plane.
const ABSENT_TOOLS = /^(exec|web_|create_|tts|read_(?!file)|list_group_members)/;
const ABSENT_ROUTES = /provider-status|mcp\/(servers|sign-ins)|rekey|erasures|sandboxes/;

const tenant = {
  agents: { lead: { skill_evolve: true }, coder: {} },
  teams: { crew: { lead: 'lead', members: ['coder'] } },
  links: [{ source: 'lead', target: 'coder' }],
};
const likely: Record<string, unknown[]> = {
  agent_id: ['lead'],
  agent: ['lead'],
  agent_key: ['coder'],
  assignee: ['coder'],
  team: ['crew'],
  tool: ['datetime', 'read_file'],
  path: ['a.txt', 'MEMORY.md', 'memory/a.md', 'USER.md', 'team/a'],
  content: ['---\nname: a-skill\ndescription: Helps\n---\nSteps'],
  expr: ['0 9 * * *'],
  run_id: [''],
  page_token: [''],
  tz: ['UTC'],
  timezone: ['UTC'],
};

let plane: Plane;
let openApi: any;
beforeAll(async () => {
  const config = { tools: { rate_limit_per_hour: 0 }, tenants: { acme: tenant, other: tenant } };
  plane = await startPlane({ config, services: [supervisorService, boardService] });
  openApi = (await plane.http('GET', '/openapi.json')).body;
  const context = { channel: 'chat', chat_id: '1' };
  const lead = plane.as('acme', 'lead', context);
  const task = await lead.call('team_tasks', { action: 'create', subject: 'a' });
  const job = { name: 'a', message: 'a', schedule: { kind: 'cron', expr: '0 9 1 1 *' } };
  const added = await lead.call('cron', { action: 'add', job });
  Object.assign(likely, { task_id: [task.structured.task_id], jobId: [added.structured.job.id] });
});
afterAll(() => plane?.stop());

/** A bug shows in one of these, whether it was thrown in a service, in Postgres or in a tool. */
function expectNoBug(reply: unknown) {
  const bug = /internal error|database is unavailable| crashed: /;
  expect(JSON.stringify(reply).slice(0, 2_000)).not.toMatch(bug);
}

const toolCalls = () =>
  fc.oneof(
    ...builtinTools()
      .filter(({ name }) => !ABSENT_TOOLS.test(name))
      .map(({ name, parameters }) => ({
        arbitrary: fc.record({ tool: fc.constant(name), args: nearlyFitting(parameters, likely) }),
        weight: (parameters as any).properties?.action?.enum?.length ?? 1,
      })),
  );

property(
  'requests: any arguments get a result that the model can read',
  120,
  toolCalls,
  async (call) => {
    const lead = plane.as('acme', 'lead', { channel: 'chat', chat_id: '1' });
    let result = await lead.ask('tools.call', { ...call, wait_ms: 300 });
    if (result.state === 'running')
      result = await lead.ask('calls.cancel', { call_id: result.call_id });
    expectNoBug(result);
    expect(result).toMatchObject({ state: 'finished', for_llm: expect.any(String) });
  },
);

const operationsAt = (pattern: RegExp) =>
  Object.entries<any>(openApi.paths)
    .filter(([route]) => pattern.test(route) && !ABSENT_ROUTES.test(route))
    .flatMap(([route, methods]) =>
      Object.entries<any>(methods).map(([method, { parameters = [], requestBody }]) => {
        const schema = requestBody?.content['application/json']?.schema;
        const body = schema ? nearlyFitting(schema, likely, openApi) : fc.constant(undefined);
        return { route, method: method.toUpperCase(), parameters, body };
      }),
    );

/** Text that is no JSON, or JSON whose waits are short. */
const withoutWaits = (body: any) =>
  body?.constructor === undefined || body.constructor === Object ? { ...body, wait_ms: 1 } : body;

const messages = () =>
  fc.oneof(
    ...operationsAt(/^\/v1\/(?!admin|files)/).map(({ route, body }) =>
      fc.tuple(fc.constant(route.slice('/v1/'.length).replace('/', '.')), body),
    ),
  );

property(
  'requests: any message on any subject gets a reply',
  120,
  messages,
  async ([subject, body]) => {
    const reply = await plane.request(subject, withoutWaits(body), plane.keys.acme!.api_key);
    expectNoBug(reply);
    if (reply.error) expect(reply.error.message).not.toBe('');
  },
);

const encode = (value: unknown) =>
  encodeURIComponent(
    Buffer.from(typeof value === 'string' ? value : JSON.stringify(value))
      .toString()
      .slice(0, 400),
  );

const httpRequests = () =>
  fc.oneof(
    ...operationsAt(/^\/v1\/(admin\/tenants\/\{tenant\}\/|files)/).map(
      ({ route, method, parameters, body }) => {
        const inQuery = parameters.filter((it) => it.in === 'query');
        const properties = Object.fromEntries(inQuery.map(({ name, schema }) => [name, schema]));
        const query = nearlyFitting({ properties }, likely, openApi);
        // A dot segment would be resolved here, and name another route.
        const name = fc.oneof(
          fc.constantFrom('lead', 'a'),
          awkwardText.filter((it) => !/^\.*$/.test(it)),
        );
        return fc.tuple(name, query, body).map(([segment, fields, json]) => {
          const pairs = Object.entries(Object(fields))
            .filter(([, value]) => value !== undefined)
            .slice(0, 20);
          const path = route
            .replace('{tenant}', 'other')
            .replace(/\{.*?\}/g, () => encode(segment));
          return {
            method,
            url: `${path}?${pairs.map((pair) => pair.map(encode).join('=')).join('&')}`,
            body: json,
          };
        });
      },
    ),
  );

property(
  'requests: no administrator causes a server error',
  120,
  httpRequests,
  async ({ method, url, body }) => {
    const reply = await plane.http(method, url, { key: plane.keys.other!.admin_key, body });
    expectNoBug(reply.body);
    if (reply.status >= 400)
      expect(reply.body).toMatchObject({ error: { code: expect.any(String) } });
    expect(reply.status).toBeLessThan(500);
  },
);

const often = (...values: unknown[]) =>
  fc.oneof(fc.constantFrom(...values), fc.constantFrom(...values), awkwardValue);
const rpcMessages = fc.record({
  jsonrpc: often('2.0'),
  id: often(1, 'a', undefined),
  method: often('tools/call', 'tools/list', 'initialize', 'ping', 'notifications/cancelled'),
  params: fc.record({
    name: often('datetime', 'read_file'),
    arguments: often({}, { path: 'a.txt' }),
    cursor: often(undefined),
    requestId: often(undefined),
    _meta: fc.oneof(
      often(undefined),
      fc.record({ progressToken: often(1), idempotencyKey: often(undefined) }),
    ),
  }),
});

property('requests: no MCP client causes a server error', 100, rpcMessages, async (message) => {
  const response = await fetch(`${plane.gateway.httpUrl}/mcp?agent_id=lead`, {
    method: 'POST',
    headers: {
      authorization: `Bearer ${plane.keys.acme!.api_key}`,
      accept: 'application/json, text/event-stream',
      'content-type': 'application/json',
    },
    body: JSON.stringify(message),
  });
  const text = await response.text();
  expect(text).not.toMatch(/internal error|database is unavailable/i);
  expect(response.status).toBeLessThan(500);
});
