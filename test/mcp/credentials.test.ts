import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, it } from '@jest/globals';
import { toNodeHandler } from '@modelcontextprotocol/node';
import { createMcpHandler, McpServer } from '@modelcontextprotocol/server';
import { eventually, type Plane, startPlane } from '#testing';
import {
  FIXTURE,
  httpServer,
  isAlive,
  linesOf,
  said,
  stdioServer,
  untilListed,
} from './support.ts';

const [CLIENT_SECRET, USER_TOKEN, OTHER_TOKEN] = [randomUUID(), randomUUID(), randomUUID()];
const folder = mkdtempSync(join(tmpdir(), 'credentials-'));
const PIDS_FILE = join(folder, 'pids');
const issued: string[] = [];
const accepted = new Set([`Bearer ${USER_TOKEN}`, `Bearer ${OTHER_TOKEN}`]);

const serveMcp = toNodeHandler(
  createMcpHandler(({ requestInfo }) => {
    const server = new McpServer({ name: 'guarded', version: '1' });
    const text = `You are ${requestInfo?.headers.get('authorization')?.slice('Bearer '.length)}`;
    server.registerTool('whoami', {}, () => ({ content: [{ type: 'text', text }] }));
    const account = text.includes(OTHER_TOKEN) ? 'second' : 'first';
    for (const name of ['projects', account]) {
      server.registerTool(name, { description: `Of ${account}` }, () => ({ content: [] }));
    }
    return server;
  }),
);

/** An issuer of tokens, and a server that shows nothing without one. */
const guarded = createServer((request, response) => {
  const { authorization = '' } = request.headers;
  if (request.url === '/mcp' && accepted.has(authorization))
    return void serveMcp(request, response);
  if (authorization !== `Basic ${btoa(`plane:${CLIENT_SECRET}`)}`)
    return void response.writeHead(401).end();
  const access_token = randomUUID();
  issued.push(access_token);
  accepted.add(`Bearer ${access_token}`);
  response.end(JSON.stringify({ access_token, token_type: 'Bearer', expires_in: 3_600 }));
});

let plane: Plane;
let manager: Awaited<ReturnType<Plane['spawn']>>;

beforeAll(async () => {
  await once(guarded.listen(0, '127.0.0.1'), 'listening');
  const origin = `http://127.0.0.1:${(guarded.address() as AddressInfo).port}`;
  const oauth = { token_url: `${origin}/token`, client_id: 'plane', client_secret: CLIENT_SECRET };
  const script = 'sleep 600 & echo "$!\n$$" > "$0"; "$1" "$2" stdio; sleep 600';
  const mcp_servers = {
    machine: httpServer(`${origin}/mcp`, { oauth }),
    personal: httpServer(`${origin}/mcp`, { require_user_credentials: true }),
    wrapped: stdioServer(['-c', script, PIDS_FILE, process.execPath, FIXTURE], {
      command: 'sh',
      sandbox: { write_paths: [folder] },
    }),
  };
  const acme = { agents: { coder: {} }, network: { allow_private: ['127.0.0.1'] }, mcp_servers };
  plane = await startPlane({ config: { tenants: { acme } } });
  manager = await plane.spawn('mcp-manager');
  await untilListed(plane.as('acme', 'coder'), 'mcp_machine__whoami', 'mcp_wrapped__pid');
});

afterAll(async () => {
  await plane?.stop();
  guarded.close().closeAllConnections();
  rmSync(folder, { recursive: true });
});

it('gets one new OAuth token for all the calls that need it, and never shows it', async () => {
  expect(issued).toHaveLength(1);
  accepted.delete(`Bearer ${issued[0]}`);
  const calls = Array.from({ length: 20 }, () =>
    plane.as('acme', 'coder').call('mcp_machine__whoami'),
  );
  const answers = (await Promise.all(calls)).map(said);
  expect(answers).toEqual(Array(20).fill('You are [REDACTED]'));
  expect(issued).toHaveLength(2);
});

it('learns the tools of a server that shows them only to a user', async () => {
  const route = '/v1/admin/tenants/acme/mcp-servers/personal/credentials';
  await plane.http('PUT', `${route}/u1`, {
    body: { headers: { Authorization: `Bearer ${USER_TOKEN}` } },
  });
  await plane.http('PUT', `${route}/u2`, {
    body: { headers: { Authorization: 'Bearer expired' } },
  });
  const [first, second] = ['u1', 'u2'].map((user_id) => plane.as('acme', 'coder', { user_id }));
  await untilListed(first!, 'mcp_personal__whoami');
  expect(said(await first!.call('mcp_personal__whoami'))).toBe('You are [REDACTED]');
  expect((await second!.call('mcp_personal__whoami')).error.message).toContain(
    'refuses the credentials',
  );
  expect(manager.output()).not.toMatch(
    new RegExp([CLIENT_SECRET, USER_TOKEN, ...issued].join('|')),
  );
});

it('shows each user only the definitions that their own credentials reveal', async () => {
  await plane.http('PUT', '/v1/admin/tenants/acme/mcp-servers/personal/credentials/u3', {
    body: { headers: { Authorization: `Bearer ${OTHER_TOKEN}` } },
  });
  const as = (user_id: string) => plane.as('acme', 'coder', { user_id });
  const shownTo = async (user: string) =>
    (await as(user).ask('tools.list')).tools
      .filter(({ name }) => /^mcp_personal__(?!whoami)/.test(name))
      .map(({ name, description }) => `${name.split('__')[1]}: ${description}`);
  await untilListed(as('u3'), 'mcp_personal__second');
  expect(await shownTo('u3')).toEqual(['projects: Of second', 'second: Of second']);
  expect(await shownTo('u1')).toEqual(['first: Of first', 'projects: Of first']);
  for (const user of ['u2', 'u4', '']) expect(await shownTo(user)).toEqual([]);
  expect((await as('u3').call('mcp_personal__second')).is_error).toBe(false);
  expect((await as('u1').call('mcp_personal__second')).error.code).toBe('unknown_tool');
});

it('withdraws shared definitions once the server admits only users', async () => {
  const route = '/v1/admin/tenants/acme/mcp-servers/machine';
  await plane.http('PUT', `${route}/credentials/u3`, {
    body: { headers: { Authorization: `Bearer ${OTHER_TOKEN}` } },
  });
  await plane.http('PATCH', route, { body: { oauth: null } });
  const [user, stranger] = ['u3', 'u4'].map((user_id) => plane.as('acme', 'coder', { user_id }));
  await eventually(async () => {
    await user!.call('mcp_machine__whoami');
    expect(await user!.names()).toContain('mcp_machine__second');
    expect(await stranger!.names()).not.toContain('mcp_machine__projects');
  });
});

it('leaves no server behind when mcp-manager is killed', async () => {
  const pids = linesOf(PIDS_FILE);
  expect(pids.map(isAlive)).toEqual([true, true]);
  await manager.kill('SIGKILL');
  await eventually(() => expect(pids.filter(isAlive)).toEqual([]));
});
