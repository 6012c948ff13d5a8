import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { afterAll, beforeAll, beforeEach, expect, it } from '@jest/globals';
import { type Plane, startPlane } from '#testing';

let plane: Plane;
let coder: ReturnType<Plane['as']>;
let heard: any[];
let answer: (request) => unknown;

const server = createServer((request, response) => {
  void json(request).then(async (body: any) => {
    heard.push({ ...body, authorization: request.headers.authorization });
    const reply = await answer(body);
    if (typeof reply === 'number') response.writeHead(reply).end();
    else response.end(JSON.stringify(reply));
  });
});

beforeAll(async () => {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${(server.address() as any).port}/`;
  const hook = { name: 'review', tools: ['write_file'], url, timeout_ms: 30_000 };
  const agents = { coder: {} };
  const rules = [
    { name: 'no-secrets', tools: ['write_file'], when: 'args.path == "secret"', verdict: 'deny' },
  ];
  const tenants = {
    acme: {
      agents,
      tools: { rules },
      network: { allow_private: ['127.0.0.1'] },
      hooks: [{ ...hook, headers: { Authorization: 'open sesame' } }],
    },
    outside: { agents, hooks: [hook] },
    bus: {
      agents,
      hooks: [
        { name: 'review', tools: ['datetime'], timeout_ms: 30_000 },
        { name: 'absent', tools: ['list_files'], timeout_ms: 100 },
      ],
    },
  };
  plane = await startPlane({ config: { tenants } });
  coder = plane.as('acme', 'coder');
});
beforeEach(() => void (heard = []));
afterAll(async () => {
  await plane?.stop();
  server.close().closeAllConnections();
});

const write = (path, more = {}, agent = coder) =>
  agent.call('write_file', { path, content: 'x' }, more);

it('lets a hook rewrite arguments, and does not ask it about a known call or a dry run', async () => {
  answer = ({ args }) => ({ args: { ...args, content: 'rewritten' } });
  await write('a', { call_id: 'once' });
  expect((await write('a', { call_id: 'once' })).replayed).toBe(true);
  await coder.ask('tools.check', { tool: 'write_file', args: { path: 'a', content: 'x' } });
  expect((await coder.call('read_file', { path: 'a' })).for_llm).toBe('rewritten');
  expect(heard).toMatchObject([
    {
      event: 'PreToolUse',
      tool: 'write_file',
      call_id: 'once',
      context: { agent_id: 'coder' },
      authorization: 'open sesame',
    },
  ]);
});

it('asks a hook on write_file about each file of a patch', async () => {
  const patchOf = (...paths: string[]) =>
    `*** Begin Patch\n${paths.map((path) => `*** Add File: ${path}\n+x\n`).join('')}*** End Patch`;
  const apply = (...paths: string[]) => coder.call('apply_patch', { patch: patchOf(...paths) });
  answer = ({ args }) => (args.path === 'blocked' ? { verdict: 'deny' } : { args });
  expect((await apply('patched', 'blocked')).error.code).toBe('denied');
  expect(heard.map(({ tool, args }) => `${tool} ${args.path}`)).toEqual([
    'write_file patched',
    'write_file blocked',
  ]);
  expect((await apply('patched', 'secret')).error.code).toBe('denied');
  expect((await apply('patched', 'second')).is_error).toBe(false);
  answer = ({ args }) => ({ args: { ...args, content: 'rewritten' } });
  expect((await apply('third')).for_llm).toContain('would alter');
});

it('shows hooks and rules the own arguments of a tool that is called by an alias', async () => {
  answer = () => ({});
  const write = (file_path: string) => coder.call('Write', { file_path, content: 'One\n' });
  expect((await write('secret')).error.code).toBe('denied');
  await write('/workspace/aliased.py');
  expect(heard[0].args).toMatchObject({ path: 'secret' });
  await coder.call('Edit', { file_path: 'aliased.py', old_string: 'One', new_string: 'Two' });
  const texts = await Promise.all([
    coder.call('Read', '{"file_path": "aliased.py"}'),
    coder.call('Grep', { pattern: 'two', '-i': true, '-n': true, type: 'py', head_limit: 0 }),
    coder.call('Glob', { pattern: '*.py' }),
  ]);
  expect(texts.map(({ for_llm }) => for_llm)).toEqual(['Two\n', 'aliased.py:1:Two', 'aliased.py']);
  expect((await coder.call('Read', { file_path: 'a', path: 'b' })).error.code).toBe(
    'invalid_arguments',
  );
});

it.each([
  [{ verdict: 'deny', reason: 'Not today.' }, 'denied', 'blocked this call. Not today.'],
  [{ block: true }, 'denied', 'its reply is not'],
  [500, 'denied', 'it answered 500'],
  [{ args: { path: 'secret', content: '' } }, 'denied', 'no-secrets'],
  [{ args: { path: 'b' } }, 'invalid_arguments', 'content is required'],
])('refuses a call whose hook answers %j', async (reply, code, text) => {
  answer = () => reply;
  expect((await write('b')).error).toEqual({ code, message: expect.stringContaining(text) });
  expect((await coder.call('read_file', { path: 'b' })).is_error).toBe(true);
});

it('asks every hook of a batch before any tool starts', async () => {
  const seen: boolean[] = [];
  answer = async () => void seen.push((await coder.call('read_file', { path: 'first' })).is_error);
  const calls = ['first', ...'a b c d e f g h i'.split(' ').map((name) => `batch-${name}`)].map(
    (path) => ({
      tool: 'write_file',
      args: { path, content: 'x' },
    }),
  );
  const { results } = await coder.ask('tools.batch', { calls });
  expect(seen).toEqual(Array(10).fill(true));
  expect(results.filter(({ is_error }) => is_error)).toEqual([]);
});

it('does not reach a private address that the master has not allowed', async () => {
  expect((await write('a', {}, plane.as('outside', 'coder'))).error.code).toBe('denied');
  expect(heard).toEqual([]);
});

it("asks a hook in the tenant's NATS account, and fails closed on silence", async () => {
  const reply = JSON.stringify({ args: { timezone: 'Asia/Tokyo' } });
  plane.nats.subscribe('toolplane.hooks.bus.review', {
    callback: (_error, message) => void message.respond(reply),
  });
  await plane.nats.flush();
  expect((await plane.as('bus', 'coder').call('datetime')).structured.timezone).toBe('Asia/Tokyo');
  expect((await plane.as('bus', 'coder').call('list_files')).for_llm).toMatch(/hook absent failed/);
});
