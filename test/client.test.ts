import { execFileSync } from 'node:child_process';
import { afterAll, beforeAll, describe, expect, it } from '@jest/globals';
import { connect, type ConnectOptions, fromOpenAiToolCalls, toOpenAiMessages } from '#client';
import { PACKAGE_ROOT } from '#contracts';
import { gatewayService } from '#services/tool-gateway';
import { eventually, type Plane, startPlane } from '#testing';

const context = { agent_id: 'coder', user_id: 'u1' };
let plane: Plane;

const WAYS = {
  HTTP: () => ({ url: plane.gateway.httpUrl }),
  'a nats 2 connection': () => ({ nats: plane.nats }),
  'its own NATS connection': () => {
    const { url: servers, client } = plane.servers.nats;
    return { nats: { servers, user: client.user, pass: client.password } };
  },
};

async function withClient(
  options: Partial<ConnectOptions>,
  work: (client: Awaited<ReturnType<typeof connect>>) => Promise<void>,
) {
  const client = await connect({ key: plane.keys.acme!.api_key, ...options });
  await work(client).finally(() => client.close());
}

beforeAll(async () => {
  const rules = [{ name: 'careful', tools: ['list_files'], when: 'true', verdict: 'ask' }];
  const coder = { tools: { deny: ['edit'], rules } };
  plane = await startPlane({ config: { tenants: { acme: { agents: { coder } } } } });
});
afterAll(() => plane?.stop());

describe.each(Object.entries(WAYS))('over %s', (_name, way) => {
  it("runs a model's reply to its end, through running and not_started", () =>
    withClient({ ...way(), waitMs: 20 }, async (client) => {
      const wanted = [
        ['wait', '{"timeMs":200}'],
        ['write_file', '{"path":"a.txt","content":"hello"}'],
        ['edit', '{}'],
        ['read_file', '{"path":"a.txt"}'],
      ];
      const calls = fromOpenAiToolCalls(
        wanted.map(([name, args]) => ({
          id: 'call_0',
          function: { name: name!, arguments: args },
        })),
      );
      const messages = toOpenAiMessages(calls, await client.batch(calls, context));
      expect(messages.map(({ content }) => content)).toEqual(
        ['Waited', 'a.txt', 'denies', 'hello'].map((word) => expect.stringContaining(word)),
      );
    }));

  it('lists, checks, and leaves a held call to its caller', () =>
    withClient(way(), async (client) => {
      expect((await client.listTools(context)).map(({ name }) => name)).toContain('datetime');
      expect((await client.check({ tool: 'edit' }, context)).verdict).toBe('deny');
      const results = await client.batch([{ tool: 'list_files' }, { tool: 'datetime' }], context);
      expect(results.map(({ state }) => state)).toEqual(['awaiting_approval', 'not_started']);
      expect((await client.cancelCall(results[0]!.call_id)).error?.code).toBe('cancelled');
      await expect(client.getCall('never')).rejects.toMatchObject({ code: 'not_found' });
    }));

  it('cancels a call that is aborted', () =>
    withClient({ ...way(), waitMs: 20 }, async (client) => {
      const stop = new AbortController();
      let callId = '';
      const onPending = ({ call_id }) => ((callId = call_id), stop.abort(new Error('enough')));
      const call = { tool: 'wait', args: { timeMs: 300_000 } };
      await expect(client.call(call, context, { signal: stop.signal, onPending })).rejects.toThrow(
        'enough',
      );
      await eventually(async () =>
        expect((await client.getCall(callId)).error?.code).toBe('cancelled'),
      );
    }));

  it('takes a master key with a tenant, and reports a wrong key', async () => {
    await withClient({ ...way(), key: plane.masterKey, tenant: 'acme' }, async (client) => {
      expect((await client.call({ tool: 'datetime' }, context)).is_error).toBe(false);
    });
    await withClient({ ...way(), key: 'wrong' }, async (client) => {
      expect((await client.call({ tool: 'datetime' }, context)).error?.code).toBe(
        'unauthenticated',
      );
      await expect(client.listTools(context)).rejects.toMatchObject({ code: 'unauthenticated' });
    });
  });
});

it('fetches the results that did not fit in the reply to a batch', () =>
  withClient(WAYS.HTTP(), async (client) => {
    const content = `${'word '.repeat(20)}\n`.repeat(400);
    await client.call({ tool: 'write_file', args: { path: 'long.txt', content } }, context);
    const calls = Array.from({ length: 30 }, () => ({
      tool: 'read_file',
      args: { path: 'long.txt' },
    }));
    const plain = await plane.as('acme', 'coder').ask('tools.batch', { calls });
    expect(plain.results.some(({ truncated }) => truncated)).toBe(true);
    const { for_llm } = await client.call(calls[0]!, context);
    expect((await client.batch(calls, context)).every((it) => it.for_llm === for_llm)).toBe(true);
  }));

it('gets through once a gateway is back', () => {
  const retry = { attemptsMax: 1_000, pauseMaxMs: 200 };
  return withClient({ nats: plane.nats, waitMs: 100, timeoutMs: 500, retry }, async (client) => {
    await plane.gateway.stop();
    const calling = client.call({ tool: 'datetime' }, context);
    await plane.start(gatewayService);
    expect(await calling).toMatchObject({ state: 'finished', is_error: false });
  });
});

it('loads no server code', () => {
  const hook = `export const load = (url, context, next) => (process._rawDebug(url), next(url, context));`;
  const script = `
    (await import('node:module')).register(${JSON.stringify(`data:text/javascript,${hook}`)});
    await import('toolplane/client');`;
  const command = '"$0" --input-type=module -e "$1" 2>&1';
  const loaded = execFileSync('sh', ['-c', command, process.execPath, script], {
    cwd: PACKAGE_ROOT,
  });
  const areas = String(loaded).match(/(dist\/\w+|node_modules)\/[^/]+/g);
  expect([...new Set(areas)].sort()).toEqual(['dist/clients/typescript']);
});
