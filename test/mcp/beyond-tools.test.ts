import { randomBytes } from 'node:crypto';
import { fileURLToPath } from 'node:url';
import { afterAll, afterEach, beforeAll, describe, expect, it } from '@jest/globals';
import * as older from '@modelcontextprotocol/sdk/types.js';
import { connect as connectLoop } from '#client';
import { mcpManagerService } from '#services/mcp-manager';
import { supervisorService } from '#services/subagent-supervisor';
import { gatewayService } from '#services/tool-gateway';
import { eventually, type Plane, startPlane } from '#testing';
import { type Era, EVERYTHING, mcpClient, stdioServer, untilListed } from './support.ts';

const SUITE = fileURLToPath(new URL('conformance-upstream.mjs', import.meta.url));
const CARELESS = fileURLToPath(new URL('careless-server.mjs', import.meta.url));
const SECRET = `made-up-${randomBytes(6).toString('hex')}`;
const ASK_NAME = 'mcp_suite__test_input_required_result_elicitation';
const ASK_OLDER = 'mcp_old__trigger-elicitation-request';
const SAMPLE_OLDER = { name: 'mcp_old__trigger-sampling-request', arguments: { prompt: 'Hi' } };
const HASTY = { TOOLPLANE_MCP_HELD_WAIT_MS: '50' };

let plane: Plane;
let origins: string[];
let key: string;
let coder: ReturnType<Plane['as']>;
const open: { close(): Promise<void> }[] = [];

/** Sends each request to the replica that did not get the one before. */
async function connect(era: Era, capabilities = {}, query = 'agent_id=coder&user_id=u1') {
  let turn = 0;
  const alternate: typeof fetch = (_url, init) =>
    fetch(`${origins[(turn += 1) % 2]}/mcp?${query}`, init);
  const it = await mcpClient(era, `${origins[0]}/mcp`, key, alternate, capabilities);
  open.push(it.client);
  const client: any = it.client;
  const on = (method: string, schema: unknown, handle: (message: any) => unknown) =>
    client[method.startsWith('notifications/') ? 'setNotificationHandler' : 'setRequestHandler'](
      era === '1.x' ? schema : method,
      handle,
    );
  return { client, call: it.call, on };
}
const post = async (replica: number, path: string, body: object, as = key) =>
  (await plane.http('POST', `/v1/${path}`, { url: origins[replica], key: as, body })).body;
const admin = async (method: string, path: string) =>
  (
    await plane.http(
      method,
      `/v1/admin/tenants/acme/${path}`,
      method === 'POST' ? { body: {} } : {},
    )
  ).body;
const approve = (callId: string) => admin('POST', `approvals/${callId}/approve`);
const append = (name: string) => ({
  name: 'write_file',
  arguments: { path: `prod/${name}`, content: '#', append: true },
});
const contentOf = async (name: string) =>
  (await coder.call('read_file', { path: `prod/${name}` })).for_llm;

beforeAll(async () => {
  const agent_grants = { coder: {}, shut: {}, narrow: { tool_allow: ['echo'] } };
  const curious = { agent_grants: { curious: {} }, scope: 'tenant' };
  const rules = [
    {
      name: 'production',
      tools: ['write_file'],
      when: 'args.path.startsWith("prod/")',
      verdict: 'ask',
    },
    { name: 'no-13', tools: ['mcp_old__get-sum'], when: 'args.a == 13', verdict: 'deny' },
    {
      name: 'private',
      tools: ['mcp_resources'],
      when: 'has(args.uri) && args.uri.contains("private")',
      verdict: 'deny',
    },
  ];
  const acme = {
    agents: { coder: {}, narrow: {}, curious: {}, shut: { tools: { deny: ['mcp_old__*'] } } },
    tools: { rules },
    scrub_values: [SECRET],
    mcp: { search_threshold: 4 },
    mcp_servers: {
      suite: stdioServer([SUITE], { agent_grants: { coder: {}, shut: {} } }),
      old: stdioServer([EVERYTHING], { agent_grants }),
      careless25: stdioServer([CARELESS, '2025-06-18'], curious),
      careless26: stdioServer([CARELESS, '2026-07-28'], curious),
    },
  };
  const config = { tenants: { acme, other: { agents: { coder: {} } } } };
  plane = await startPlane({
    config,
    env: HASTY,
    services: [mcpManagerService, supervisorService],
  });
  origins = [plane.gateway.httpUrl!, (await plane.start(gatewayService, HASTY)).httpUrl!];
  key = plane.keys.acme!.api_key;
  coder = plane.as('acme', 'coder', { user_id: 'u1' });
  await untilListed(coder, 'mcp_old__echo', 'mcp_suite__change_resource');
  for (const replica of [0, 1]) {
    const names = async () =>
      (await post(replica, 'tools/list', { context: coder.context })).tools.map(({ name }) => name);
    await untilListed({ names }, 'mcp_old__echo', 'mcp_suite__change_resource');
  }
});
afterEach(() => Promise.all(open.splice(0).map((client) => client.close())));
afterAll(() => plane?.stop());

describe('resources and prompts, for an agent', () => {
  it('are listed from every granted server, read, completed and scrubbed', async () => {
    const { structured } = await coder.call('mcp_resources', { action: 'list' });
    expect(structured.problems).toEqual([]);
    expect(new Set(structured.resources.map(({ server }) => server))).toEqual(
      new Set(['old', 'suite']),
    );
    const read = (uri: string) =>
      coder.call('mcp_resources', { action: 'read', server: 'suite', uri });
    const leaky = await read(`test://template/${SECRET}/data`);
    expect(leaky.for_llm).toContain('Data of test://template/[REDACTED]/data');
    expect(JSON.stringify(leaky)).not.toContain(SECRET);
    expect((await read('test://static-binary')).media).toMatchObject([{ mime_type: 'image/png' }]);
    expect((await read('test://none')).error.code).toBe('invalid_arguments');
    const prompt = { server: 'old', name: 'args-prompt', arguments: { city: 'Oslo' } };
    expect((await coder.call('mcp_prompts', { action: 'get', ...prompt })).for_llm).toMatch(
      /\[user]\n.*Oslo/,
    );
    expect((await coder.call('mcp_prompts', { action: 'get', name: 'x' })).for_llm).toContain(
      'one of old, suite',
    );
  });

  it('are covered by grants, lists and rules', async () => {
    const read = { action: 'read', server: 'old', uri: 'demo://resource/dynamic/text/1' };
    expect((await coder.call('mcp_resources', read)).is_error).toBe(false);
    for (const agent of ['narrow', 'shut']) {
      expect((await plane.as('acme', agent).call('mcp_resources', read)).error.code).toBe('denied');
    }
    expect(await plane.as('acme', 'narrow').names()).not.toContain('mcp_resources');
    expect((await plane.as('other', 'coder').call('mcp_resources', read)).error.code).toBe(
      'denied',
    );
    const { prompts } = (await plane.as('acme', 'shut').call('mcp_prompts', { action: 'list' }))
      .structured;
    expect(new Set(prompts.map(({ server }) => server))).toEqual(new Set(['suite']));
    const hidden = { ...read, server: 'suite', uri: 'test://template/private/data' };
    expect((await coder.call('mcp_resources', hidden)).error.code).toBe('denied');
  });
});

describe('a question, for an agent loop', () => {
  it.each([ASK_NAME, ASK_OLDER])('of %s is answered on any replica, once', async (tool) => {
    const { state, input, call_id } = await post(0, 'tools/call', { tool, context: coder.context });
    expect({ state, required: input.schema.required }).toEqual({
      state: 'awaiting_input',
      required: ['name'],
    });
    expect((await post(1, 'calls/get', { call_id, wait_ms: 60_000 })).input).toEqual(input);
    expect((await admin('GET', 'calls?state=awaiting_input')).items).toMatchObject([{ call_id }]);

    const answer = { call_id, input_id: input.input_id, content: { name: 'Ada' } };
    expect((await post(1, 'calls/answer', answer, plane.keys.other!.api_key)).error.code).toBe(
      'not_found',
    );
    expect(
      (await post(1, 'calls/answer', { ...answer, content: { name: 7 } })).error.message,
    ).toContain('content.name must be string');
    expect((await post(1, 'calls/answer', answer)).for_llm).toContain('Ada');
    const again = await post(0, 'calls/answer', { ...answer, content: { name: 'Bo' } });
    expect(again).toMatchObject({ replayed: true, for_llm: expect.stringContaining('Ada') });
    const events = JSON.stringify((await admin('GET', `calls/${call_id}`)).events);
    expect(events).toMatch(/input_requested.*input_answered/);
    expect(events).not.toContain('Ada');
  });

  it('leaves no secret of its answer in the result or the journal', async () => {
    const { input, call_id } = await post(0, 'tools/call', {
      tool: ASK_NAME,
      context: coder.context,
    });
    const answer = { call_id, input_id: input.input_id, content: { name: SECRET } };
    expect((await post(1, 'calls/answer', answer)).for_llm).toContain('"name":"[REDACTED]"');
    expect(JSON.stringify(await admin('GET', `calls/${call_id}`))).not.toContain(SECRET);
    const tables = await plane.database.query<{ name: string }>(
      "SELECT 'gateway.' || tablename AS name FROM pg_tables WHERE schemaname = 'gateway'",
    );
    const rows = tables
      .map(({ name }) => `SELECT t::text AS row FROM ${name} t`)
      .join(' UNION ALL ');
    const stored = JSON.stringify(await plane.database.query(rows));
    expect([stored.includes('input_answered'), stored.includes(SECRET)]).toEqual([true, false]);
  });

  it('reaches onInput in the client, round after round', async () => {
    const loop = await connectLoop({ url: origins[1]!, key });
    const call = { tool: 'mcp_suite__test_input_required_result_multi_round' };
    const onInput = ({ schema }) => ({ content: { [schema.required[0]]: 'blue' } });
    expect((await loop.call(call, coder.context, { onInput })).for_llm).toContain('"color":"blue"');
    const { call_id, state } = await loop.call({ tool: ASK_NAME }, coder.context);
    expect(state).toBe('awaiting_input');
    expect((await loop.answerCall(call_id, { action: 'decline' })).for_llm).toContain('decline');
  });

  it('is declined, with the reason, when it asks for sampling', async () => {
    const { for_llm } = await coder.call(SAMPLE_OLDER.name, SAMPLE_OLDER.arguments);
    expect(for_llm).toContain('asked for sampling, which this caller does not offer');
  });
});

describe.each(['1.x', '2.x'] as const)('a client of SDK %s, on two replicas', (era) => {
  it('gets what is sound in malformed lists, and is told of the rest', async () => {
    const { client } = await connect(era, {}, 'agent_id=curious');
    const { resources, _meta } = await client.listResources();
    expect(resources.map(({ uri }) => uri)).toEqual([
      'careless://2025-06-18',
      'careless://2026-07-28',
    ]);
    expect(_meta['toolplane/problems']).toEqual(
      ['careless25', 'careless26'].flatMap((server) => [
        `${server}: 5 of its resources are malformed or too large.`,
        expect.stringContaining('has no list of resourceTemplates'),
      ]),
    );
    expect((await client.listPrompts()).prompts).toEqual(
      [25, 26].map((year) => ({
        name: `mcp_careless${year}__kept`,
        arguments: [{ name: 'city' }],
      })),
    );
  });

  it('has the resources and prompts of all its servers', async () => {
    const { client } = await connect(era);
    const { resources } = await client.listResources();
    expect(resources.map(({ uri }) => uri)).toContain('test://static-text');
    const read = async (uri: string) => (await client.readResource({ uri })).contents[0];
    expect((await read('demo://resource/dynamic/text/2')).text).toContain('Resource 2');
    expect((await read('test://static-binary')).blob).toBe('iVBORw0KGgoAAAAN');
    expect((await read('test://long')).text).toHaveLength(880_000);
    await expect(read('other://thing')).rejects.toThrow('No server');
    const name = 'mcp_suite__test_prompt_with_image';
    expect((await client.listPrompts()).prompts.map((it) => it.name)).toContain(name);
    expect((await client.getPrompt({ name })).messages.map(({ content }) => content)).toEqual([
      { type: 'image', mimeType: 'image/png', data: 'iVBORw0KGgoAAAAN' },
      { type: 'text', text: 'Look at that.' },
    ]);
    const asked = { ref: { type: 'ref/prompt', name }, argument: { name: 'a', value: 'b' } };
    expect((await client.complete(asked)).completion.values).toEqual(['b-completed']);
  });

  it('hears of a change to a resource, and log messages', async () => {
    const { client, call, on } = await connect(era);
    const uri = 'test://watched-resource';
    const heard: unknown[] = [];
    on('notifications/resources/updated', older.ResourceUpdatedNotificationSchema, ({ params }) =>
      heard.push(params.uri),
    );
    on('notifications/message', older.LoggingMessageNotificationSchema, ({ params }) =>
      heard.push(params.data),
    );
    await (era === '1.x'
      ? client.subscribeResource({ uri })
      : client.listen({ resourceSubscriptions: [uri] }));
    await eventually(async () => {
      await call({ name: 'mcp_suite__change_resource' });
      expect(heard).toContain(uri);
    });
    await call({
      name: 'mcp_suite__test_tool_with_logging',
      _meta: { 'io.modelcontextprotocol/logLevel': 'info' },
    });
    await eventually(() =>
      expect(heard.filter((it) => it !== uri)).toEqual(['Begun.', 'Under way.', 'Ended.']),
    );
  });

  it("answers an older server's questions and sampling", async () => {
    const { client, call, on } = await connect(era, { elicitation: {}, sampling: {} });
    on('elicitation/create', older.ElicitRequestSchema, () => ({
      action: 'accept',
      content: { name: 'Ada', context: 'None.' },
    }));
    const sampled = {
      role: 'assistant',
      model: 'scripted',
      content: { type: 'text', text: 'Sampled.' },
    };
    on('sampling/createMessage', older.CreateMessageRequestSchema, () => sampled);
    const prompt = await client.getPrompt({ name: 'mcp_suite__test_input_required_result_prompt' });
    expect(prompt.messages[0].content.text).toBe('Asked and answered.');
    expect(JSON.stringify(await call({ name: ASK_OLDER }))).toContain('Ada');
    expect(JSON.stringify(await call(SAMPLE_OLDER, { onprogress() {} }))).toContain('Sampled.');
  });

  it('gets the same held call for the same request, then its outcome, once', async () => {
    const { call } = await connect(era);
    const request = append(`again-${era}`);
    const [first, second] = await Promise.all([call(request), call(request)]);
    const callId = first._meta['toolplane/call_id'];
    expect(first.content[0].text).toContain('a person must approve');
    expect(second._meta['toolplane/call_id']).toBe(callId);
    const stranger = await (await connect(era, {}, 'agent_id=coder&user_id=u2')).call(request);
    expect(stranger._meta['toolplane/call_id']).not.toBe(callId);
    await approve(callId);
    const outcome = await call(request);
    expect(outcome).toMatchObject({ isError: false, _meta: { 'toolplane/call_id': callId } });
    expect(outcome._meta['toolplane/state']).toBeUndefined();
    expect(await contentOf(`again-${era}`)).toBe('#');
    const anew = (await call(request))._meta;
    expect([anew['toolplane/state'], anew['toolplane/call_id'] === callId]).toEqual([
      'awaiting_approval',
      false,
    ]);
  });
});

describe('a held call', () => {
  const approveOnly = async (path: string) => {
    const { items } = await admin('GET', 'approvals');
    await approve(items.find((it) => JSON.stringify(it).includes(path)).call.call_id);
  };

  it('is a task for a client of 2025 that asks for one', async () => {
    const { client } = await connect('1.x');
    const messages: any[] = [];
    for await (const message of client.experimental.tasks.callToolStream(
      append('older-task'),
      undefined,
      { task: {} },
    )) {
      if (messages.push(message) === 1) await approveOnly('older-task');
    }
    expect(messages[0].task.status).toBe('working');
    expect(messages.at(-1)).toMatchObject({ type: 'result', result: { isError: false } });
    expect(await contentOf('older-task')).toBe('#');
  });

  it('is a task for a client of 2026 that takes them, and of no other user', async () => {
    const send = async (method: string, params: any, user = 'u1') => {
      const _meta = {
        'io.modelcontextprotocol/protocolVersion': '2026-07-28',
        'io.modelcontextprotocol/clientCapabilities': {
          extensions: { 'io.modelcontextprotocol/tasks': {} },
        },
      };
      const reply = await fetch(
        `${origins[method === 'tools/call' ? 0 : 1]}/mcp?agent_id=coder&user_id=${user}`,
        {
          method: 'POST',
          headers: {
            authorization: `Bearer ${key}`,
            accept: 'application/json, text/event-stream',
            'content-type': 'application/json',
            'mcp-protocol-version': '2026-07-28',
            'mcp-method': method,
            'mcp-name': params.name ?? params.taskId,
          },
          body: JSON.stringify({ jsonrpc: '2.0', id: 1, method, params: { ...params, _meta } }),
        },
      );
      return (await reply.json()) as any;
    };
    const { taskId, resultType } = (await send('tools/call', append('task'))).result;
    expect(resultType).toBe('task');
    expect((await send('tasks/get', { taskId })).result.status).toBe('working');
    expect((await send('tasks/cancel', { taskId }, 'u2')).error.message).toContain('no such task');
    await approveOnly('prod/task');
    await eventually(async () =>
      expect((await send('tasks/get', { taskId })).result).toMatchObject({
        status: 'completed',
        result: { isError: false },
      }),
    );
  });

  it('is reported to its session when nobody comes for the outcome', async () => {
    const loop = plane.as('acme', 'coder', { user_id: 'u1', session_key: 'left-alone' });
    const { call_id } = await loop.call('write_file', append('told').arguments);
    await approve(call_id);
    await eventually(async () => {
      const { items } = await admin('GET', 'runs?session_key=left-alone');
      expect(items).toMatchObject([
        { kind: 'result', user_id: 'u1', message: expect.stringContaining(call_id) },
      ]);
    });
  });
});

it('judges and records mcp_tool_call as the tool that it names', async () => {
  const through = (name: string, args = {}) =>
    coder.call('mcp_tool_call', { name, arguments: args });
  const { call_id, for_llm } = await through('mcp_old__get-sum', { a: 1, b: 2 });
  expect(for_llm).toContain('is 3');
  expect((await admin('GET', `calls/${call_id}`)).call.tool).toBe('mcp_old__get-sum');
  expect((await through('mcp_old__get-sum', { a: 13, b: 2 })).error.code).toBe('denied');
  expect((await through('datetime')).error.code).toBe('invalid_arguments');
  expect((await through('mcp_tool_call')).error.code).toBe('invalid_arguments');
});
