import { afterAll, beforeAll, describe, expect, it, jest } from '@jest/globals';
import { Bus } from '#bus';
import { Clock } from '#concurrency';
import { hashKey, MASK, pack } from '#config';
import { ConfigCache } from '#config-cache';
import { Admin, Keys, Policy, PolicyErasure, Resources, UserCredentials } from '#contracts';
import { Database, EventStore } from '#event-store';
import { ServiceSettings, startService } from '#service';
import { dropStoredHostFlag, policyService, prepareInstallation } from '#services/policy';
import { startServers } from '#testing';
import { Vault } from './secrets/vault.ts';
import { ConfigStore } from './configuration/config-store.ts';
import { Snapshots } from './snapshots/snapshots.ts';

const [OLD_KEY, NEW_KEY] = ['a'.repeat(32), 'b'.repeat(32)];
const actor = { kind: 'master', name: 'master' };
const TOKEN = ['plain', 'token', 'value'].join('-');
const KEY_PATH = 'secrets/tools.web.brave.api_key';
const acme = {
  agents: { coder: {} },
  secrets: { 'tools.web.brave.api_key': `${TOKEN}-1` },
  secure_cli: [
    {
      binary_name: 'git',
      env: { TOKEN: `${TOKEN}-2`, HOST: { kind: 'value', value: 'git.example' } },
    },
  ],
};
const source = { document: { scrub_values: [`${TOKEN}-3`], tenants: { acme } }, origins: {} };

let servers, service, bus, cache;

function start(keys) {
  const settings = new ServiceSettings({
    TOOLPLANE_NATS_URL: servers.nats.url,
    TOOLPLANE_NATS_USER: servers.nats.service.user,
    TOOLPLANE_NATS_PASSWORD: servers.nats.service.password,
    TOOLPLANE_DATABASE_URL: servers.databaseUrl,
    TOOLPLANE_ENCRYPTION_KEYS: keys.join(','),
  });
  return startService(policyService, settings, { probes: false });
}

async function restart(keys) {
  await service.stop();
  service = await start(keys);
}

async function snapshot(tenant = 'acme') {
  await cache.confirm();
  return cache.snapshot(tenant);
}

const prepare = (given = source) => prepareInstallation(bus, { source: given, secret: 'local' });
const write = (path, mode, value?) => bus.request(Resources.write, { actor, path, mode, value });

beforeAll(async () => {
  servers = await startServers();
  service = await start([OLD_KEY]);
  bus = await Bus.connect('test', { url: servers.nats.url, ...servers.nats.service });
  cache = new ConfigCache(bus, new Clock());
}, 60_000);

afterAll(async () => {
  await bus?.close();
  await service?.stop();
  await servers?.stop();
});

describe('starting up', () => {
  it('gives an empty installation a default tenant, with keys that stay the same', async () => {
    const first = await prepareInstallation(bus, { secret: 'local' });
    expect(await prepareInstallation(bus, { secret: 'local' })).toEqual(first);
    const { config, keys } = await snapshot('default');
    expect(Object.keys(config.agents)).toEqual(['default']);
    expect(keys).toHaveLength(2);
    expect(keys.find(({ kind }) => kind === 'agent').hash).toBe(
      hashKey(first.tenants.default.api_key),
    );
  });

  it('does not bring back a derived key that was revoked', async () => {
    await prepare();
    const { id } = (await snapshot()).keys.find(({ kind }) => kind === 'agent');
    await bus.request(Keys.revoke, { actor, tenant: 'acme', id });
    await prepare();
    expect((await snapshot()).keys.map(({ kind }) => kind)).toEqual(['admin']);
  });
});

describe('secrets', () => {
  const place = { actor, tenant: 'acme', resource: 'secure_cli/git', user_id: 'ada' };
  const credential = { credential_type: 'pat', token: `${TOKEN}-4`, host_scope: 'git.example' };
  beforeAll(() => bus.request(UserCredentials.set, { ...place, credential }));

  it('reach services by path, and are masked in snapshots', async () => {
    expect((await snapshot()).config.secrets).toEqual({ 'tools.web.brave.api_key': MASK });
    const { values, scrub_values } = await bus.request(Policy.getSecrets, { tenant: 'acme' });
    expect(values).toEqual({
      'platform/scrub_values/0': `${TOKEN}-3`,
      'secrets/tools.web.brave.api_key': `${TOKEN}-1`,
      'secure_cli/git/env/TOKEN': `${TOKEN}-2`,
      'secure_cli/git/env/HOST': 'git.example',
    });
    expect(scrub_values.sort()).toEqual([1, 2, 3].map((index) => `${TOKEN}-${index}`));
  });

  it('reach each other service only as far as its purpose goes', async () => {
    const reference = { tenant: 'acme' };
    const { data_key } = await bus.request(Policy.getSecrets, reference);
    const nothing = { values: {}, scrub_values: [], data_key };
    expect(await bus.request(Policy.getProviderSecrets, reference)).toEqual({
      values: { [KEY_PATH]: `${TOKEN}-1` },
      scrub_values: [`${TOKEN}-1`],
      data_key: '',
    });
    expect(await bus.request(Policy.getMcpSecrets, reference)).toEqual(nothing);
    expect(await bus.request(Policy.getDataKey, reference)).toEqual(nothing);
    for (const [operation, resource] of [
      [Policy.getCredentials, 'mcp_servers/github'],
      [Policy.getMcpCredentials, 'secure_cli/git'],
    ] as const) {
      await expect(bus.request(operation, { ...reference, resource })).rejects.toThrow(
        "another service's",
      );
    }
  });

  it('stay sealed when only a data key is asked for, which only a tenant has', async () => {
    const read = jest.spyOn(Vault.prototype, 'read');
    await bus.request(Policy.getDataKey, { tenant: 'acme' });
    expect(read).not.toHaveBeenCalled();
    read.mockRestore();
    for (const tenant of ['nobody', '_platform']) {
      await expect(bus.request(Policy.getDataKey, { tenant })).rejects.toThrow('no tenant');
    }
  });

  it('are found for a service that does not hold them, wherever a long text is split', async () => {
    const text = `${'. '.repeat(74_995)}${TOKEN}-2 password=${TOKEN}-9`;
    expect(await cache.findSecrets('acme', { parts: [text] })).toEqual([`${TOKEN}-2`]);
    expect(await cache.findSecrets('default', text)).toEqual([]);
  });

  it("give a user's credential to that user alone", async () => {
    expect((await cache.credentials('acme', 'secure_cli/git', 'ada')).user).toMatchObject([
      credential,
    ]);
    expect((await cache.credentials('acme', 'secure_cli/git', 'bo')).user).toEqual([]);
    expect((await cache.credentials('default', 'secure_cli/git', 'ada')).user).toEqual([]);
  });

  it('are in no table in the clear', async () => {
    const database = service.get(Database);
    const tables = await database.query(
      `SELECT tablename FROM pg_tables WHERE schemaname = 'policy'`,
    );
    expect(tables.length).toBeGreaterThan(5);
    for (const { tablename } of tables) {
      const rows = JSON.stringify(await database.query(`SELECT * FROM policy.${tablename}`));
      expect(rows).not.toMatch(new RegExp(`${TOKEN}|git\\.example|tp_acme`));
    }
  });

  it('survive a start with the wrong key, which says so', async () => {
    await expect(start([NEW_KEY])).rejects.toThrow(
      /sealed with the encryption key \w+, but TOOLPLANE_ENC/,
    );
    await restart([OLD_KEY]);
    expect((await cache.credentials('acme', 'secure_cli/git', 'ada')).user).toHaveLength(1);
  });

  it('move to a new key, while names and stored text stay as they were', async () => {
    const ask = () =>
      Promise.all([
        bus.request(Policy.getSecrets, { tenant: 'acme' }),
        bus.request(Policy.getSnapshot, { tenant: 'acme' }),
        bus.request(Admin.history, { actor }),
        cache.credentials('acme', 'secure_cli/git', 'ada'),
      ]);
    const before = await ask();
    await restart([NEW_KEY, OLD_KEY]);
    const report = await bus.request(Admin.rekey, { actor });
    expect(report).toMatchObject({ resealed: 6, keys: [{ values: 6 }, { values: 0 }] });
    await restart([NEW_KEY]);
    expect(await ask()).toEqual(before);
  });

  it.each(['secrets', 'secure_cli', 'scrub_values'])('are not a way to all of %s', async (name) => {
    await expect(cache.credentials('acme', name, '')).rejects.toThrow('is not one CLI');
  });

  it('go with the CLI that they belong to', async () => {
    const path = ['tenants', 'acme', 'secure_cli', 'git'];
    await write(path, 'delete');
    await write(path, 'put', {});
    expect(await cache.credentials('acme', 'secure_cli/git', 'ada')).toEqual({
      values: {},
      user: [],
    });
  });
});

describe('a secret that is replaced or removed', () => {
  const top = ['tenants', 'turning'];
  const [old, fresh] = ['an-old-value', 'a-fresh-value'];
  const place = { actor, tenant: 'turning', resource: 'mcp_servers/docs', user_id: 'ada' };
  const docs = { transport: 'sse', url: 'https://docs.example/mcp' };
  const put = (value) =>
    bus.request(Resources.write, { actor, path: top, mode: 'put', value, version: '*' });
  const setCredential = (headers) =>
    bus.request(UserCredentials.set, { ...place, credential: { headers } });

  async function shown(text, tenant = 'turning') {
    await cache.confirm();
    return (await cache.secrets(tenant)).scrubber.text(text).text;
  }

  const holders = Object.entries({
    secrets: (value) => ({ secrets: { 'tools.web.brave.api_key': value } }),
    scrub_values: (value) => ({ scrub_values: [value] }),
    secure_cli: (value) => ({ secure_cli: [{ binary_name: 'gh', env: { GH_TOKEN: value } }] }),
    headers: (value) => ({ mcp_servers: { docs: { ...docs, headers: { A: `Bearer ${value}` } } } }),
  });

  it.each(holders)('stays scrubbed for its tenant alone: %s', async (name, holding) => {
    const text = `${old}-${name} ${fresh}-${name}`;
    await put(holding(`${old}-${name}`));
    await put(holding(`${fresh}-${name}`));
    await put({});
    expect(await shown(text)).toBe('[REDACTED] [REDACTED]');
    expect(await shown(text, 'acme')).toBe(text);
  });

  it.each(holders)('cannot be too short to scrub: %s', async (_name, holding) => {
    await expect(put(holding('12345'))).rejects.toThrow('under 6 characters');
  });

  it('may stay too short if an earlier release stored it so', async () => {
    await put({ secrets: { pin: 'long-enough' } });
    const short = new Map([['secrets/pin', '1234']]);
    await service.get(Vault).write(service.get(Database), 'turning', short);
    const { warnings } = await put({ secrets: { pin: MASK }, description: 'Edited.' });
    expect(warnings).toEqual([expect.stringContaining('secrets.pin is under 6 characters')]);
    expect(await shown('1234 of 12345')).toBe('[REDACTED] of 12345');
  });

  it('stays scrubbed after a rollback, until it is declared a plain value', async () => {
    const { revision } = await snapshot('turning');
    const holding = (entry) => ({ secure_cli: [{ binary_name: 'gh', env: { STAGE: entry } }] });
    await put(holding('production'));
    await bus.request(Admin.rollback, { actor, revision });
    expect(await shown('production')).toBe('[REDACTED]');
    await put(holding({ kind: 'value', value: 'production' }));
    await put({});
    expect(await shown('production')).toBe('production');
  });

  it("stays scrubbed when it was a user's, until that user is erased", async () => {
    await put({ mcp_servers: { docs } });
    await expect(setCredential({ 'X-Pin': '1234' })).rejects.toThrow('X-Pin is under 6');
    await setCredential({ 'X-Pin': 'ada-one', 'X-User': 'ada-king', 'X-Region': 'eu' });
    await setCredential({ 'X-Pin': 'ada-two' });
    await bus.request(UserCredentials.remove, { ...place, credential: {} });
    await setCredential({ 'X-Pin': 'ada-three' });
    await put({});
    const text = 'ada-one ada-two ada-three ada-king';
    expect(await shown(text)).toBe('[REDACTED] [REDACTED] [REDACTED] ada-king');
    await bus.request(PolicyErasure.eraseUser, { actor, tenant: 'turning', user_id: 'ada' });
    const { scrub_values } = await bus.request(Policy.getSecrets, { tenant: 'turning' });
    expect(scrub_values.filter((value) => value.startsWith('ada'))).toEqual([]);
  });

  it('gives way to newer ones past 64 KiB, and ends with its tenant', async () => {
    const large = ['a', 'b', 'c'].map((letter) => letter.repeat(30_000));
    for (const value of large) await put({ secrets: { large: value } });
    await put({});
    const { scrub_values } = await bus.request(Policy.getSecrets, { tenant: 'turning' });
    expect(large.map((value) => scrub_values.includes(value))).toEqual([false, true, true]);
    await write(top, 'delete');
    const left = `SELECT path FROM policy.secrets WHERE starts_with(scope, 'turning')`;
    expect(await service.get(Database).query(left)).toEqual([]);
  });
});

describe('snapshots', () => {
  it('come back the same when projections are rebuilt from events', async () => {
    const before = await bus.request(Policy.getSnapshot, { tenant: 'acme' });
    await service.get(Database).transaction((tx) => service.get(EventStore).rebuild(tx));
    expect(await bus.request(Policy.getSnapshot, { tenant: 'acme' })).toEqual(before);
  });

  it('can be previewed for a file without saving it', async () => {
    const packed = await pack({ document: { tools: { forbid: ['exec'] } } });
    const preview = await bus.request(Admin.preview, { actor, packed, tenant: 'acme' });
    expect(preview).toMatchObject({
      tenants: ['acme', 'default'],
      snapshot: {
        platform: { tools: { forbid: ['exec'] }, scrub_values: [MASK] },
        config: { agents: { coder: {} } },
      },
    });
    expect((await snapshot()).platform.tools.forbid).toEqual([]);
  });

  it('end with their tenant', async () => {
    await write(['tenants', 'default'], 'delete');
    await expect(snapshot('default')).rejects.toMatchObject({ code: 'not_found' });
    expect(await cache.tenants()).toEqual(['acme']);
  });
});

describe('a request that a replica takes and never answers', () => {
  const never = () => new Promise<never>(() => undefined);

  it('is sent once more', async () => {
    const revisions = jest.spyOn(Snapshots.prototype, 'revisions').mockImplementationOnce(never);
    const fresh = new ConfigCache(bus, new Clock());
    expect(await fresh.tenants().finally(() => revisions.mockRestore())).toContain('acme');
  });

  it('is then given up', async () => {
    const revisions = jest.spyOn(Snapshots.prototype, 'revisions').mockImplementation(never);
    const error = await cache.confirm().catch((fault) => fault);
    const askedCount = revisions.mock.calls.length;
    revisions.mockRestore();
    expect([error.code, askedCount]).toEqual(['unavailable', 2]);
  });
});

describe('starting again', () => {
  it('applies only what changed in a file, so an emergency change outlives its edits', async () => {
    const file = (description, deny, key = `${TOKEN}-1`) => {
      const secrets = { 'tools.web.brave.api_key': key };
      const tenants = { acme: { ...acme, secrets, tools: { deny } }, other: { description } };
      return { document: { tenants }, origins: {} };
    };
    const state = async () => [
      (await snapshot()).config.tools.deny,
      (await bus.request(Policy.getSecrets, { tenant: 'acme' })).values[KEY_PATH],
    ];
    await prepare(file('one', ['cron']));
    const secrets = { 'tools.web.brave.api_key': `${TOKEN}-rotated` };
    await write(['tenants', 'acme'], 'patch', { tools: { deny: ['cron', 'exec'] }, secrets });
    expect((await prepare(file('one', ['cron']))).report.saved).toBe(false);
    await prepare(file('two', ['cron']));
    expect(await state()).toEqual([['cron', 'exec'], `${TOKEN}-rotated`]);

    // As data of format 1 has it.
    await service.get(Database).query('UPDATE policy.installation SET applied_file = NULL');
    expect((await prepare(file('two', ['cron']))).report.saved).toBe(false);
    await prepare(file('two', ['wait'], `${TOKEN}-edited`));
    expect(await state()).toEqual([['wait', 'exec'], `${TOKEN}-edited`]);
    await service.get(Database).query('UPDATE policy.installation SET applied_file = NULL');
    await write(['tenants', 'acme', 'tools', 'deny'], 'patch', ['wait', 'exec', 'edit']);
    await prepare(file('three', ['wait', 'exec']));
    expect((await state())[0]).toEqual(['wait', 'exec', 'edit']);
  });

  it('neither keeps nor brings back a removed tenant that the file still has', async () => {
    const file = (description) => ({
      document: { tenants: { leaving: { agents: { a: {} } }, other: { description } } },
      origins: {},
    });
    await prepare(file('one'));
    await write(['tenants', 'leaving'], 'delete');
    for (const description of ['one', 'two', 'three']) {
      expect((await prepare(file(description))).tenants).not.toHaveProperty('leaving');
      const rows = await service.get(Database).query('SELECT * FROM policy.installation');
      expect(JSON.stringify(rows)).not.toContain('leaving');
    }
  });

  it('closes what a line of the file had opened, once that line is gone', async () => {
    const file = (platform, a) => ({
      document: { ...platform, tenants: { other: { agents: { a } } } },
      origins: {},
    });
    const open = {
      sandbox: { network_enabled: true, memory_mb: 99 },
      shell_deny_groups: { env_dump: false },
    };
    await prepare(
      file({ sandbox: { backend: 'host' }, network: { allow_private: ['::1'] } }, open),
    );
    const packed = await pack({ document: { network: { allow_private: ['::1', '::2'] } } });
    await bus.request(Admin.apply, { actor, packed });
    const { report } = await prepare(file({}, {}));
    const { platform, config } = await snapshot('other');
    expect([platform.sandbox, platform.network.allow_private]).toEqual([{}, ['::2']]);
    expect([config.agents.a.sandbox, config.agents.a.shell_deny_groups]).toEqual([
      { memory_mb: 99 },
      {},
    ]);
    expect(report.kept).toContain('tenants.other.agents.a.sandbox.memory_mb');
  });

  it('drops a stored --sandbox host, but not one that a file or the API gave', async () => {
    const host = { ...source.document, sandbox: { backend: 'host' } };
    const backendAfter = async (actorName, origins) => {
      const packed = await pack({ document: host, origins });
      await bus.request(Admin.apply, { actor: { ...actor, name: actorName }, packed });
      await dropStoredHostFlag(bus);
      const { backend } = (await snapshot()).platform.sandbox;
      if (backend) await write(['sandbox'], 'delete');
      return backend;
    };
    expect(await backendAfter('toolplane up', {})).toBeUndefined();
    expect(await backendAfter('toolplane up', { '/sandbox/backend': 'a.yaml:2' })).toBe('host');
    expect(await backendAfter('master', {})).toBe('host');
  });

  it("finds the master's ceilings in a history that does not record them", async () => {
    const store = service.get(ConfigStore);
    const admin = { kind: 'admin', tenant: 'early', key_id: 'key_1', name: 'ada' };
    const record = (by, tools) =>
      store.exclusively(async (tx) => {
        const { document: before } = await store.load(tx, ['early']);
        const [after, authorship] = [
          { tenants: { early: { tools } } },
          await store.nextRevision(tx, by, 'apply'),
        ];
        await store.save(tx, 'early', {
          before,
          after,
          by: authorship,
          suspended: false,
          effects: [],
        });
      });
    await record({ ...actor, key_id: 'master' }, { forbid: ['exec'], rate_limit_per_hour: 10 });
    await record(admin, {
      forbid: ['exec', 'cron'],
      rate_limit_per_hour: 20,
      approval_ttl_hours: 1,
    });
    const path = ['tenants', 'early', 'tools'];
    const patch = (value) =>
      bus.request(Resources.write, { actor: admin, path, mode: 'patch', value });

    await expect(patch({ forbid: ['cron'] })).rejects.toThrow('would lose exec');
    await expect(patch({ rate_limit_per_hour: 21 })).rejects.toThrow('set it to 10');
    await patch({ forbid: ['exec'], approval_ttl_hours: 2 });
    await write(['tenants', 'early'], 'patch', { description: 'Seen by the master.' });
    expect((await snapshot('early')).config.tools.rate_limit_per_hour).toBe(10);
    await write(['tenants', 'early'], 'delete');
  });
});
