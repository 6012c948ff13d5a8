import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, relative } from 'node:path';
import { afterEach, beforeEach, describe, expect, it } from '@jest/globals';
import type { FetchLike } from '@modelcontextprotocol/client';
import {
  EVERYTHING,
  FIXTURE,
  isAlive,
  linesOf,
  startHttpUpstream,
  until,
} from '../testing/upstreams.ts';
import { startSessionServer } from '../testing/session-server.ts';
import { egressFor } from '#egress';
import { Interrupted, SessionLost, Undelivered } from './delivery-errors.ts';
import type { Endpoint, StdioEndpoint } from './endpoint.ts';
import { backoffMs, LINK_TIMING } from './link-timing.ts';
import { OAuthTokens } from './oauth-tokens.ts';
import { StdioTransport } from './stdio-transport.ts';
import { UpstreamLink } from './upstream-link.ts';

const unlimited = { timeoutMs: Infinity, bytesMax: Infinity };
const guardedFetch = egressFor(['127.0.0.1']).fetchWith(unlimited);

let folder: string;
let files: { TOOLS_FILE: string; CALLS_FILE: string };
let endings: (() => Promise<void>)[];

beforeEach(() => {
  folder = mkdtempSync(join(tmpdir(), 'link-'));
  files = { TOOLS_FILE: join(folder, 'tools.json'), CALLS_FILE: join(folder, 'calls') };
  endings = [];
});
afterEach(async () => {
  for (const end of endings.reverse()) await end();
  rmSync(folder, { recursive: true });
});

const homeAt = (path: string) => ({ path, untilFull: async () => undefined });
const stdio = (command: string, ...args: string[]): Endpoint => {
  return { transport: 'stdio', command, args, env: files, home: homeAt(folder) };
};

async function http(transport: 'sse' | 'streamable-http', ...args: string[]) {
  const server = await startHttpUpstream(args, files);
  endings.push(() => server.stop());
  const url = `${server.origin}/${transport === 'sse' ? 'sse' : 'mcp'}`;
  return { server, endpoint: { transport, url, headers: {}, fetch: guardedFetch } };
}

async function linkTo(endpoint: Endpoint, timing = {}) {
  const seen = { tools: [] as any[], states: [] as string[] };
  const link = new UpstreamLink(
    endpoint,
    {
      onTools: async (tools) => void (seen.tools = tools),
      onHealth: ({ state }) => seen.states.push(state),
    },
    { ...LINK_TIMING, callWaitMs: 60_000, attemptGapMinMs: 20, ...timing },
  );
  endings.push(() => link.stop());
  await link.connect();
  const call = async (name: string, args = {}, more = {}) => {
    const { signal } = new AbortController();
    const defaults = { inputSchema: {}, timeoutMs: 60_000, signal, onProgress() {} };
    const { content } = await link.call(async () => ({ name, args, ...defaults, ...more }));
    return (content[0] as { text: string }).text;
  };
  return { link, seen, call };
}

describe.each([
  ['sse', 'sse'],
  ['streamable-http', 'streamableHttp'],
] as const)('server-everything over %s', (transport, mode) => {
  it('answers the first call after a restart, and fails the one that was in flight', async () => {
    const { server, endpoint } = await http(transport, EVERYTHING, mode);
    const { link, call } = await linkTo(endpoint);
    expect(link.health).toMatchObject({ state: 'connected', protocolVersion: '2025-11-25' });

    const long = { duration: 600, steps: 6_000 };
    const onProgress = () => void server.stop();
    await expect(call('trigger-long-running-operation', long, { onProgress })).rejects.toThrow(
      Interrupted,
    );
    await server.start();
    expect(await call('echo', { message: 'one' })).toBe('Echo: one');

    await server.stop();
    await server.start();
    const echoes = ['a', 'b', 'c'].map((message) => call('echo', { message }));
    expect(await Promise.all(echoes)).toEqual(['Echo: a', 'Echo: b', 'Echo: c']);

    await server.stop();
    await until(() => call('echo', { message: 'x' }).catch((it) => it instanceof Undelivered));
    expect(link.health.reason).toContain('ECONNREFUSED');
  });
});

describe.each(['stdio', 'http'])('a 2026 server over %s', (mode) => {
  it('is paged, followed, cancelled, and never sent a call twice', async () => {
    const overHttp = mode === 'http' ? await http('streamable-http', FIXTURE, 'http') : undefined;
    const endpoint = overHttp?.endpoint ?? stdio(process.execPath, FIXTURE, 'stdio');
    const { link, seen, call } = await linkTo(endpoint);
    expect(link.health.protocolVersion).toBe('2026-07-28');
    expect(seen.tools).toHaveLength(9);

    writeFileSync(files.TOOLS_FILE, JSON.stringify([{ name: 'odd', inputSchema: 'none' }]));
    await call('announce');
    await until(() => seen.tools.at(-1).name === 'odd');

    const stop = new AbortController();
    const stopping = { signal: stop.signal, onProgress: () => stop.abort() };
    await expect(call('slow', {}, stopping)).rejects.toThrow('abort');
    await until(() => linesOf(files.CALLS_FILE).includes('cancelled'));

    await expect(call('crash')).rejects.toThrow(Interrupted);
    await overHttp?.server.start();
    expect(await call('pid')).toMatch(/^\d+$/);
    expect(linesOf(files.CALLS_FILE)).toEqual(['announce', 'slow', 'cancelled', 'crash', 'pid']);
  });
});

describe('a server with sessions', () => {
  async function start(pages?: Record<string, object>, fetch: FetchLike = guardedFetch) {
    const server = await startSessionServer();
    endings.push(server.stop);
    server.pages = pages ?? server.pages;
    const url = `${server.origin}/mcp`;
    return { server, ...(await linkTo({ transport: 'streamable-http', url, headers: {}, fetch })) };
  }

  it.each([
    [400, 'amount must be positive'],
    [400, 'No valid session ID provided'],
    [404, 'Session not found'],
    [401, 'the bank refuses our key'],
  ])(
    'gets a call once, and keeps its session, when a tool answers %i %s',
    async (status, words) => {
      const client = { token_url: '', client_id: '', client_secret: '', resource: '' };
      const issue = async () => Response.json({ access_token: 'token' });
      const { authorisedFetch } = new OAuthTokens(client, guardedFetch, issue);
      const { server, call } = await start(undefined, authorisedFetch);
      await call('note', { text: 'a' });
      await expect(call('refuse', { status, words })).rejects.toThrow(words);
      expect(await call('note', { text: 'b' })).toBe('a,b');
      expect(server.calls).toEqual(['note', 'refuse', 'note']);
    },
  );

  it.each([
    [400, 'amount must be positive', { status: 404, words: 'Session not found' }],
    [404, 'no such invoice', { status: 404, words: 'Session not found' }],
    [400, 'Bad Request', { status: 400, words: 'Bad Request' }],
  ])('gets a call once when %i %s ends the session', async (status, words, unknownSession) => {
    const { server, call } = await start();
    server.unknownSession = unknownSession;
    await expect(call('refuse', { status, words, forget: true })).rejects.toThrow(SessionLost);
    expect(await call('note', { text: 'a' })).toBe('a');
    expect(server.calls).toEqual(['refuse', 'note']);
  });

  it('gets a call that it refused for a forgotten session on a new one', async () => {
    const { server, call } = await start();
    server.sessions.clear();
    expect([await call('note', { text: 'a' }), server.calls]).toEqual(['a', ['note']]);
  });

  const page = (name: string, nextCursor?: unknown) => ({ tools: [{ name }], nextCursor });
  it.each([
    ['repeats', { first: page('a', 'x'), x: page('b', 'x') }],
    ['goes round', { first: page('a', 'x'), x: page('b', 'first') }],
    ['is empty', { first: page('a', ''), '': page('b') }],
    ['is empty and starts again', { first: page('a', 'x'), x: page('b', ''), '': page('a', 'x') }],
    ['is empty and crashes it', { first: page('a', 'x'), x: page('b', ''), '': { status: 500 } }],
    ['is a number, and then false', { first: page('a', 2), 2: page('b', false) }],
    [
      'is new on every page',
      Object.fromEntries([
        ['first', page('a', '0')],
        ...Array.from({ length: 99 }, (_, at) => [at, page('b', `${at + 1}`)]),
      ]),
    ],
    ['is empty and refused', { first: page('a', 'x'), x: page('b', '') }],
  ])('has all its tools listed when a cursor %s', async (_story, pages) => {
    expect((await start(pages)).seen.tools).toEqual([{ name: 'a' }, { name: 'b' }]);
  });
});

/** An older server in the shell, which starts far faster than Node. It ends on any other method. */
const SHELL_SERVER = String.raw`
  while read -r line; do
    id=$(printf %s "$line" | sed -n 's/.*"id":\([0-9]*\).*/\1/p')
    case $line in
      *'"initialize"'*) printf '{"jsonrpc":"2.0","id":%s,"result":{"protocolVersion":"2024-11-05","capabilities":{},"serverInfo":{"name":"sh","version":"1"}}}\n' "$id";;
      *'server/discover'*) exit 1;;
    esac
  done`;

it('sends no call again that shared a failed write with a later one', async () => {
  const transport = new StdioTransport(
    stdio(
      'sh',
      '-c',
      `echo '{"jsonrpc":"2.0","method":"hello"}'; head -n 1 > /dev/null`,
    ) as StdioEndpoint,
    () => undefined,
  );
  endings.push(() => transport.close());
  const spoken = new Promise((resolve) => (transport.onmessage = resolve));
  await transport.start();
  await spoken;
  // The second is more than a pipe holds, so the write fails after the first was read.
  const sent = [1, 8 * 1024 * 1024].map((length, id) =>
    transport
      .send({ jsonrpc: '2.0', id, method: 'tools/call', params: { text: 'x'.repeat(length) } })
      .catch((error: unknown) => error),
  );
  const [read, unread] = await Promise.all(sent);
  expect(read).not.toBeInstanceOf(Undelivered);
  expect(unread).toBeInstanceOf(Error);
});

it('leaves no process after 50 connects and drops, whatever the server started', async () => {
  const children = `(trap '' TERM; exec sleep 600) & echo "$!\n$$" >> "$CALLS_FILE"`;
  for (let round = 0; round < 50; round += 1) {
    const { link } = await linkTo(stdio('sh', '-c', `${children}; ${SHELL_SERVER}`));
    expect(link.health).toMatchObject({ state: 'connected', protocolVersion: '2024-11-05' });
    if (round % 2 === 0) {
      process.kill(Number(linesOf(files.CALLS_FILE).at(-1)), 'SIGKILL');
      await until(() => link.health.state === 'reconnecting');
    }
    await link.stop();
  }
  expect(linesOf(files.CALLS_FILE).length).toBeGreaterThanOrEqual(100);
  await until(() => !linesOf(files.CALLS_FILE).some(isAlive));
});

it('drops a server that stops answering health checks, and connects again', async () => {
  const timing = { healthIntervalMs: 10, healthTimeoutMs: 10, backoffMinMs: 10 };
  const { seen } = await linkTo(stdio('sh', '-c', SHELL_SERVER), timing);
  await until(() => seen.states.length >= 3);
  expect(seen.states.slice(0, 3)).toEqual(['connected', 'reconnecting', 'connected']);
});

it.each([
  [['no-such-mcp-server'], {}, '"no-such-mcp-server" was not found'],
  [['sh', '-c', 'echo no licence >&2; exit 7'], {}, 'status 7: no licence'],
  [['sleep', '600'], { connectTimeoutMs: 200 }, 'did not answer within 200 ms'],
  [['yes'], {}, 'floods'],
  [['cat', '/dev/zero'], {}, 'a message of more than'],
])('says why %j is down', async ([command, ...args], timing, reason) => {
  const { link } = await linkTo(stdio(command!, ...args), timing);
  expect(link.health.state).toBe('reconnecting');
  expect(link.health.reason).toContain(reason);
});

it('backs off from 2 s to 60 s for ten attempts, then keeps trying slowly', async () => {
  const seconds = Array.from({ length: 12 }, (_, at) => backoffMs(at + 1, LINK_TIMING) / 1_000);
  expect(seconds).toEqual([2, 4, 8, 16, 32, 60, 60, 60, 60, 60, 300, 300]);

  const script = join(folder, 'late.sh');
  const timing = { backoffMinMs: 1, backoffMaxMs: 1, attemptsMax: 2, slowRetryMs: 20 };
  const { link } = await linkTo(stdio('sh', script), timing);
  await until(() => link.health.state === 'down');
  writeFileSync(script, SHELL_SERVER);
  await until(() => link.health.state === 'connected');
});

it("finds a script that is named from the service's working folder", async () => {
  writeFileSync(join(folder, 'server.sh'), SHELL_SERVER);
  const endpoint = stdio('sh', relative('.', join(folder, 'server.sh')));
  const { link } = await linkTo({
    ...endpoint,
    home: homeAt(join(folder, 'a/b/c/d/e/f')),
  } as Endpoint);
  expect(link.health.state).toBe('connected');
});
