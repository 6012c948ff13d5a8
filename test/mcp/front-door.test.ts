import { randomBytes, randomUUID } from 'node:crypto';
import { mkdtempSync, rmSync } from 'node:fs';
import { request } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, afterEach, beforeAll, describe, expect, it } from '@jest/globals';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { Client as OlderClient } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport as OlderStdio } from '@modelcontextprotocol/sdk/client/stdio.js';
import { mcpManagerService } from '#services/mcp-manager';
import { gatewayService } from '#services/tool-gateway';
import { CLI, eventually, type Plane, startPlane } from '#testing';
import { type Era, FIXTURE, linesOf, mcpClient, stdioServer, untilListed } from './support.ts';

const folder = mkdtempSync(join(tmpdir(), 'door-'));
const CALLS_FILE = join(folder, 'calls');
const SECRET = `made-up-${randomBytes(6).toString('hex')}`;
const QUERY = '?agent_id=coder&user_id=u1';

let plane: Plane;
let origins: string[];
let key: string;
const open: { close(): Promise<void> }[] = [];

const countOf = (line: string) => linesOf(CALLS_FILE).filter((it) => it === line).length;

/** Sends each request to the replica that did not get the one before. */
function connect(era: Era, query = QUERY) {
  let turn = 0;
  const alternate: typeof fetch = (_url, init) =>
    fetch(`${origins[(turn += 1) % 2]}/mcp${query}`, init);
  return mcpClient(era, `${origins[0]}/mcp`, key, alternate).then(
    (it) => (open.push(it.client), it),
  );
}

beforeAll(async () => {
  const custom_tools = [
    {
      name: 'greet',
      description: 'Greets.',
      command: 'echo hello',
      parameters: { type: 'object' },
    },
  ];
  const rule = { name: 'careful', tools: ['mcp_odd__meta'], when: 'true', verdict: 'ask' };
  const acme = {
    agents: { coder: { tools: { deny: ['edit'], rules: [rule] } }, intern: {} },
    scrub_values: [SECRET],
    custom_tools,
    mcp_servers: { odd: stdioServer([FIXTURE, 'stdio'], { env: { CALLS_FILE } }) },
  };
  plane = await startPlane({ config: { tenants: { acme } }, services: [mcpManagerService] });
  const second = await plane.start(gatewayService, {
    TOOLPLANE_MCP_ALLOWED_HOSTS: 'plane.example',
  });
  origins = [plane.gateway.httpUrl!, second.httpUrl!];
  key = plane.keys.acme!.api_key;
  await untilListed(plane.as('acme', 'coder'), 'mcp_odd__pid');
});
afterEach(() => Promise.all(open.splice(0).map((client) => client.close())));
afterAll(async () => {
  await plane?.stop();
  rmSync(folder, { recursive: true });
});

describe.each(['1.x', '2.x'] as const)('a client of SDK %s, on two replicas', (era) => {
  it("lists the agent's tools of every kind, with annotations", async () => {
    const { tools } = await (await connect(era)).client.listTools();
    const annotations = Object.fromEntries(tools.map((tool) => [tool.name, tool.annotations]));
    expect(Object.keys(annotations)).toEqual(await plane.as('acme', 'coder').names());
    expect(annotations).toMatchObject({
      read_file: { readOnlyHint: true },
      write_file: { readOnlyHint: false, destructiveHint: true },
      greet: { readOnlyHint: false },
      mcp_odd__pid: { openWorldHint: true },
    });
  });

  it('calls through policy, in the context of the query string', async () => {
    const { call } = await connect(era);
    await call({ name: 'write_file', arguments: { path: 'era.txt', content: era } });
    expect(
      (await plane.as('acme', 'coder').call('read_file', { path: 'era.txt' })).for_llm,
    ).toContain(era);
    expect(await call({ name: 'edit' })).toMatchObject({
      isError: true,
      _meta: { 'toolplane/error': { code: 'denied' } },
    });
    await expect(call({ name: 'nothing' })).rejects.toMatchObject({ code: -32_602 });
  });

  it('gets every part of a bridged result back in its place, scrubbed', async () => {
    const partsWith = (text: string) => [
      { type: 'text', text: `one\n${text}` },
      { type: 'image', mimeType: 'image/png', data: 'iVBORwAA', annotations: { priority: 1 } },
      { type: 'text', text: 'two' },
      { type: 'resource', resource: { uri: 'test://a', mimeType: 'text/csv', text: `a\n${text}` } },
      {
        type: 'resource',
        resource: { uri: 'test://b', mimeType: 'application/zip', blob: '/wAB' },
      },
      { type: 'resource_link', uri: 'test://c', name: 'c' },
      { type: 'audio', mimeType: 'audio/wav', data: '/wAC' },
    ];
    const result = { content: partsWith(SECRET), structuredContent: { n: 1 } };
    const { call } = await connect(era);
    const reply = await call({ name: 'mcp_odd__reply', arguments: { result } });
    expect(reply.content).toEqual([...partsWith('[REDACTED]'), { type: 'text', text: '{"n":1}' }]);
    expect(reply.structuredContent).toEqual({
      n: 1,
      for_llm: expect.stringMatching(/^one\n\[REDACTED]\n.*\ntwo\n/),
    });
  });

  it('runs a call with an idempotency key once', async () => {
    const { call } = await connect(era);
    const [callId, before] = [randomUUID(), countOf('pid')];
    const params = { name: 'mcp_odd__pid', _meta: { 'toolplane/idempotency-key': callId } };
    await call(params);
    expect((await call(params))._meta).toMatchObject({
      'toolplane/call_id': callId,
      'toolplane/replayed': true,
    });
    expect(countOf('pid')).toBe(before + 1);
  });

  it('hears progress, and its cancel reaches the server', async () => {
    const { call } = await connect(era);
    const [stop, before, heard] = [new AbortController(), countOf('cancelled'), [] as unknown[]];
    const onprogress = (progress: unknown) => (
      heard.push(progress),
      stop.abort(new Error('enough'))
    );
    const calling = call({ name: 'mcp_odd__slow' }, { signal: stop.signal, onprogress });
    await expect(calling).rejects.toThrow('enough');
    expect(heard).toEqual([{ progress: 1, total: 1, message: 'step 1' }]);
    await eventually(() => expect(countOf('cancelled')).toBe(before + 1));
  });

  it('cancels a call that wants no progress', async () => {
    const { call } = await connect(era);
    const [stop, started, before] = [new AbortController(), countOf('slow'), countOf('cancelled')];
    const calling = call({ name: 'mcp_odd__slow' }, { signal: stop.signal });
    await eventually(() => expect(countOf('slow')).toBe(started + 1));
    stop.abort(new Error('enough'));
    await expect(calling).rejects.toThrow('enough');
    await eventually(() => expect(countOf('cancelled')).toBe(before + 1));
  });

  it('waits for an approval, and says so', async () => {
    const { call } = await connect(era);
    const callId = randomUUID();
    const messages: string[] = [];
    const onprogress = ({ message }) => messages.push(message);
    const calling = call(
      { name: 'mcp_odd__meta', _meta: { idempotencyKey: callId } },
      { onprogress },
    );
    await eventually(() => expect(messages[0]).toContain('Waiting for approval'));
    await plane.request('calls.cancel', { call_id: callId }, key);
    expect((await calling)._meta['toolplane/error'].code).toBe('cancelled');
  });

  it('finds a call still held after it has timed out', async () => {
    const request = { name: 'mcp_odd__meta', arguments: { era } };
    const calls = async () =>
      (await plane.http('GET', '/v1/admin/tenants/acme/calls?tool=mcp_odd__meta')).body.items;
    const countBefore = (await calls()).length;
    const impatience = new AbortController();
    const onprogress = () => impatience.abort(new Error('Request timed out'));
    const { call } = await connect(era);
    await expect(call(request, { onprogress, signal: impatience.signal })).rejects.toThrow(
      'Request timed out',
    );

    let reports = 0;
    const calling = call(request, { onprogress: () => (reports += 1) });
    await eventually(() => expect(reports).toBeGreaterThan(0));
    const [held, ...earlier] = await calls();
    expect([held.state, earlier.length]).toEqual(['awaiting_approval', countBefore]);
    await plane.http('POST', `/v1/admin/tenants/acme/approvals/${held.call_id}/approve`, {
      body: {},
    });
    expect(await calling).toMatchObject({
      isError: false,
      _meta: { 'toolplane/call_id': held.call_id },
    });
  });

  it('is told when its list changes', async () => {
    const { onListChanged } = await connect(era, '?agent_id=intern');
    let notices = 0;
    await onListChanged(() => (notices += 1));
    let round = 0;
    await eventually(async () => {
      const deny = [(round += 1) % 2 === 0 ? 'wait' : 'datetime'];
      await plane.apply({ tenants: { acme: { agents: { intern: { tools: { deny } } } } } });
      await eventually(() => expect(notices).toBeGreaterThan(0), 500);
    });
  });

  it('is served the same by "toolplane mcp" on stdio', async () => {
    const env = { TOOLPLANE_URL: origins[0]!, TOOLPLANE_KEY: key };
    const server = {
      command: process.execPath,
      args: [CLI, 'mcp', '--agent', 'coder', '--server', 'odd'],
      env,
    };
    const info = { name: 'test', version: '1' };
    const modern = new Client(info, { versionNegotiation: { mode: { pin: '2026-07-28' } } });
    const client: any = era === '1.x' ? new OlderClient(info) : modern;
    await client.connect(era === '1.x' ? new OlderStdio(server) : new StdioClientTransport(server));
    open.push(client);
    expect((await client.listTools()).tools.map(({ name }) => name)).toContain('pid');
    expect((await client.callTool({ name: 'pid' })).content[0].text).toMatch(/^\d+$/);

    const [stop, before] = [new AbortController(), countOf('cancelled')];
    const options = { signal: stop.signal, onprogress: () => stop.abort(new Error('enough')) };
    const rest = era === '1.x' ? [undefined, options] : [options];
    await expect(client.callTool({ name: 'slow' }, ...rest)).rejects.toThrow('enough');
    await eventually(() => expect(countOf('cancelled')).toBe(before + 1));
  });
});

const PING = JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'ping' });

it.each([
  [200, {}],
  [200, { headers: { origin: 'http://localhost:5173' } }],
  [403, { headers: { origin: 'https://pages.example' } }],
  [403, { headers: { origin: 'null' } }],
  [403, { headers: { host: 'plane.example' } }],
  [200, { headers: { host: 'plane.example:8443', origin: 'https://plane.example' }, replica: 1 }],
  [401, { headers: { authorization: '' } }],
  [400, { query: '' }],
  [400, { query: '?agent_id=nobody' }],
  [400, { query: '?agent_id=coder&userid=u1' }],
  [400, { body: '{' }],
  [413, { body: ' '.repeat(901 * 1024) }],
])(
  'answers %i to request %#',
  async (expected, { headers, query = QUERY, body = PING, replica = 0 }: any) => {
    const usual = {
      authorization: `Bearer ${key}`,
      accept: 'application/json, text/event-stream',
      'content-type': 'application/json',
    };
    const status = await new Promise((resolve, reject) => {
      const options = { method: 'POST', headers: { ...usual, ...headers }, agent: false };
      request(`${origins[replica]}/mcp${query}`, options, (reply) =>
        resolve(reply.resume().statusCode),
      )
        .on('error', reject)
        .end(body);
    });
    expect(status).toBe(expected);
  },
);
