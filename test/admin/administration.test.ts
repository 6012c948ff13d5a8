import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it } from '@jest/globals';
import { MASK } from '#config';
import { Policy } from '#contracts';
import { gatewayService } from '#services/tool-gateway';
import { eventually, type Plane, startPlane } from '#testing';
import { adminOf } from './admin.ts';

let plane: Plane;
let master: ReturnType<typeof adminOf>;

beforeAll(async () => {
  const acme = { agents: { coder: {}, reader: {} } };
  plane = await startPlane({ config: { tenants: { acme } } });
  master = adminOf(plane);
}, 90_000);
afterAll(() => plane?.stop());

const refusal = (status, text) => ({ status, error: { message: expect.stringContaining(text) } });
const applyTo = (name, tenant, flags = {}) =>
  master.post('apply', { document: { tenants: { [name]: tenant } }, ...flags });

describe('resources', () => {
  it('are created, changed and removed, and the next call meets each change', async () => {
    const route = 'tenants/acme/agents/temp';
    const call = async () => (await plane.as('acme', 'temp').call('datetime')).error?.code;
    await master.put(route, { tools: { deny: 'datetime' } });
    expect(await call()).toBe('denied');
    expect((await master.patch(route, { tools: { deny: null } })).value).toEqual({});
    expect(await call()).toBeUndefined();
    await master.remove(route);
    expect(await call()).toBe('unknown_agent');
    expect((await master.get(route)).status).toBe(404);
  });

  it('take one write of many that read the same version', async () => {
    const route = 'tenants/acme/agents/reader';
    const { version } = await master.get(route);
    const writes = ['a', 'b', 'c', 'd'].map((description) =>
      master.put(route, { description }, `"${version}"`),
    );
    expect((await Promise.all(writes)).map(({ status }) => status).sort((a, b) => a - b)).toEqual([
      200, 409, 409, 409,
    ]);
    expect(await master.put(route, {})).toMatchObject(refusal(409, 'If-Match'));
    expect((await master.remove(route, version)).status).toBe(409);
  });

  it('are listed in pages, whatever their names hold', async () => {
    const names = ['constructor', 'a/b', 'ünï code', '%2F', "'; --", '42'];
    await applyTo('paged', { agents: Object.fromEntries(names.map((name) => [name, {}])) });
    const first = await master.get('tenants/paged/agents?page_size=4');
    const second = await master.get(
      `tenants/paged/agents?page_size=4&page_token=${first.next_page_token}`,
    );
    expect([...first.items, ...second.items].map(({ name }) => name)).toEqual([...names].sort());
    expect(second.next_page_token).toBe('');
    for (const name of names) {
      expect(await master.get(`tenants/paged/agents/${encodeURIComponent(name)}`)).toMatchObject({
        name,
      });
    }
  });

  it.each([
    ['agents/x', { tools: { allow: ['group:fss'] } }, 400, 'Did you mean "group:fs"?'],
    ['agents/x', { tolls: {} }, 400, 'Did you mean "tools"?'],
    ['agents/x', [], 400, 'must be a map'],
    ['agents/x', undefined, 400, 'needs a JSON body'],
    ['agents/__proto__', {}, 400, 'cannot be used as a name'],
    ['agents/a%00', {}, 400, 'NUL'],
    ['agents/nobody/settings/exec', {}, 404, 'no tenants.acme.agents.nobody'],
    [
      'rules/r',
      { when: 'args.path.startWith("a")', verdict: 'ask' },
      400,
      'no function "startWith"',
    ],
    ['hooks/h', { name: 'other' }, 400, 'not the one in the path'],
    ['hooks/h', { subject: 'toolplane.hooks.paged.x' }, 400, 'under toolplane.hooks.acme.'],
    ['teams/t', { lead: 'codr' }, 400, 'Did you mean "coder"?'],
    ['links/coder/coder', {}, 400, 'to itself'],
    ['secure-cli/gh', { deny_args: ['(?=a)'] }, 400, 'not an RE2 pattern'],
    [
      'custom-tools/exec',
      { description: 'a', parameters: { type: 'object' }, command: 'true' },
      400,
      'built-in',
    ],
    ['mcp-servers/m', { transport: 'sse' }, 400, 'url is required'],
    ['secrets/s', { value: '' }, 400, 'is empty'],
    ['secrets/s', { valu: 'a' }, 400, 'valu should not exist'],
    ['settings/exec', { timeout_seconds: 3601 }, 400, 'must be at most 3600'],
    ['settings/exec', { timeout: 5 }, 400, '"timeout_seconds"'],
    ['settings/exce', {}, 400, 'Did you mean "exec"?'],
    ['settings/exec', { api_key: 'abc' }, 400, '`secrets`'],
    ['settings/exec', { note: `ghp_${'a1B2c3D4e'.repeat(4)}` }, 400, '`secrets`'],
  ])('refuse PUT %s %j', async (route, body, status, text) => {
    expect(await master.put(`tenants/acme/${route}`, body)).toMatchObject(refusal(status, text));
  });

  it('warn when also_allow undoes a deny', async () => {
    const tools = { deny: ['group:fs'], alsoAllow: ['read_file'] };
    const { warnings } = await master.put('tenants/acme/agents/mixed', { tools });
    expect(warnings).toEqual([expect.stringContaining('read_file under both deny and also_allow')]);
  });

  it('keep an agent that a link names', async () => {
    expect((await master.put('tenants/acme/links/coder/mixed', {})).value).toEqual({
      source: 'coder',
      target: 'mixed',
    });
    expect(await master.remove('tenants/acme/agents/mixed')).toMatchObject(
      refusal(400, 'links.coder->mixed'),
    );
  });
});

it('overlays settings in four tiers, and resets to the next', async () => {
  const tiers = ['platform', 'tenants/acme', 'tenants/acme/agents/coder'];
  const effective = async () => {
    const { items } = await master.get('tenants/acme/effective-settings?agent_id=coder');
    const { tier, value } = items.find(({ tool }) => tool === 'exec');
    return `${tier} ${value.timeout_seconds}`;
  };
  for (const [index, tier] of tiers.entries()) {
    await master.put(`${tier}/settings/exec`, { timeoutSeconds: String(index + 1) });
  }
  const seen = [await effective()];
  for (const tier of tiers.reverse()) {
    await master.remove(`${tier}/settings/exec`);
    seen.push(await effective());
  }
  expect(seen).toEqual(['agent 3', 'tenant 2', 'platform 1', 'default 60']);
});

it("takes settings and definitions in GoClaw's spelling", async () => {
  const settings = {
    web_search: {
      provider_order: ['exa', 'unheard_of'],
      exa: { enabled: true, max_results: 3 },
      duckduckgo: { enabled: false },
    },
    web_fetch: { policy: 'allowlist', allowed_domains: ['*.example.org'], blocked_domains: [] },
    tts: {
      primary: 'elevenlabs',
      default_voice_id: 'aB3dE5gH7jK9mN1pQ2sT',
      default_model: 'eleven_flash_v2_5',
    },
  };
  const rule = {
    id: 'prose',
    command: 'gh',
    args: ['--body'],
    argPositions: [],
    keywords: ['token'],
  };
  const report = await applyTo('pasted', {
    settings,
    document_parser: { local_first: true, max_pages: 10 },
    tools: { commandKeywordAllowlist: [rule], shellDenyGroups: { env_dump: false } },
    secure_cli_binaries: [{ binary_name: 'gh', encrypted_env: { GH_TOKEN: 'a-value' } }],
  });
  expect(report).toMatchObject({ saved: true, warnings: [expect.stringContaining('unheard_of')] });
  expect((await master.get('tenants/pasted')).value.settings).toEqual(settings);
});

describe('secrets and keys', () => {
  const value = ['not', 'to', 'be', 'seen'].join('-');

  it('never come back, and are scrubbed from results', async () => {
    const env = { TOKEN: value, HOST: { kind: 'value', value: 'git.example' } };
    const replies = [
      await master.put('tenants/acme/secrets/one', { value }),
      await master.put('tenants/acme/secure-cli/gh', { env }),
      await master.put('tenants/acme/secure-cli/gh/credentials/ada', { env: { TOKEN: value } }),
      ...(await Promise.all(
        [
          'export',
          'history',
          'tenants/acme',
          'tenants/acme/secrets',
          'tenants/acme/secure-cli/gh/credentials',
        ].map(master.get),
      )),
    ];
    expect(replies.map(({ status }) => status)).toEqual(replies.map(() => 200));
    expect(JSON.stringify(replies)).not.toContain(value);
    expect(replies[1].value.env).toEqual({ ...env, TOKEN: MASK });

    const coder = plane.as('acme', 'coder');
    await coder.call('write_file', { path: 'a.txt', content: `${value} at git.example` });
    expect((await coder.call('read_file', { path: 'a.txt' })).for_llm).toBe(
      '[REDACTED] at git.example',
    );
  });

  it('cannot be uncovered by changing their kind', async () => {
    const env = { TOKEN: { kind: 'value', value: MASK } };
    expect(await master.patch('tenants/acme/secure-cli/gh', { env })).toMatchObject(
      refusal(400, 'is masked'),
    );
  });

  it('limit a key to its agents, and revoke it on every replica', async () => {
    const replica = await plane.start(gatewayService);
    const { key, info } = await master.post('tenants/acme/keys', {
      name: 'loop',
      agent_ids: ['coder'],
    });
    const statusFor = async (agent_id) =>
      (
        await plane.http('POST', '/v1/tools/list', {
          key,
          url: replica.httpUrl,
          body: { context: { agent_id } },
        })
      ).status;
    expect([await statusFor('coder'), await statusFor('reader')]).toEqual([200, 403]);
    expect(JSON.stringify(await master.get('tenants/acme/keys'))).not.toContain(key);

    await master.remove(`tenants/acme/keys/${info.id}`);
    await eventually(async () => expect(await statusFor('coder')).toBe(401));
    await replica.stop();
  });
});

describe('a name that is used again', () => {
  it("inherits no removed agent's key or request", async () => {
    const server = { transport: 'sse', url: 'http://127.0.0.1:1/', enabled: false };
    await applyTo('reused', { agents: { a: {}, b: {} }, mcp_servers: { server } });
    const keyFor = async (...agent_ids) =>
      (await master.post('tenants/reused/keys', { name: 'loop', agent_ids })).key;
    const [only, both] = [await keyFor('a'), await keyFor('a', 'b')];
    const asked = await master.post('tenants/reused/mcp/requests', {
      server: 'server',
      agent_id: 'a',
    });
    const file = { agents: { b: {} }, mcp_servers: { server } };
    const preview = await applyTo('reused', file, { prune: true, dry_run: true });
    expect(preview.changes.filter(({ path }) => path.includes('.keys.'))).toHaveLength(2);
    const statusFor = async (key, agent_id) =>
      (await plane.http('POST', '/v1/tools/list', { key, body: { context: { agent_id } } })).status;
    expect(await statusFor(only, 'a')).toBe(200);

    await master.remove('tenants/reused/agents/a');
    await master.put('tenants/reused/agents/a', {});
    const statuses = [
      statusFor(only, 'a'),
      statusFor(only, 'b'),
      statusFor(both, 'a'),
      statusFor(both, 'b'),
    ];
    expect(await Promise.all(statuses)).toEqual([401, 401, 403, 200]);
    expect(await master.post(`tenants/reused/mcp/requests/${asked.id}/approve`)).toMatchObject(
      refusal(409, 'already rejected'),
    );
  });
});

describe('a list of masked values', () => {
  const values = ['first', 'second', 'third'].map((word) => `${word}-hidden-word`);

  it('loses the one whose mask is removed', async () => {
    await plane.apply({ tenants: { listed: { agents: { a: {} }, scrub_values: values } } });
    const masks = (await master.get('tenants/listed')).value.scrub_values;
    const kept = await master.patch('tenants/listed', { scrub_values: masks.slice(1).reverse() });
    expect(kept.value.scrub_values).toEqual([masks[2], masks[1]]);
    const stored = (await plane.bus.request(Policy.getSecrets, { tenant: 'listed' })).values;
    expect(Object.values(stored)).toEqual([values[2], values[1]]);
    expect(await master.patch('tenants/listed', { scrub_values: masks })).toMatchObject(
      refusal(400, 'no stored value'),
    );
  });

  it('takes bare masks only where they cannot be mistaken', async () => {
    const save = (...scrub_values) => master.patch('tenants/listed', { scrub_values });
    expect(await save(MASK)).toMatchObject(refusal(400, 'several stored values'));
    expect(await save(MASK, values[0])).toMatchObject(refusal(400, 'several stored values'));
    await save(values[0], MASK, MASK);
    const stored = (await plane.bus.request(Policy.getSecrets, { tenant: 'listed' })).values;
    expect(Object.values(stored)).toEqual([values[0], values[2], values[1]]);
  });
});

describe('a write that is bound to what was seen', () => {
  it.each([
    ['secrets/bound', 'secrets', (text) => ({ value: text })],
    ['secure-cli/gh/credentials/bo', 'secure-cli/gh/credentials', (TOKEN) => ({ env: { TOKEN } })],
  ])('does not replace another at %s', async (item, list, bodyOf) => {
    const route = `tenants/acme/${item}`;
    const create = (text) => master.create(route, bodyOf(text));
    const { version } = await create('first-value');
    expect(await create('second-value')).toMatchObject(refusal(409, 'exists'));
    expect((await master.get(`tenants/acme/${list}`)).items).toContainEqual(
      expect.objectContaining({ version }),
    );
    const statuses = [
      await master.put(route, bodyOf('second-value'), version),
      await master.put(route, bodyOf('third-value'), version),
      await master.remove(route, version),
    ].map(({ status }) => status);
    expect(statuses).toEqual([200, 409, 409]);
  });

  it('neither rolls back nor removes what changed since the preview', async () => {
    const { revision } = await applyTo('bound', { agents: { a: {} } });
    await master.patch('tenants/bound', { description: 'one' });
    const rollback = (more) => master.post('rollback', { revision, tenant: 'bound', ...more });
    const { revision: seen } = await rollback({ dry_run: true });
    await master.patch('tenants/acme', { description: 'Another tenant does not count.' });
    const { revision: next } = await rollback({ if_revision: seen });
    await master.post('tenants/bound/keys', { name: 'made meanwhile' });
    const statuses = [
      await master.post('rollback', { revision: seen, tenant: 'bound', if_revision: next }),
      await master.remove(`tenants/bound/agents/a?if_revision=${next}`),
      await master.remove(`tenants/bound?if_revision=${next}`),
      await master.remove(`tenants/bound?if_revision=${next + 100}`),
      await master.remove(`tenants/bound?if_revision=${next + 1}`),
      await applyTo('bound', {}, { if_revision: next + 1 }),
    ].map(({ status }) => status);
    expect(statuses).toEqual([409, 409, 409, 409, 200, 409]);
  });
});

describe('apply', () => {
  it('saves all or nothing', async () => {
    const tenants = { good: {}, bad: { teams: { t: { lead: 'nobody' } } } };
    expect((await master.post('apply', { document: { tenants } })).status).toBe(400);
    expect((await master.get('tenants/good')).status).toBe(404);
  });

  it('removes only with prune, and only inside the tenants that it names', async () => {
    await applyTo('pruned', { agents: { a: {}, b: {} } });
    const file = { agents: { a: {} } };
    expect(await applyTo('pruned', file)).toMatchObject({
      saved: false,
      kept: ['tenants.pruned.agents.b'],
    });
    const changes = [{ path: 'tenants.pruned.agents.b', action: 'removed' }];
    expect(await applyTo('pruned', file, { prune: true, dry_run: true })).toMatchObject({
      saved: false,
      changes,
    });
    expect(await applyTo('pruned', file, { prune: true })).toMatchObject({ saved: true, changes });
  });

  it("says that prune leaves the platform's keys", async () => {
    await master.patch('platform', { tools: { forbid: ['wait'] } });
    const document = { journal: { retention_days: 7 } };
    const { warnings } = await master.post('apply', { document, prune: true });
    expect(warnings).toEqual([
      expect.stringContaining('tools.forbid is not in the file, but stays'),
    ]);
  });

  it('refuses to overwrite a change made since the dry run', async () => {
    const { revision } = await applyTo('pruned', { description: 'mine' }, { dry_run: true });
    await master.patch('tenants/pruned', { description: 'theirs' });
    expect(
      (await applyTo('pruned', { description: 'mine' }, { if_revision: revision })).status,
    ).toBe(409);
  });

  it("does not read the gateway's environment", async () => {
    const text = 'tenants:\n  acme:\n    description: ${PATH}';
    expect(await master.post('apply', { text })).toMatchObject(refusal(400, 'text:3'));
  });
});

it('rolls back the configuration, but no key and no secret', async () => {
  const cli = {
    binary_name: 'gh',
    env: { TOKEN: 'old-token', HOST: { kind: 'value', value: 'one' } },
  };
  await applyTo('back', {
    agents: { a: {} },
    secrets: { gone: 'leaked', turned: 'the first' },
    secure_cli: [cli],
  });
  const { key, info } = await master.post('tenants/back/keys', { name: 'old', kind: 'admin' });
  const { revision } = await master.get('export');
  await master.remove(`tenants/back/keys/${info.id}`);
  await applyTo('back', { secrets: { turned: 'second', fresh: 'the third' } }, { prune: true });
  const secrets = await master.get('tenants/back/secrets');

  const report = await master.post('rollback', { revision });
  expect(report.warnings.join()).toContain('secure_cli.gh.env.TOKEN was a secret');
  expect((await master.get('tenants/back')).value).toEqual({
    agents: { a: {} },
    secrets: { turned: MASK, fresh: MASK },
    secure_cli: [{ binary_name: 'gh', env: { HOST: cli.env.HOST } }],
  });
  expect(await master.get('tenants/back/secrets')).toEqual(secrets);
  expect((await adminOf(plane, key).get('whoami')).status).toBe(401);

  const first = await master.get('history?tenant=back&page_size=3');
  const second = await master.get(`history?tenant=back&page_token=${first.next_page_token}`);
  const causes = [...first.items, ...second.items].map(({ cause }) => cause);
  expect(causes).toEqual([
    `rollback to ${revision}`,
    'apply --prune',
    'key revoked',
    'key created',
    'apply',
  ]);
});

it("names the secrets and users' credentials that a rollback removes, and gives one revision", async () => {
  const { revision } = await master.put('tenants/losing', {});
  await master.put('tenants/losing/secure-cli/gh', { env: { TOKEN: 'some-value' } });
  await master.put('tenants/losing/secure-cli/gh/credentials/u1', { env: { TOKEN: 'their-own' } });
  const { warnings } = await master.post('rollback', { tenant: 'losing', revision, dry_run: true });
  expect(warnings).toEqual([
    expect.stringContaining(
      "secure_cli.gh has users' own credentials, which this rollback removes",
    ),
    expect.stringContaining('secure_cli.gh.env.TOKEN is a secret, which this rollback removes'),
  ]);

  const { items } = await master.get('history?tenant=losing');
  expect(await master.get(`history/${revision}?tenant=losing`)).toMatchObject(items.at(-1));
  const stranger = adminOf(plane, plane.keys.acme!.admin_key);
  expect((await stranger.get(`history/${revision}?tenant=losing`)).status).toBe(403);
  expect((await stranger.get(`history/${revision}`)).status).toBe(404);
  expect((await master.get('history/newest?tenant=losing')).status).toBe(404);
});

it('lets no allow list come to mean everything by being emptied', async () => {
  const listing = (lists: Record<string, unknown[]> = {}) => ({
    agents: { a: {} },
    keys: { loop: { key: `sha256:${'1'.repeat(64)}`, agent_ids: lists.agent_ids ?? ['a'] } },
    tools: {
      allow: lists.allow ?? ['edit'],
      command_keyword_allowlist: [
        { id: 'k', command: 'gh', keywords: ['x'], subcommands: lists.subcommands ?? ['issue'] },
      ],
    },
    settings: {
      web_fetch: { allowed_domains: lists.allowed_domains ?? ['a.example'] },
      read_image: { providers: lists.providers ?? [{ provider: 'openai' }] },
    },
  });
  expect((await master.create('tenants/listing', listing())).status).toBe(200);
  expect((await master.create('tenants/listing', {})).status).toBe(409);
  for (const list of ['agent_ids', 'allow', 'subcommands', 'allowed_domains', 'providers']) {
    const emptied = listing({ [list]: [] });
    expect(await master.put('tenants/listing', emptied, '*')).toMatchObject(refusal(400, list));
    const document = { tenants: { listing: emptied } };
    expect(await master.post('apply', { document })).toMatchObject(refusal(400, list));
  }
  const route = 'tenants/listing/settings/web_fetch';
  const shut = { policy: 'allowlist', allowed_domains: [] };
  expect((await master.put(route, shut, '*')).status).toBe(200);
  const lifted = { keys: { loop: { agent_ids: null } } };
  expect((await master.patch('tenants/listing', lifted)).status).toBe(200);
});

describe('the command line', () => {
  const FILE = `tenants:
  coded:
    secrets: { token: some-value }
    agents:
      a:
        description: costs $\${PRICE}
        tools:
          profile: coding
          deny: [edit]
`;
  function save(name, text) {
    const path = join(plane.servers.folder, name);
    writeFileSync(path, text);
    return path;
  }

  it('applies a file, explains a tool by its line, and exports what changes nothing', async () => {
    const file = save('coded.yaml', FILE);
    expect((await plane.cli(['apply', '-f', file])).stdout).toMatch(
      /^\+ tenants.coded.secrets.token: "\*+"\n\+ tenants.coded.agents.a: .*\nSaved as revision/,
    );
    const explained = await plane.cli(['explain', 'a', '--tenant', 'coded']);
    expect(explained.stdout).toMatch(/edit +removed +deny +\S+coded.yaml:9 /);
    expect(explained.stdout).toMatch(/read_file +kept +agent_allow +\S+coded.yaml:8 /);

    const exported = save('all.yaml', (await plane.cli(['export'])).stdout);
    expect((await plane.cli(['apply', '-f', exported, '--prune'])).stdout).toMatch(/^No changes/);
  }, 60_000);

  it('names the revision once the API has changed a line', async () => {
    const { revision } = await master.patch('tenants/coded/agents/a', {
      tools: { deny: ['Edit'] },
    });
    const { items } = await master.get('tenants/coded/agents/a/explain?tool=edit');
    expect(items[0].decisive.origin).toBe(`revision ${revision} (admin API, by master)`);
  });

  it('fails with the file and line of a mistake that only the server can see', async () => {
    const file = save('wrong.yaml', FILE.replace('[edit]', '["group:wbe"]'));
    expect(await plane.cli(['apply', '-f', file])).toMatchObject({
      status: 1,
      stderr: expect.stringMatching(/wrong.yaml:9: .*Did you mean "group:web"\?/),
    });
  }, 60_000);
});
