import { randomBytes } from 'node:crypto';
import { fileURLToPath } from 'node:url';
import { afterAll, beforeAll, describe, expect, it } from '@jest/globals';
import { rebuildCallProjections } from '#journal';
import { mcpManagerService } from '#services/mcp-manager';
import { secureCliExecService } from '#services/secure-cli-exec';
import { supervisorService } from '#services/subagent-supervisor';
import { gatewayService } from '#services/tool-gateway';
import { eventually, type Plane, startPlane, TestClock } from '#testing';
import { CallOwner } from '../../services/tool-gateway/src/calls/call-owner.ts';
import { EVERYTHING, mcpClient, stdioServer, untilListed } from '../mcp/support.ts';

const SECRET = `made-up-${randomBytes(8).toString('hex')}`;
const SUITE = fileURLToPath(new URL('../mcp/conformance-upstream.mjs', import.meta.url));
const ASK_NAME = 'mcp_suite__test_input_required_result_elicitation';
const PUT =
  'const put = (path, content = "#") => tools.write_file({ path, content, append: true });';
const onPath = (verdict: string) => ({
  name: verdict,
  tools: ['write_file'],
  when: `args.path.startsWith("${verdict}")`,
  verdict,
});
const agents = { coder: {} };
const acme = {
  agents,
  scrub_values: [SECRET],
  tools: { rules: [onPath('ask'), onPath('deny')] },
  hooks: [{ name: 'review', tools: ['list_files'], timeout_ms: 30_000 }],
  mcp_servers: {
    all: stdioServer([EVERYTHING], { agent_grants: agents }),
    suite: stdioServer([SUITE], { agent_grants: agents }),
  },
};
const clock = new TestClock();

let plane: Plane;
let coder: ReturnType<Plane['as']>;
beforeAll(async () => {
  const tight = {
    agents,
    tools: { rate_limit_per_hour: 12, max_concurrent_calls: 1 },
    settings: { run_code: { timeout_seconds: 1, max_output_chars: 100 } },
  };
  const roomy = { ...tight, settings: { run_code: { max_output_chars: 100 } } };
  plane = await startPlane({
    config: { sandbox: { backend: 'host' }, tenants: { acme, tight, roomy } },
    clock,
    services: [secureCliExecService, mcpManagerService, supervisorService],
    env: { TOOLPLANE_OWNER_LEASE_MS: '4000', TOOLPLANE_MCP_HELD_WAIT_MS: '50' },
  });
  coder = plane.as('acme', 'coder');
});
afterAll(() => plane?.stop());

/** `PUT` shares the first line, so lines count as they are written. */
const run = (call_id: string, code: string, more = {}, agent = coder) =>
  agent.call('run_code', { code: PUT + code }, { call_id, ...more });
const admin = async (route: string, body?: object) =>
  (await plane.http(body ? 'POST' : 'GET', `/v1/admin/tenants/acme/${route}`, { body })).body;
const rule = (verb: string, id: string) => admin(`approvals/${encodeURIComponent(id)}/${verb}`, {});
const get = (call_id: string, wait_ms = 60_000) => coder.ask('calls.get', { call_id, wait_ms });
const read = async (path: string) => {
  const { error, for_llm } = await coder.call('read_file', { path });
  return error ? undefined : for_llm;
};
const blocking = (name: string) =>
  `tools.exec({ command: "printf '#' >> ${name}; until [ -e ${name}.go ]; do sleep 0.05; done" })`;
const untilBlocked = (name: string) => eventually(async () => expect(await read(name)).toBe('#'));
const release = (name: string) => coder.call('write_file', { path: `${name}.go`, content: '' });
const runVia = ({ httpUrl: url }: { httpUrl?: string }, call_id: string, code: string) => {
  const body = { context: coder.context, tool: 'run_code', args: { code: PUT + code }, call_id };
  const options = { url, key: plane.keys.acme!.api_key, body: { ...body, wait_ms: 0 } };
  return plane.http('POST', '/v1/tools/call', options);
};

describe("a script's calls", () => {
  it('are journalled under it, in order, and are not made again with it', async () => {
    const code = `
      const [, first, , second] = await Promise.all([
        put('a', '1'), tools.read_file({ path: 'a' }), put('a', '2'), tools.Read({ file_path: 'a' })]);
      console.log(first.text);
      return second.text`;
    expect(await run('order', code)).toMatchObject({ for_llm: '1\n12', is_error: false });
    expect(await run('order', code)).toMatchObject({ for_llm: '1\n12', replayed: true });
    const { inner_calls } = await admin('calls/order');
    expect(inner_calls.map(({ call_id, tool }) => `${call_id} ${tool}`)).toEqual([
      'order/1 write_file',
      'order/2 read_file',
      'order/3 write_file',
      'order/4 read_file',
    ]);
    expect((await admin('calls/order%2F4')).call.script_call_id).toBe('order');
    expect((await admin('calls?page_size=1')).items[0].script_call_id).toBe('order');
  });

  it('are hooked, and run side by side when they only read', async () => {
    const waiting: { respond(text: string): void }[] = [];
    const hook = plane.nats.subscribe('toolplane.hooks.acme.review', {
      callback(_error, message) {
        if (waiting.push(message) === 3)
          for (const each of waiting) each.respond('{"verdict":"deny"}');
      },
    });
    await plane.nats.flush();
    const code =
      'return Promise.all([1, 2, 3].map(() => tools.list_files().catch((e) => e.message)))';
    expect((await run('hooked', code)).for_llm.match(/review blocked/g)).toHaveLength(3);
    hook.unsubscribe();
  });

  it('are scrubbed before the script can disguise a secret', async () => {
    await coder.call('exec', { command: `echo ${SECRET} > key` });
    const code = `return [...(await tools.read_file({ path: 'key' })).text.trim()].join(' ')`;
    expect((await run('scrubbed', code)).for_llm).toBe('[ R E D A C T E D ]');
  });

  it("escape neither policy, the request's list nor a subagent's limits", async () => {
    const codes = (...calls: string[]) =>
      `return Promise.all([${calls.join()}].map((it) => it.then(() => 'ok', (e) => e.code)))`;
    const code = codes(
      "put('deny')",
      "tools.run_code({ code: '' })",
      'tools.nothing()',
      'tools.datetime()',
    );
    expect((await run('policy', code)).for_llm).toBe('["denied","denied","unknown_tool","ok"]');
    const narrow = plane.as('acme', 'coder', { allow: ['run_code', 'datetime'] });
    const listed = await run('listed', codes("put('b')", 'tools.datetime()'), {}, narrow);
    expect(listed.for_llm).toBe('["denied","ok"]');

    await coder.call('spawn', { task: 'Help.' });
    const { run: child } = await coder.ask('runs.claim', { wait_ms: 30_000 });
    const subagent = plane.as('acme', 'coder', child.context);
    const asked = codes("tools.cron({ action: 'list' })", 'tools.datetime()');
    expect((await run('child', asked, {}, subagent)).for_llm).toBe('["denied","ok"]');
  });

  it('count towards the rate limit, and wait for their one slot', async () => {
    const code = `const all = await Promise.allSettled(Array.from({ length: 13 }, () => tools.datetime()));
      return all.flatMap(({ reason }) => reason?.code ?? []).join()`;
    const result = await run('limited', code, {}, plane.as('roomy', 'coder'));
    expect(result.for_llm).toBe('rate_limited,rate_limited');
  });

  it('never get the result of a call that took their id first', async () => {
    await coder.call('datetime', {}, { call_id: 'taken/1' });
    const code = 'return tools.datetime({}).catch((e) => e.code)';
    expect((await run('taken', code)).for_llm).toBe('conflict');
    expect((await admin('calls/taken')).inner_calls).toEqual([]);
  });

  it('reach bridged tools, whose types can be had and whose text stays marked', async () => {
    await untilListed(coder, 'mcp_all__echo');
    const declarations = ['mcp_all__get-structured-*', 'read_file', 'run_code'];
    const { for_llm } = await coder.call('run_code', { declarations });
    expect(for_llm).toMatch(
      /"mcp_all__get-structured-content"\(args.*Result<\{.*temperature: number/s,
    );
    expect(for_llm).toMatch(/read_file\(args: \{.*path: string/s);
    expect(for_llm).toContain('No tool of yours matches ["run_code"]');
    expect(for_llm).not.toContain('write_file');
    const code = `return (await tools.mcp_all__echo({ message: 'hi' })).text.length`;
    expect((await run('bridged', code)).for_llm).toMatch(/^<<<EXTERNAL.*\n.*\n8\n<<<END/);
  });
});

describe('a script that fails', () => {
  it('gives its line, its logs and what took effect, and starts no more', async () => {
    const code = `await put('c'); await tools.datetime(); console.log('half way');
      await Promise.all([
        put('deny'),
        put('never')])`;
    const { error, for_llm, structured } = await run('failed', code);
    expect(error.code).toBe('tool_failed');
    expect(for_llm).toMatch(
      /line 1, called from line 3. write_file \(failed\/3\) failed with denied.*half way.*failed\/1/s,
    );
    const took_effect = [{ call_id: 'failed/1', tool: 'write_file' }];
    expect(structured).toEqual({ line: 1, took_effect, in_doubt: [] });
    expect(await read('never')).toBeUndefined();
  });

  it('meets its limits of time and output', async () => {
    const late = await run(
      'late',
      'await tools.wait({ timeMs: 300000 })',
      {},
      plane.as('tight', 'coder'),
    );
    expect(late.error).toMatchObject({ code: 'timeout', message: expect.stringContaining('1 s') });
    const roomy = plane.as('roomy', 'coder', { session_key: 'other' });
    const long = await run('long', 'return "word ".repeat(99)', {}, roomy);
    expect(long).toMatchObject({
      truncated: true,
      for_llm: expect.stringContaining('limited to 100'),
    });
  });

  it.each([
    ['running', blocking('cancel'), () => untilBlocked('cancel')],
    ['held', "put('ask-cancel')", () => get('held')],
  ])('is cancelled with its %s call', async (id, call, untilThere) => {
    await run(id, `await put('d'); await ${call}.catch(() => {}); await put('on')`, { wait_ms: 0 });
    await untilThere();
    const { error, for_llm } = await coder.ask('calls.cancel', { call_id: id });
    expect([error.code, for_llm]).toEqual([
      'cancelled',
      expect.stringContaining(`${id}/1 write_file`),
    ]);
    expect((await get(`${id}/2`)).error.code).toBe('cancelled');
    expect(await read('on')).toBeUndefined();
  });
});

describe('a script that waits for a person', () => {
  it('leaves memory, and goes on with the same clock, numbers and refusals', async () => {
    const code = `const stamp = Date.now() + ' ' + Math.random();
      await put('e', stamp);
      const refused = await put('deny-e').catch((e) => e.code);
      await put('ask-e', stamp);
      return [stamp, refused, await put('ask-f').catch((e) => e.code)]`;
    const held = await run('asks', code);
    expect(held).toMatchObject({ state: 'awaiting_approval', approval: { call_id: 'asks/3' } });
    expect([...plane.gateway.get(CallOwner).calls]).toEqual([]);
    expect((await admin('approvals')).items.map(({ call }) => call.call_id)).toEqual(['asks/3']);
    expect((await rule('approve', 'asks')).error.code).toBe('conflict');
    const rows = () => plane.database.query('SELECT * FROM gateway.open_calls ORDER BY 1');
    const before = await rows();
    await plane.database.transaction(rebuildCallProjections);
    expect(await rows()).toEqual(before);

    await plane.apply(
      { tenants: { acme: { ...acme, tools: { rules: [onPath('ask')] } } } },
      { prune: false },
    );
    const waiting = get('asks');
    await rule('approve', 'asks/3');
    expect((await waiting).approval.call_id).toBe('asks/4');
    await rule('reject', 'asks/4');
    const [stamp, ...codes] = JSON.parse((await get('asks')).for_llm);
    expect(codes).toEqual(['denied', 'denied']);
    expect(await Promise.all(['e', 'ask-e', 'deny-e'].map(read))).toEqual([
      stamp,
      stamp,
      undefined,
    ]);
  });

  it("passes on a server's question, and its answer", async () => {
    await untilListed(coder, ASK_NAME);
    const { state, input } = await run('question', `return (await tools.${ASK_NAME}()).text`);
    expect(state).toBe('awaiting_input');
    expect([...plane.gateway.get(CallOwner).calls].map(({ call }) => call.callId)).toEqual([
      'question/1',
    ]);
    const answer = { call_id: 'question', input_id: input.input_id, content: { name: 'Ada' } };
    expect((await coder.ask('calls.answer', answer)).for_llm).toContain('Ada');
  });

  it('is found again by an MCP client that sends the same request', async () => {
    const url = `${plane.gateway.httpUrl}/mcp?agent_id=coder&user_id=u1`;
    const { client } = await mcpClient('1.x', url, plane.keys.acme!.api_key);
    const code = `${PUT} await put('g'); await put('ask-g'); return 'done'`;
    const send = (): Promise<any> => client.callTool({ name: 'run_code', arguments: { code } });
    const id = (await send())._meta['toolplane/call_id'];
    expect((await send())._meta['toolplane/call_id']).toBe(id);
    await rule('approve', `${id}/2`);
    expect((await send()).content[0].text).toBe('done');
    expect(await read('g')).toBe('#');
    await client.close();
  });

  it('outlasts the expiry of its key, but not its revocation', async () => {
    const expires_at = new Date(clock.now().getTime() + 3_600_000).toISOString();
    const hold = async (name: string) => {
      const made = await admin('keys', { name, kind: 'agent', expires_at });
      await run(
        name,
        `await put('ask-${name}'); await put('${name}')`,
        {},
        plane.as('acme', 'coder', {}, made.key),
      );
      return made;
    };
    const [, revoked] = await Promise.all([hold('expired'), hold('revoked')]);
    await plane.http('DELETE', `/v1/admin/tenants/acme/keys/${revoked.info.id}`);
    await plane.settle();
    clock.advance(7_200_000);
    await Promise.all([rule('approve', 'expired/1'), rule('reject', 'revoked/1')]);
    expect((await get('expired')).is_error).toBe(false);
    expect((await get('revoked')).error.message).toContain('revoked');
    expect([await read('expired'), await read('revoked')]).toEqual(['#', undefined]);
  });

  it('stops if its replay diverges, or lacks a result', async () => {
    const cut = `"for_llm":"[The rest was not kept, as this tenant''s journal is past its quota. Call again with a new call_id.]"`;
    const damages = [
      [
        'other',
        1,
        `data = replace(data, '"fingerprint":"', '"fingerprint":"x')`,
        /diverged.*other\/1/,
      ],
      ['erased', 2, 'payload = NULL', /erased\/1 has been erased/],
      [
        'cut',
        2,
        `payload = '{"result":{"truncated":true,${cut}}}'`,
        /cut\/1 was kept only in part/,
      ],
    ] as const;
    const tryOne = async ([id, version, damage, message]: (typeof damages)[number]) => {
      await run(id, `await put('${id}'); await put('ask-${id}'); await put('${id}')`);
      await plane.database.query(
        `UPDATE gateway.call_events SET ${damage} WHERE stream_id = $1 AND version = $2`,
        [(await admin(`calls/${id}%2F1`)).call.record_id, version],
      );
      await rule('approve', `${id}/2`);
      expect((await get(id)).error.message).toMatch(message);
      expect(await read(id)).toBe('#');
    };
    await Promise.all(damages.map(tryOne));
  });
});

it('makes room for queued scripts while a call is slow, and still answers its caller', async () => {
  const names = ['q1', 'q2', 'q3', 'q4', 'q5'];
  const results = Promise.all(names.map((id) => run(id, `await ${blocking(id)}; return '${id}'`)));
  for (const name of names) await untilBlocked(name);
  await Promise.all(names.map(release));
  expect((await results).map(({ for_llm }) => for_llm)).toEqual(names);
});

describe('another replica', () => {
  const around = (name: string) => `await put('${name}-1', String(Math.random()));
    const outcome = await ${blocking(name)}.then(() => 'ok', (e) => e.code);
    await put('${name}-2');
    return outcome`;

  it('carries on after kill -9, and repeats nothing', async () => {
    const doomed = await plane.spawn('tool-gateway');
    await runVia(doomed, 'killed', around('killed'));
    await untilBlocked('killed');
    const first = await read('killed-1');
    await doomed.kill();
    expect((await get('killed')).for_llm).toBe('outcome_unknown');
    await release('killed');
    expect(await Promise.all(['killed-1', 'killed', 'killed-2'].map(read))).toEqual([
      first,
      '#',
      '#',
    ]);
  });

  it('is handed the scripts of one that stops', async () => {
    const leaving = await plane.start(gatewayService, { TOOLPLANE_DRAIN_MS: '60000' });
    await runVia(leaving, 'handed', around('handed'));
    await untilBlocked('handed');
    const stopping = leaving.stop();
    await eventually(async () =>
      expect((await admin('calls/handed')).events.at(-1).data.waits_for).toBe('handed/2'),
    );
    await release('handed');
    await stopping;
    expect((await get('handed')).for_llm).toBe('ok');
  });
});
