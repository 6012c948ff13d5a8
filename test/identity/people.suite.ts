import { describe, expect, it } from '@jest/globals';
import { adminOf } from '../admin/admin.ts';
import { BINDINGS, type Stage } from './stage.ts';

const HELD = { path: 'held', content: 'text' };

export function describePeople(stage: Stage) {
  const as = (key?: string) => adminOf(stage.plane, key);
  const person = (sub: string, group: string, more = {}) =>
    stage.tokenOf(sub, [group], { email: `${sub}@example.com`, ...more });
  const approve = (key: string | undefined, callId: string) =>
    as(key).post(`tenants/acme/approvals/${callId}/approve`, { wait_ms: 30_000 });
  async function hold(key: string, call_id: string, user = '') {
    const held = await stage.loop(key, user).call('write_file', HELD, { call_id, wait_ms: 0 });
    expect(held.state).toBe('awaiting_approval');
  }
  const ownKeys = {
    token: (user: string) => person(user, 'staff'),
    key: async (user_id: string) => (await stage.newKey({ user_id })).key,
  };

  describe.each(['token', 'key'] as const)("one user's %s", (form) => {
    const [me, other] = [`me-${form}`, `other-${form}`];
    const theirs = () => stage.plane.as('acme', 'coder', { user_id: other });

    it('acts for that user, named or not, and for no other user or group', async () => {
      const key = await ownKeys[form](me);
      await theirs().call('write_file', { path: 'a', content: 'theirs' });
      await stage.loop(key).call('write_file', { path: 'a', content: 'mine' });
      expect((await stage.loop(key, me).call('read_file', { path: 'a' })).for_llm).toBe('mine');
      const file = (query: string) =>
        stage.plane.http('GET', `/v1/files/a?agent_id=coder${query}`, { key });
      expect([(await file('')).body, (await file(`&user_id=${other}`)).status]).toEqual([
        'mine',
        403,
      ]);

      const body = { tool: 'read_file', args: { path: 'a' }, calls: [{ tool: 'datetime' }] };
      for (const named of [{ user_id: other }, { group_id: 'g' }, { peer_kind: 'group' }]) {
        const loop = stage.plane.as('acme', 'coder', { user_id: '', ...named }, key);
        for (const subject of [
          'tools.call',
          'tools.batch',
          'tools.list',
          'context.get',
          'runs.begin',
          'sessions.append',
          'workspace.checkpoints',
          'workspace.restore',
        ]) {
          expect([subject, (await loop.ask(subject, body)).error?.code]).toEqual([
            subject,
            'denied',
          ]);
        }
      }
      const request = { server: 'any', user_id: other };
      expect((await as(key).post('tenants/acme/mcp/requests', request)).status).toBe(403);
    });

    it("neither sees nor ends another's calls", async () => {
      const key = await ownKeys[form](me);
      await hold(stage.plane.keys.acme!.api_key, other, other);
      await hold(key, me);
      const reference = (call_id: string) => ({ call_id, wait_ms: 0 });
      for (const subject of ['calls.get', 'calls.cancel']) {
        expect((await stage.loop(key).ask(subject, reference(other))).error.code).toBe('not_found');
      }
      const answers = [
        await as(key).get(`tenants/acme/calls/${me}`),
        await as(key).get(`tenants/acme/calls/${other}`),
        await as(key).get('tenants/acme/calls'),
        await as(key).post('tenants/acme/calls/cancel', { agent_id: 'coder' }),
      ];
      expect(answers.map(({ status }) => status)).toEqual([200, 404, 403, 403]);
      expect((await stage.loop(key).ask('calls.cancel', reference(me))).error.code).toBe(
        'cancelled',
      );
    });

    it("neither claims nor ends another's runs and deliveries", async () => {
      const mine = stage.loop(await ownKeys[form](me));
      const { run } = await theirs().ask('runs.begin');
      expect((await theirs().call('spawn', { task: 'Theirs' })).is_error).toBe(false);
      const sent = await theirs().call('message', {
        message: 'Theirs',
        channel: 'web',
        target: 'c',
      });
      expect(sent.error).toBeUndefined();
      expect((await mine.ask('runs.claim')).run).toBeUndefined();
      expect((await mine.ask('deliveries.claim')).delivery).toBeUndefined();
      expect((await mine.ask('runs.cancel', { run_id: run.run_id })).error.code).toBe('not_found');
      const session = { session_key: 'coder:main' };
      expect(await mine.ask('runs.cancel', session)).toEqual({ run_ids: [] });
      expect((await theirs().ask('deliveries.claim')).delivery.text).toBe('Theirs');
      expect((await theirs().ask('runs.cancel', session)).run_ids).toHaveLength(2);
    });

    it("does not get into another's session by naming it", async () => {
      const session_key = `named-${form}`;
      const mine = stage.plane.as(
        'acme',
        'coder',
        { user_id: me, session_key },
        await ownKeys[form](me),
      );
      const others = stage.plane.as('acme', 'coder', { user_id: other, session_key });
      const first = (await mine.ask('runs.begin')).run;
      const second = await others.ask('runs.begin');
      expect(second.error).toBeUndefined();
      expect((await mine.ask('runs.begin')).error.message).toContain(first.run_id);
      await mine.ask('runs.cancel', { session_key });
      await mine.call('spawn', { task: 'Mine' });
      const ended = await others.ask('runs.cancel', { run_id: second.run.run_id });
      expect(ended.run_ids).toEqual([second.run.run_id]);
      expect((await mine.ask('runs.cancel', { session_key })).run_ids).toHaveLength(1);
    });

    it('leaves no trace of the user once they are erased', async () => {
      const key = await ownKeys[form](me);
      await as().post('tenants/acme/erasures', { user_id: me });
      await stage.plane.settle();
      const { asked_by, events } = await as().get(`tenants/acme/calls/${me}`);
      const left = [
        asked_by,
        events.map(({ data }) => data.by),
        await as().get('tenants/acme/keys'),
      ];
      expect(JSON.stringify(left)).not.toContain(me);
      expect((await stage.whoami(key)).status).toBe(form === 'key' ? 401 : 200);
    });
  });

  describe('a person', () => {
    it("cannot use up the rate limit of another's session", async () => {
      const limit = (rate_limit_per_hour: number | null) =>
        as().patch('tenants/acme', { tools: { rate_limit_per_hour } }).then(stage.plane.settle);
      const call = async (user_id: string, key?: string) =>
        (
          await stage.plane
            .as('acme', 'coder', { user_id, session_key: 'scarce' }, key)
            .call('datetime')
        ).error?.code;
      const token = await person('fay', 'staff');
      await limit(1);
      const codes = [await call('fay', token), await call('fay', token), await call('gil')];
      await limit(null);
      expect(codes).toEqual([undefined, 'rate_limited', undefined]);
    });

    it('is named in history, in approvals and in the journal', async () => {
      const ada = await person('ada', 'admin');
      await as(ada).patch('tenants/acme', { description: 'Changed' });
      expect((await as(ada).get('history')).items[0].actor).toBe('ada@example.com');
      await hold(await person('bo', 'staff'), 'named');
      const { items } = await as(ada).get('tenants/acme/approvals');
      expect(items[0]).toMatchObject({ call: { call_id: 'named' }, asked_by: 'bo@example.com' });
      expect((await approve(ada, 'named')).is_error).toBe(false);
      const { asked_by, events } = await as(ada).get('tenants/acme/calls/named');
      expect([asked_by, events[1].data.by]).toEqual(['bo@example.com', 'ada@example.com']);
    });

    it('cannot approve what they asked for, under any role or through a loop', async () => {
      const { admin_key, api_key } = stage.plane.keys.acme!;
      await hold(await person('ada', 'admin'), 'own', 'somebody');
      await hold(api_key, 'by-sub', 'ada');
      await hold(api_key, 'by-email', 'ada@example.com');
      await hold(admin_key, 'same-key');
      await hold(api_key, 'by-claim', 'E7');
      const hers = (await stage.newKey({ kind: 'approver', user_id: 'ada' })).key;
      for (const [key, callId] of [
        [await person('ada', 'admin', { jti: 'another token' }), 'own'],
        [await person('ada', 'master'), 'own'],
        [await person('ada', 'approver'), 'by-sub'],
        [await person('ada', 'approver'), 'by-email'],
        [await person('ada', 'approver', { sub: 'in another client' }), 'own'],
        [await person('ada', 'approver', { employee: 'E7' }), 'by-claim'],
        [hers, 'by-sub'],
        [admin_key, 'same-key'],
      ]) {
        expect((await approve(key, callId)).error.message).toMatch(/^Whoever asked/);
      }
      const another = await person('cy', 'approver');
      for (const callId of ['own', 'by-sub', 'by-email', 'by-claim', 'same-key']) {
        expect((await approve(another, callId)).is_error).toBe(false);
      }
    });
  });

  describe('work that waits', () => {
    const worker = () => stage.plane.as('acme', 'coder');

    it('outlives the token that made it', async () => {
      const token = await person('dee', 'staff', { exp: stage.nowSeconds() + 120 });
      await hold(token, 'outlives');
      await stage.loop(token).call('spawn', { task: 'Spawned' });
      const at = new Date(stage.clock.now().getTime() + 150_000).toISOString();
      const job = {
        name: 'later',
        schedule: { kind: 'at', atMs: Date.parse(at) },
        message: 'Scheduled',
      };
      expect((await stage.loop(token).call('cron', { action: 'add', job })).error).toBeUndefined();
      stage.clock.advance(180_000);
      expect((await stage.whoami(token)).status).toBe(401);

      expect((await approve(undefined, 'outlives')).is_error).toBe(false);
      const claim = async () => (await worker().ask('runs.claim', { wait_ms: 30_000 })).run;
      const runs = [await claim(), await claim()];
      expect(new Set(runs.map(({ kind }) => kind))).toEqual(new Set(['cron', 'subagent']));
      for (const { context } of runs) {
        const read = await worker().call('read_file', { path: 'held' }, { context });
        expect([context.user_id, read.for_llm]).toEqual(['dee', 'text']);
      }
    });

    it('ends with the binding that let its caller in', async () => {
      const token = await person('eli', 'staff');
      await hold(token, 'unbound');
      await stage.loop(token).call('spawn', { task: 'Spawned' });
      const rebind = (bindings: object[]) =>
        stage.plane.apply({ identity: { issuers: [{ ...stage.issuer, bindings }] } });
      await rebind(BINDINGS.filter(({ when }) => !when.includes('staff')));
      expect((await stage.whoami(token)).status).toBe(401);
      expect((await approve(undefined, 'unbound')).error.message).toMatch(/binding .* removed/);
      expect((await worker().ask('runs.claim')).run?.kind).not.toBe('subagent');
      await rebind(BINDINGS);
    });
  });
}
