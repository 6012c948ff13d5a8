import { randomBytes } from 'node:crypto';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { afterAll, beforeAll, describe, expect, it } from '@jest/globals';
import { hashKey, makeKey } from '#config';
import { eventually, type Plane, startPlane } from '#testing';
import { SecretRotator } from '../../services/policy/src/secrets/secret-rotator.ts';
import { ConfigStore } from '../../services/policy/src/configuration/config-store.ts';
import { adminOf } from './admin.ts';

const home = fs.mkdtempSync(path.join(os.tmpdir(), 'toolplane-gitops-'));
const folder = path.join(home, 'mounted');
let plane: Plane;
let master: ReturnType<typeof adminOf>;

beforeAll(async () => {
  fs.mkdirSync(folder);
  const config = { tenants: { acme: { agents: { coder: {} } } } };
  plane = await startPlane({ config, env: { TOOLPLANE_SECRET_FILES_DIR: folder } });
  master = adminOf(plane);
});
afterAll(async () => {
  await plane?.stop();
  fs.rmSync(home, { recursive: true });
});

const refusal = (status: number, text: string) => ({
  status,
  error: { message: expect.stringContaining(text) },
});
const applyTo = (name: string, tenant: object, flags = {}) =>
  master.post('apply', { document: { tenants: { [name]: tenant } }, ...flags });

describe('toolplane diff', () => {
  it('exits with 1 on drift, 0 without, and 2 when it cannot tell', async () => {
    const file = path.join(home, 'toolplane.yaml');
    const diff = (...flags: string[]) => plane.cli(['diff', '-f', file, ...flags]);
    fs.writeFileSync(file, 'tenants: { drift: { agents: { a: { enabled: true } } } }');
    await plane.cli(['apply', '-f', file]);
    await master.put('tenants/drift/agents/extra', {});
    const [same, pruning, misspelt] = await Promise.all([diff(), diff('--prune'), diff('--prun')]);
    expect([same.status, pruning.status, misspelt.status]).toEqual([0, 1, 2]);
    expect(pruning.stdout).toContain('- tenants.drift.agents.extra');

    await master.patch('tenants/drift/agents/a', { enabled: false });
    expect(await diff()).toMatchObject({
      status: 1,
      stdout: expect.stringContaining('false -> true'),
    });
    expect((await master.get('tenants/drift/agents/a')).value).toEqual({ enabled: false });
    fs.writeFileSync(file, 'tenant: {}');
    expect(await diff()).toMatchObject({ status: 2, stderr: expect.stringContaining('"tenants"') });
  });
});

describe('declared keys', () => {
  const agents = { a: {}, b: {} };
  async function codeOf(tenant: string, agent: string, key: string) {
    await plane.settle();
    return (await plane.as(tenant, agent, {}, key).call('datetime')).error?.code ?? 'ok';
  }

  it('work at once, follow the file, and are stored only as digests', async () => {
    const [first, second] = [makeKey('shop'), makeKey('shop')];
    const tenant = { agents, keys: { loop: { key: `${first}\r\n`, agent_ids: ['a'] } } };
    const report = await applyTo('shop', tenant, { if_changed: true });
    expect([await codeOf('shop', 'a', first), await codeOf('shop', 'b', first)]).toEqual([
      'ok',
      'denied',
    ]);
    const exported = await master.get('export?tenant=shop');
    const stored = await plane.database.query('SELECT * FROM policy.installation, policy.scopes');
    expect(JSON.stringify([report, exported, stored, await master.get('history')])).not.toContain(
      first,
    );
    expect((await master.post('apply', { document: exported.document })).changes).toEqual([]);

    await applyTo('shop', { keys: { loop: { agent_ids: ['b'] } } });
    expect(await codeOf('shop', 'b', first)).toBe('ok');
    expect(await master.remove('tenants/shop/agents/b')).toMatchObject(refusal(400, 'keys.loop'));

    await applyTo('shop', { keys: { loop: { key: `sha256:${hashKey(second)}` } } });
    await master.post('rollback', { revision: report.revision, tenant: 'shop' });
    expect(await codeOf('shop', 'b', first)).toBe('unauthenticated');
    expect(await codeOf('shop', 'b', second)).toBe('ok');

    const made = await master.post('tenants/shop/keys', { name: 'by hand', kind: 'agent' });
    await applyTo('shop', { agents }, { prune: true });
    expect(await codeOf('shop', 'b', second)).toBe('unauthenticated');
    expect(await codeOf('shop', 'b', made.key)).toBe('ok');
  });

  it('stay revoked, and may expire', async () => {
    const [key, old] = [makeKey('leak'), makeKey('leak')];
    const keys = { loop: { key }, old: { key: old, expires_at: '2020-01-01T00:00:00Z' } };
    await applyTo('leak', { agents, keys });
    expect(await codeOf('leak', 'a', old)).toBe('unauthenticated');
    const { items } = await master.get('tenants/leak/keys');
    await master.remove(`tenants/leak/keys/${items.find(({ name }) => name === 'loop').id}`);
    expect((await applyTo('leak', { agents, keys })).warnings).toEqual([
      expect.stringContaining('keys.loop.key was revoked'),
    ]);
    await applyTo('leak', { agents }, { prune: true });
    expect(await applyTo('leak', { keys })).toMatchObject(refusal(400, 'was revoked'));
    expect(await codeOf('leak', 'a', key)).toBe('unauthenticated');
  });

  it("refuse a weak key, a twin, and another tenant's, without quoting it", async () => {
    const [key, foreign] = [makeKey('bad'), plane.keys.acme!.api_key];
    const mistakes: [object, string][] = [
      [{ k: { key: 'hunter2hunter2' } }, 'openssl rand'],
      [{ k: { key: foreign } }, 'neither a key of bad'],
      [{ k: { key: `sha256:${hashKey(foreign)}` } }, 'is in use'],
      [{ k: { key }, l: { key } }, 'the same key as k'],
      [{ k: { key, agent_ids: ['c'] } }, 'not one of the agents'],
      [{ k: { key, kind: 'admin', agent_ids: ['a'] } }, 'covers the whole tenant'],
    ];
    for (const [keys, cause] of mistakes) {
      const reply = await applyTo('bad', { agents, keys });
      expect(reply).toMatchObject(refusal(400, cause));
      expect(reply.error.message).not.toMatch(/hunter2|[0-9a-f]{40}/);
    }
  });
});

describe('secrets from files', () => {
  const fresh = () => randomBytes(12).toString('hex');
  const rotate = () => plane.services.policy!.get(SecretRotator).rotate();
  function mount(name: string, bytes: string | Buffer) {
    fs.writeFileSync(path.join(home, 'draft'), bytes);
    fs.renameSync(path.join(home, 'draft'), path.join(folder, name));
  }
  async function stored(tenant: string): Promise<any> {
    const store = plane.services.policy!.get(ConfigStore);
    return ((await store.load(store.database, [tenant])).document as any).tenants[tenant];
  }
  const serverWith = (value: unknown) => ({
    mcp_servers: {
      s: { transport: 'streamable-http', url: 'https://a.invalid', headers: { 'X-Key': value } },
    },
  });

  it('follow the file with no apply, and the old value stays scrubbed', async () => {
    const [first, second] = [fresh(), fresh()];
    mount('token', `\uFEFF${first}\r\n`);
    const tenant = {
      agents: { a: {} },
      secrets: { t: '${file:token}' },
      ...serverWith('Bearer ${file:token}'),
    };
    await applyTo('vault', tenant);
    expect(await stored('vault')).toMatchObject({
      secrets: { t: first },
      ...serverWith(`Bearer ${first}`),
    });

    mount('token', second);
    await eventually(async () => expect((await stored('vault')).secrets.t).toBe(second));
    expect(await stored('vault')).toMatchObject(serverWith(`Bearer ${second}`));
    expect((await master.get('history?tenant=vault')).items[0]).toMatchObject({
      cause: 'secret file changed',
    });
    expect((await applyTo('vault', tenant, { dry_run: true })).changes).toEqual([]);
    await plane.apply({});
    const agent = plane.as('vault', 'a');
    await agent.call('write_file', { path: 'a', content: `${first} ${second}` });
    expect((await agent.call('read_file', { path: 'a' })).for_llm).toContain(
      '[REDACTED] [REDACTED]',
    );
  });

  it('keep their value when the file breaks, and let go when given another', async () => {
    const [first, second, own] = [fresh(), fresh(), fresh()];
    mount('kept', first);
    await applyTo('keep', { secrets: { a: '${file:kept}', b: '${file:kept}' } });
    await master.post('apply', { document: (await master.get('export?tenant=keep')).document });
    mount('kept', '\n');
    await expect(rotate()).rejects.toThrow('"kept": it is empty');
    expect((await stored('keep')).secrets).toEqual({ a: first, b: first });

    await master.put('tenants/keep/secrets/a', { value: own });
    mount('kept', second);
    await rotate();
    expect((await stored('keep')).secrets).toEqual({ a: own, b: second });
  });

  it("take a file's text as it is", async () => {
    const text = 'line one\n${file:token} $& \n';
    mount('lines', text);
    await applyTo('lines', { secrets: { a: '${file:lines}' } });
    await applyTo('lines', { description: 'Another change' });
    expect((await stored('lines')).secrets.a).toBe(text);
  });

  it("are out of a tenant's administrator's reach, whether or not the file exists", async () => {
    mount('private', fresh());
    const admin = adminOf(plane, plane.keys.acme!.admin_key);
    for (const value of ['${file:private}', '${file:absent}']) {
      const document = { tenants: { acme: serverWith(value) } };
      const replies = [
        await admin.put('tenants/acme/secrets/a', { value }),
        await admin.patch('tenants/acme', serverWith({ kind: 'value', value })),
        await admin.post('apply', { document, dry_run: true }),
      ];
      for (const reply of replies) expect(reply).toMatchObject(refusal(403, 'needs a master key'));
    }
  });

  it('come only from regular files inside the folder, into places that stay hidden', async () => {
    const outside = path.join(home, 'mounted-not');
    fs.writeFileSync(outside, fresh());
    fs.symlinkSync(outside, path.join(folder, 'link'));
    fs.mkdirSync(path.join(folder, 'folder'));
    mount('large', 'a'.repeat(64 * 1024 + 1));
    mount('good', fresh());
    const named = (name: string) => ({ secrets: { a: `\${file:${name}}` } });
    const mistakes: [object, string][] = [
      [named('../mounted-not'), 'is not inside'],
      [named(outside), 'is not inside'],
      [named('link'), 'is not inside'],
      [named('folder'), 'not a regular file'],
      [named('large'), 'over 65536 bytes'],
      [named('absent'), 'has no such file'],
      [serverWith({ kind: 'value', value: '${file:good}' }), 'takes no file'],
      [{ scrub_values: ['${file:good}'] }, 'takes no file'],
    ];
    for (const [tenant, cause] of mistakes) {
      expect(await applyTo('acme', tenant)).toMatchObject(refusal(400, cause));
    }
  });
});
