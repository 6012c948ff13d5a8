import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs/promises';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { createInterface } from 'node:readline';
import { afterAll, beforeAll, describe, expect, it } from '@jest/globals';
import { connect, parseExactJson, stringifyJson, type ToolplaneClient } from '#client';
import { mcpManagerService } from '#services/mcp-manager';
import { CLI, type Plane, startPlane } from '#testing';
import {
  FIXTURE,
  httpServer,
  type HttpUpstream,
  mcpClient,
  said,
  startHttpUpstream,
  stdioServer,
  untilListed,
} from './support.ts';

const DIGITS = fileURLToPath(
  new URL('../../services/mcp-manager/src/testing/digits-server.mjs', import.meta.url),
);
const ID = 7960607143101464577n;
const END_MARK = '<<<END_EXTERNAL_UNTRUSTED_CONTENT>>>';
const PROVIDER_KEY = ['plain', 'words', 'only'].join('-');
const ROUTES = ['stdio', 'json', 'stream', 'sse'];
const context = { agent_id: 'coder', user_id: 'u1' };

let plane: Plane;
let upstream: HttpUpstream;
let key: string;
let coder: ReturnType<Plane['as']>;
let clients: Record<string, ToolplaneClient>;

const echo = (id: unknown, more = {}) => ({ tool: 'mcp_stdio__echo', args: { id }, ...more });
const reply = (result: object, server = 'odd') => coder.call(`mcp_${server}__reply`, { result });
const textOf = (text: string) => [{ type: 'text', text }];

async function raw(route: string, body?: unknown, bearer = key) {
  const response = await fetch(`${plane.gateway.httpUrl}${route}`, {
    method: body ? 'POST' : 'GET',
    headers: {
      authorization: `Bearer ${bearer}`,
      'content-type': 'application/json',
      accept: 'application/json, text/event-stream',
    },
    body: stringifyJson(body),
  });
  return response.text();
}

beforeAll(async () => {
  upstream = await startHttpUpstream([DIGITS, 'http']);
  const tools = ['mcp_stdio__echo'];
  const rules = [
    { name: 'held', tools, when: `args.id == ${ID + 1n}`, verdict: 'ask' },
    { name: 'closed', tools, when: `args.id == ${ID + 2n}`, verdict: 'deny' },
  ];
  const acme = {
    agents: { coder: { tools: { rules } } },
    secrets: { 'tools.web.brave.api_key': PROVIDER_KEY },
    network: { allow_private: ['127.0.0.1'] },
    hooks: [{ name: 'next', tools: ['mcp_hooked__echo'] }],
    mcp_servers: {
      stdio: stdioServer([DIGITS, 'stdio']),
      json: httpServer(`${upstream.origin}/json`),
      hooked: httpServer(`${upstream.origin}/json`),
      stream: httpServer(`${upstream.origin}/stream`),
      sse: httpServer(`${upstream.origin}/sse`, { scope: 'tenant' }),
      odd: stdioServer([FIXTURE, 'stdio']),
      wiki: stdioServer([FIXTURE, 'stdio'], { keep_fields: ['token'] }),
    },
  };
  plane = await startPlane({ config: { tenants: { acme } }, services: [mcpManagerService] });
  key = plane.keys.acme!.api_key;
  coder = plane.as('acme', 'coder');
  clients = {
    HTTP: await connect({ url: plane.gateway.httpUrl, key }),
    NATS: await connect({ nats: plane.nats, key }),
  };
  const echoes = [...ROUTES, 'hooked'].map((route) => `mcp_${route}__echo`);
  await untilListed(coder, ...echoes, 'mcp_odd__reply', 'mcp_wiki__reply');
});
afterAll(async () => {
  await plane?.stop();
  await upstream?.stop();
});

describe('an integer past 2^53 keeps every digit', () => {
  it.each(['HTTP', 'NATS'])('over %s, to and from every kind of server', async (name) => {
    const client = clients[name]!;
    const calls = ROUTES.map((route) => echo(ID, { tool: `mcp_${route}__echo` }));
    const alone = await client.call({ tool: 'mcp_stdio__echo', args: `{"id": ${ID}}` }, context);
    for (const result of [alone, ...(await client.batch(calls, context))]) {
      expect(said(result)).toBe(`Done.\n[structured content]\n{"id":${ID}}`);
      expect(stringifyJson(result.structured)).toBe(`{"id":${ID}}`);
    }
    expect(JSON.stringify(await client.listTools(context))).toContain('"maximum":92233720368547');
  });

  it("among a schema's choices", async () => {
    const listed = JSON.stringify(await clients.HTTP!.listTools(context));
    expect(listed).toContain(`One of: [${ID},5].`);
    expect(listed).toContain(`Must be: ${ID + 1n}.`);
    expect(listed).not.toContain(String(Number(ID)));
    const args = { id: 1, list: ID, board: ID + 1n };
    const result = await clients.HTTP!.call({ tool: 'mcp_stdio__echo', args }, context);
    expect(result.structured).toEqual(args);
  });

  it('in rules, conflicts, replays, held calls and the journal', async () => {
    const call = (id: bigint, call_id: string) =>
      clients.NATS!.call(echo(id, { call_id }), context);
    await call(ID, 'first');
    expect(await call(ID, 'first')).toMatchObject({ replayed: true, structured: { id: ID } });
    expect((await call(ID - 1n, 'first')).error?.code).toBe('conflict');
    expect((await call(ID + 2n, 'closed')).error?.code).toBe('denied');
    expect((await call(ID + 1n, 'held')).state).toBe('awaiting_approval');

    const admin = (route: string, body?: object) =>
      raw(`/v1/admin/tenants/acme/${route}`, body, plane.masterKey);
    expect(await admin('approvals')).toContain(`"args":{"id":${ID + 1n}}`);
    await admin('approvals/held/approve', {});
    const approved = await clients.HTTP!.getCall('held', { waitMs: 60_000 });
    expect(stringifyJson(approved.structured)).toBe(`{"id":${ID + 1n}}`);
    expect(await admin('calls/first')).toContain(`"args":{"id":${ID}}`);
    expect(await admin('audit/export')).toContain(`"structured":{"id":${ID}}`);
  });

  it('to and from a hook', async () => {
    plane.nats.subscribe('toolplane.hooks.acme.next', {
      callback(_error, message) {
        const { args }: any = parseExactJson(message.string());
        message.respond(stringifyJson({ args: { id: args.id + 5n } }));
      },
    });
    await plane.nats.flush();
    const result = await clients.NATS!.call(echo(ID, { tool: 'mcp_hooked__echo' }), context);
    expect(result.for_llm).toContain(`{"id":${ID + 5n}}`);
  });

  it.each([{}, { progressToken: 1 }])(
    'through /mcp and its stdio relay, with %j',
    async (_meta) => {
      const params = { name: 'mcp_stdio__echo', arguments: { id: ID }, _meta };
      const request = { jsonrpc: '2.0', id: 1, method: 'tools/call', params };
      const structure = `"structuredContent":{"id":${ID},"for_llm":"Done."}`;
      expect(await raw('/mcp', request)).toContain(structure);

      const env = { TOOLPLANE_URL: plane.gateway.httpUrl, TOOLPLANE_KEY: key };
      const relay = spawn(process.execPath, [CLI, 'mcp'], { env });
      relay.stdin.write(`${stringifyJson(request)}\n`);
      const [line] = await once(createInterface(relay.stdout), 'line');
      relay.stdin.end();
      expect(line).toContain(structure);
      expect(await once(relay, 'exit')).toEqual([0, null]);
    },
  );

  it('on the command line', async () => {
    const words = ['call', 'mcp_stdio__echo', `{"id": ${ID}}`, '--agent', 'coder', '--json'];
    const called = await plane.cli([...words, '--call-id', 'typed'], { key });
    expect(called.stdout).toContain(`"id": ${ID}\n`);
    const shown = await plane.cli(['calls', 'show', 'typed', '--tenant', 'acme']);
    expect(shown.stderr + shown.stdout).toContain(`"id": ${ID}\n`);
  });
});

describe('a result', () => {
  const rows = { rows: [{ city: 'Oslo' }, { city: 'Lima' }] };
  const json = JSON.stringify(rows);

  it('gives the model text and structure, each once', async () => {
    const both = await reply({ content: textOf('Found 2 rows.'), structuredContent: rows });
    expect(said(both)).toBe(`Found 2 rows.\n[structured content]\n${json}`);
    const spelled = JSON.stringify(rows, null, 2);
    expect(said(await reply({ content: textOf(spelled), structuredContent: rows }))).toBe(spelled);
    const wrapped = { content: textOf('5'), structuredContent: { result: 5 } };
    expect(said(await reply(wrapped))).toBe('5');
  });

  it.each(['1.x', '2.x'] as const)('is whole in either half, for SDK %s', async (era) => {
    const { client, call } = await mcpClient(era, `${plane.gateway.httpUrl}/mcp?user_id=u1`, key);
    const bridged = (text: string) =>
      call({
        name: 'mcp_odd__reply',
        arguments: { result: { content: textOf(text), structuredContent: rows } },
      });
    expect(await bridged('Found 2 rows.')).toMatchObject({
      content: [...textOf('Found 2 rows.'), ...textOf(json)],
      structuredContent: { ...rows, for_llm: 'Found 2 rows.' },
    });
    expect((await bridged(json)).structuredContent).toEqual(rows);
    const result = { content: textOf('A quoted\n[structured content]\nheading.') };
    expect(await call({ name: 'mcp_odd__reply', arguments: { result } })).toMatchObject(result);

    await coder.call('write_file', { path: 'two.txt', content: 'one\ntwo\n' });
    const page = await call({ name: 'read_file', arguments: { path: 'two.txt', limit: 1 } });
    expect(page.structuredContent).toMatchObject({ next: {}, for_llm: page.content[0].text });
    await client.close();
  });

  it('that is too large keeps its marks, and is saved whole', async () => {
    const large = (args: object) => coder.call('mcp_stdio__large', args);
    const saved = async ({ for_llm }, name: string) => {
      const [path] = new RegExp(`mcp/[\\w-]+/${name}`).exec(for_llm)!;
      return raw(`/v1/files/${path}?${new URLSearchParams(context)}`);
    };
    const long = await large({ textCount: 500_000, rowCount: 1 });
    expect(said(long).slice(-200)).toMatch(
      /👍🏽\n\[The text was cut .*\n\[structured content]\n{"rows/,
    );
    expect(long).toMatchObject({ truncated: true, structured: { rows: [{ row: 0 }] } });
    expect((await saved(long, 'result.txt')).length).toBe(2_000_000);

    const wide = await large({ textCount: 1, rowCount: 100_000 });
    expect(said(wide).slice(0, 300)).toMatch(/^👍🏽\n\[The structured content .* cut short below/);
    expect([wide.truncated, wide.structured]).toEqual([true, undefined]);
    expect(JSON.parse(await saved(wide, 'structured.json')).rows).toHaveLength(100_000);
  });

  it('that is too large for its batch ends in a whole character and its mark', async () => {
    const call = { tool: 'mcp_stdio__large', args: { textCount: 60_000, rowCount: 1 } };
    const { results } = await coder.ask('tools.batch', { calls: [call, call] });
    expect(results[0].for_llm).toMatch(new RegExp(`👍🏽\n${END_MARK}\n\\[Too large for a batch`));
  });

  it('keeps the fields that its own server names', async () => {
    const structuredContent = { token: 'Qx7Lm2Vt9Rk4Wz8Bn3Hs' };
    const result = { content: textOf('Made.'), structuredContent };
    const kept = await reply(result, 'wiki');
    expect(kept.structured).toEqual(structuredContent);
    expect(kept.for_llm).toContain(structuredContent.token);
    expect(JSON.stringify(await reply(result))).not.toContain(structuredContent.token);
  });
});

it("saves no secret of another service's purpose, which mcp-manager does not hold", async () => {
  const text = `found ${PROVIDER_KEY} here`;
  await reply({ content: [{ type: 'resource', resource: { uri: 'note://a', text } }] });
  await reply({ content: [], structuredContent: { note: `${'filler '.repeat(70_000)}${text}` } });
  const root = plane.env.TOOLPLANE_WORKSPACE_ROOT;
  const entries = await fs.readdir(root, { recursive: true, withFileTypes: true });
  const files = entries.filter((entry) => entry.isFile());
  const saved = await Promise.all(
    files.map(({ parentPath, name }) => fs.readFile(path.join(parentPath, name), 'utf8')),
  );
  const found = saved.flatMap((content) => content.match(/found \S+ here/) ?? []);
  expect(found.length).toBeGreaterThanOrEqual(2);
  expect(new Set(found)).toEqual(new Set(['found [REDACTED] here']));
});
