import { afterAll, beforeAll, describe, expect, it } from '@jest/globals';
import { connect as connectNats, type NatsConnection } from 'nats';
import { connect } from '#client';
import { eventually, NEWER_NATS, onDatabase, startIdentityProvider } from '#testing';
import { type AccountsPlane, startAccountsPlane } from './testing/accounts-plane.ts';
import { Cleanup } from './testing/programs.ts';

const SPARE_ACCOUNTS = 32;
const TENANT = { hooks: [{ name: 'review', tools: ['list_files'] }], agents: { a: {}, b: {} } };
const VALUES = { nats: { spareAccounts: SPARE_ACCOUNTS }, config: { tenants: { acme: TENANT } } };
const CONTEXT = { agent_id: 'a', user_id: 'u1' };

/** The subjects that arrive, and those that NATS refuses to subscribe to. */
async function listen(nats: NatsConnection, ...subjects: string[]) {
  const [heard, refused]: [string[], string[]] = [[], []];
  for (const subject of subjects) {
    nats.subscribe(subject, {
      callback: (error, message) => {
        if (error) refused.push(subject);
        else heard.push(message.subject);
      },
    });
  }
  await nats.flush();
  return { heard, refused };
}

describe.each(Object.entries(NEWER_NATS))("a key as the token of %s's NATS", (_, natsFolder) => {
  const cleanup = new Cleanup();
  let plane: AccountsPlane;

  beforeAll(async () => {
    const services = ['tool-gateway', 'policy'];
    plane = await startAccountsPlane(VALUES, { natsFolder, services }, cleanup);
  }, 600_000);
  afterAll(() => cleanup.run());

  async function logIn(token: string) {
    const nats = await connectNats({ servers: plane.natsUrl, token, reconnect: false });
    cleanup.add(() => nats.close());
    return nats;
  }

  const addTenant = (name: string) => plane.admin('PUT', `/tenants/${name}`, TENANT);

  async function loopOf(tenant: string, more = {}) {
    const body = { name: 'loop', kind: 'agent', ...more };
    const { info, key } = await plane.admin('POST', `/tenants/${tenant}/keys`, body);
    const nats = await logIn(key);
    const client = await connect({ key, nats });
    const revoke = () => plane.admin('DELETE', `/tenants/${tenant}/keys/${info.id}`);
    return { key, nats, revoke, call: (tool: string) => client.call({ tool }, CONTEXT) };
  }

  it('lets new tenants in at once, each to its own replies and events', async () => {
    await Promise.all(['one', 'two'].map(addTenant));
    const [one, two] = await Promise.all([loopOf('one'), loopOf('two')]);
    const own = await listen(one.nats, '_INBOX.>', 'toolplane.events.one.call.*');
    const closed = ['>', 'toolplane.v1.>', 'toolplane.events.one.>', 'toolplane.hooks.two.>'];
    const other = await listen(two.nats, '_INBOX.>', 'toolplane.events.two.call.*', ...closed);
    expect(await one.call('datetime')).toMatchObject({ is_error: false });
    await eventually(() => expect(own.heard).toContain('toolplane.events.one.call.finished'));
    expect(own.heard).toContainEqual(expect.stringMatching(/^_INBOX/));
    await two.nats.flush();
    expect(other).toEqual({ heard: [], refused: closed });
  });

  it("keeps a key that is limited to an agent from the rest of its tenant's traffic", async () => {
    const [whole, limited] = [await loopOf('acme'), await loopOf('acme', { agent_ids: ['a'] })];
    const overheard = await listen(limited.nats, '_INBOX.>', 'toolplane.events.acme.>');
    await whole.call('datetime');
    await limited.nats.flush();
    expect(overheard).toEqual({ heard: [], refused: ['toolplane.events.acme.>'] });
    expect(await limited.call('datetime')).toMatchObject({ is_error: false });
  });

  it("asks a hook that has an administrator's key, or the tenant's password", async () => {
    const [loop, admin] = [await loopOf('acme'), await loopOf('acme', { kind: 'admin' })];
    for (const [reason, nats] of Object.entries({
      key: admin.nats,
      password: await plane.logIn('tenant-acme'),
    })) {
      const reply = JSON.stringify({ verdict: 'deny', reason });
      nats.subscribe('toolplane.hooks.acme.review', {
        max: 1,
        callback: (_error, message) => void message.respond(reply),
      });
      await nats.flush();
      expect((await loop.call('list_files')).for_llm).toContain(`blocked this call. ${reason}`);
    }
  });

  it('refuses a wrong key, a wrong password, and keys that make no calls in one tenant', async () => {
    const body = { name: 'judge', kind: 'approver' };
    const { key } = await plane.admin('POST', '/tenants/acme/keys', body);
    const { TOOLPLANE_MASTER_KEYS: master } = await plane.environment('tool-gateway');
    for (const token of ['', 'a.> b', `tp_acme_${'0'.repeat(40)}`, key, master]) {
      await expect(logIn(token)).rejects.toThrow(/authorization violation/i);
    }
    for (const user of ['tenant-acme', 'key-logins', 'nobody']) {
      await expect(plane.logIn(user, { pass: 'wrong' })).rejects.toThrow(
        /authorization violation/i,
      );
    }
  });

  it('gives a tenant only its share of the accounts, and lends rested ones again', async () => {
    await addTenant('many');
    const limits = ['u1', 'u2', 'u3', 'u4'].map((user_id) => ({ user_id }));
    const loops = await Promise.all(limits.map((limit) => loopOf('many', limit)));
    await expect(loopOf('many', { user_id: 'u5' })).rejects.toThrow(/authorization violation/i);

    // Every account seems long unused, though all of this tenant's but one are connected.
    await loops[3]!.nats.close();
    const age = () =>
      onDatabase(
        plane.servers.databaseUrl,
        `INSERT INTO gateway.spare_accounts SELECT n, n, '' FROM generate_series(1, ${SPARE_ACCOUNTS}) n
       ON CONFLICT DO NOTHING;
       UPDATE gateway.spare_accounts SET seen_at = now() - interval '1 day' * (100 - number)`,
      );
    // NATS hears of the close a moment later.
    const late = await eventually(() => age().then(() => loopOf('many', { user_id: 'u5' })));
    const { heard } = await listen(late.nats, '_INBOX.>');
    expect(await loops[0]!.call('datetime')).toMatchObject({ is_error: false });
    await late.nats.flush();
    expect(heard).toEqual([]);
    expect(await (await loopOf('many')).call('datetime')).toMatchObject({ is_error: false });
  });

  it('takes a JWT, keeps its user apart, and ends the login with the token or its binding', async () => {
    const provider = await startIdentityProvider();
    cleanup.add(() => provider.stop());
    const bind = (when: string) => {
      const bindings = [{ when, role: 'agent', tenant: 'staffed', user_claim: 'sub' }];
      const issuers = [{ issuer: provider.issuer, audience: 'toolplane', bindings }];
      return plane.admin('PATCH', '/platform', { identity: { issuers } });
    };
    await addTenant('staffed');
    await bind('true');
    const groups = Array.from({ length: 400 }, (_, index) => `group-${index}`);
    const [key, other] = await Promise.all(
      ['u1', 'u 2'].map((sub) => provider.token({ sub, groups })),
    );
    const [ada, bo] = await Promise.all([key!, other!].map(logIn));
    const { heard } = await listen(bo!, '_INBOX.>');

    await eventually(async () => {
      const exp = Math.ceil(Date.now() / 1_000) + 2;
      await (await logIn(await provider.token({ sub: 'u1', exp }))).closed();
    });
    const client = await connect({ key: key!, nats: ada });
    expect(await client.call({ tool: 'datetime' }, CONTEXT)).toMatchObject({ is_error: false });
    await bo!.flush();
    expect(heard).toEqual([]);

    await bind('false');
    await Promise.all([ada!.closed(), bo!.closed()]);
  });

  it('ends a login when its key expires, and takes that key no more', async () => {
    // On a slow machine, a key may expire before it has logged in.
    let lifeMs = 1_000;
    const { key, nats } = await eventually(() =>
      loopOf('acme', { expires_at: new Date(Date.now() + (lifeMs *= 2)).toISOString() }),
    );
    await nats.closed();
    await eventually(() => expect(logIn(key)).rejects.toThrow(/authorization violation/i));
  });

  it('cuts off a revoked key and a removed tenant, even if another gateway let them in', async () => {
    await addTenant('leaver');
    const [revoked, kept, leaver] = await Promise.all(
      ['acme', 'acme', 'leaver'].map((name) => loopOf(name)),
    );
    await plane.replaceGateway();
    await revoked!.revoke();
    await plane.admin('DELETE', '/tenants/leaver');
    await Promise.all([revoked!.nats.closed(), leaver!.nats.closed()]);
    await expect(logIn(revoked!.key)).rejects.toThrow(/authorization violation/i);
    expect(await kept!.call('datetime')).toMatchObject({ is_error: false });
    expect(plane.natsLog()).not.toContain(kept!.key);
  });
});
