import { afterAll, beforeAll, describe, expect, it } from '@jest/globals';
import { gatewayService } from '#services/tool-gateway';
import { type Plane, startPlane } from '#testing';

const rules = [
  {
    name: 'production',
    tools: ['write_file', 'read_file'],
    when: 'args.path.startsWith("prod/")',
    verdict: 'ask',
  },
];
const tenant = { tools: { rules }, agents: { coder: {} } };

let plane: Plane;
let coder: ReturnType<Plane['as']>;
beforeAll(async () => {
  const hasty = { ...tenant, tools: { rules, approval_ttl_hours: 0.0001 } };
  plane = await startPlane({ config: { tenants: { acme: tenant, shifting: tenant, hasty } } });
  coder = plane.as('acme', 'coder');
});
afterAll(() => plane?.stop());

const hold = (call_id, agent = coder, content = '#') =>
  agent.call('write_file', { path: `prod/${call_id}`, content, append: true }, { call_id });
const rule = (verb, callId, { tenant: name = 'acme', body = {}, ...options }: any = {}) =>
  plane.http('POST', `/v1/admin/tenants/${name}/approvals/${callId}/${verb}`, { body, ...options });
const outcome = (call_id, agent = coder) => agent.ask('calls.get', { call_id, wait_ms: 60_000 });
const written = async (name) =>
  (await coder.call('list_files', { path: 'prod' })).for_llm.match(
    new RegExp(`${name} \\((\\d+) byte`),
  )?.[1];
const createKey = async (name, body) =>
  (await plane.http('POST', `/v1/admin/tenants/${name}/keys`, { body })).body;

describe('a held call', () => {
  it('outlives its gateway, and runs once with its real arguments however often it is approved', async () => {
    const token = `ghp_${'a1B2c3D4e'.repeat(4)}`;
    const first = await plane.start(gatewayService);
    const request = {
      tool: 'write_file',
      args: { path: 'prod/once', content: token, append: true },
      call_id: 'once',
      context: coder.context,
    };
    const { body } = await plane.http('POST', '/v1/tools/call', {
      url: first.httpUrl,
      key: plane.keys.acme!.api_key,
      body: request,
    });
    expect(body).toMatchObject({
      state: 'awaiting_approval',
      is_error: false,
      approval: { reason: expect.stringContaining('production') },
    });
    await first.stop();
    expect(
      JSON.stringify(await plane.database.query('SELECT * FROM gateway.call_events')),
    ).not.toContain(token);
    expect((await hold('once', coder, 'other words')).error.code).toBe('conflict');
    expect((await hold('once', coder, token)).state).toBe('awaiting_approval');

    const second = await plane.start(gatewayService);
    const waiting = outcome('once');
    const approvals = await Promise.all(
      Array.from({ length: 10 }, (_, at) =>
        rule('approve', 'once', at % 2 ? { url: second.httpUrl } : {}),
      ),
    );
    expect(approvals.map(({ status }) => status)).toEqual(Array(10).fill(200));
    expect(await waiting).toMatchObject({ state: 'finished', is_error: false });
    expect(await written('once')).toBe(String(token.length));
    expect((await rule('reject', 'once')).status).toBe(409);
    await second.stop();
  });

  it('is denied for good, with the reason, when it is rejected or expires', async () => {
    await hold('rejected');
    await plane.cli([
      'approvals',
      'reject',
      'rejected',
      '--reason',
      'not on a Friday',
      '--tenant',
      'acme',
    ]);
    expect((await hold('rejected')).error).toEqual({
      code: 'denied',
      message: expect.stringContaining('not on a Friday'),
    });
    expect((await rule('approve', 'rejected')).status).toBe(409);
    const hasty = plane.as('hasty', 'coder');
    await hold('expired', hasty);
    expect((await outcome('expired', hasty)).error).toEqual({
      code: 'denied',
      message: expect.stringContaining('expired'),
    });
    expect((await rule('reject', 'expired', { tenant: 'hasty' })).body.ruling).toEqual({
      took_effect: false,
      by: '',
      message: expect.stringContaining('expired'),
    });
    expect(await written('rejected')).toBeUndefined();
  });

  it("can be approved with an approver's key, and not with an agent loop's", async () => {
    await hold('keys');
    const { key } = await createKey('acme', { name: 'on call', kind: 'approver' });
    expect((await rule('approve', 'keys', { key: plane.keys.acme!.api_key })).status).toBe(403);
    expect((await plane.as('acme', 'coder', {}, key).call('datetime')).error.code).toBe('denied');
    expect((await plane.cli(['approvals', 'list'], { key })).stdout).toMatch(
      /keys {2}write_file by coder[^]*prod\/keys/,
    );
    expect((await plane.cli(['approvals', 'approve', 'keys'], { key })).status).toBe(0);
    expect((await outcome('keys')).is_error).toBe(false);
    const { events } = (await plane.http('GET', '/v1/admin/tenants/acme/calls/keys')).body;
    expect(events[1]).toMatchObject({ type: 'call.approved', data: { by: 'on call' } });
  });

  it('does not run once its key is revoked or policy denies it', async () => {
    const created = await createKey('shifting', { name: 'loop' });
    const agent = plane.as('shifting', 'coder');
    await hold('revoked', plane.as('shifting', 'coder', {}, created.key));
    await hold('denied', agent);
    await plane.http('DELETE', `/v1/admin/tenants/shifting/keys/${created.info.id}`);
    expect((await rule('approve', 'revoked', { tenant: 'shifting' })).body.for_llm).toMatch(
      /may no longer run.*revoked/,
    );
    await plane.apply({ tenants: { shifting: { tools: { forbid: ['write_file'] } } } });
    expect((await rule('approve', 'denied', { tenant: 'shifting' })).body.for_llm).toMatch(
      /may no longer run.*forbid/,
    );
    expect((await agent.call('list_files', {})).for_llm).not.toContain('prod');
  });

  it('does not run once its grant is withdrawn', async () => {
    const granting = (grants) => ({
      tenants: {
        shifting: {
          tools: { rules: [{ name: 'commands', tools: ['exec'], when: 'true', verdict: 'ask' }] },
          secure_cli: [{ binary_name: 'gh', grants }],
        },
      },
    });
    await plane.apply(granting(['coder']));
    const held = await plane
      .as('shifting', 'coder')
      .call('exec', { command: 'gh --version' }, { call_id: 'granted' });
    expect(held.state).toBe('awaiting_approval');
    await plane.apply(granting([]));
    expect((await rule('approve', 'granted', { tenant: 'shifting' })).body.for_llm).toMatch(
      /may no longer run.*no grant/,
    );
  });

  it('does not advise sending a batch again when that would double a call', async () => {
    const calls = [{ tool: 'read_file', args: { path: 'prod/once' } }, { tool: 'datetime' }];
    const { results } = await coder.ask('tools.batch', { calls });
    expect(results[1]).toMatchObject({
      state: 'not_started',
      for_llm: expect.stringContaining('would run twice'),
    });
  });

  it('is neither cancelled nor listed by a filter that cannot be read', async () => {
    const calls = '/v1/admin/tenants/acme/calls';
    const replies = [
      await plane.http('POST', `${calls}/cancel`, { body: { agent_id: 'a\0' } }),
      await plane.http('GET', `${calls}?since=2026-W01`),
    ];
    expect(replies.map(({ status }) => status)).toEqual([400, 400]);
  });

  it('keeps the reads behind it in a batch from starting', async () => {
    const calls = [
      { tool: 'read_file', args: { path: 'prod/once' }, call_id: 'b0' },
      { tool: 'datetime', call_id: 'b1' },
    ];
    const states = async () =>
      (await coder.ask('tools.batch', { calls })).results.map(({ state }) => state);
    expect(await states()).toEqual(['awaiting_approval', 'not_started']);
    await rule('approve', 'b0');
    expect(await states()).toEqual(['finished', 'finished']);
  });
});
