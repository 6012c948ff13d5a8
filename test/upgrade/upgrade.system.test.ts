import { randomBytes } from 'node:crypto';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { afterAll, beforeAll, describe, expect, it } from '@jest/globals';
import { connect } from '#client';
import { CLI, eventually } from '#testing';
import { type Installation, startInstallation } from './installation.ts';
import { buildRelease, RELEASES } from './release.ts';

const BUILD_MS_MAX = 900_000;
const TENANTS = ['acme', 'globex'];
const USERS = ['u1', 'u2'];
const CALLERS = TENANTS.flatMap((tenant) => USERS.map((user) => [tenant, user] as const));
const madeUp = () => randomBytes(12).toString('hex');
const [toolSecret, storedSecret, listedSecret] = [madeUp(), madeUp(), madeUp()];
const APPEND = { path: 'log.txt', content: 'once\n', append: true, deliver: false };

const tenantConfig = {
  agents: { lead: {}, member: {} },
  teams: { crew: { lead: 'lead', members: ['member'] } },
  tools: { rules: [{ name: 'review', tools: ['edit'], when: 'true', verdict: 'ask' }] },
  scrub_values: [listedSecret],
  secure_cli: [{ binary_name: 'git', preset: 'git', grants: ['lead'] }],
  custom_tools: [
    {
      name: 'compare',
      description: 'Says whether it was given its secret',
      parameters: { type: 'object' },
      command: 'echo "${#WORD} $WORD"',
      env: { WORD: toolSecret },
    },
  ],
};

/** Stores some of everything, and leaves work waiting in every queue. */
async function fill(plane: Installation, tenant: string, user: string) {
  const lead = plane.as(tenant, 'lead', user);
  const own = `${tenant} ${user}`;
  const write = (file: string, content: string) =>
    lead.succeed('write_file', { path: file, content, deliver: false });
  await write('notes/café.txt', `Notes of ${own}`);
  await write('draft.txt', 'draft');
  await write('memory/otters.md', `Otters visit ${own}`);
  await write('USER.md', `This is ${own}`);
  await write('skill/SKILL.md', `---\nname: knots\ndescription: Knots of ${own}\n---\nTie ${own}`);
  await lead.succeed('publish_skill', { path: 'skill' });
  await lead.succeed('exec', { command: 'printf made > by-command.txt' });
  await lead.succeed('write_file', APPEND, { call_id: `appended-${user}` });
  await lead.call('no_such_tool');
  const edit = { path: 'draft.txt', old_string: 'draft', new_string: `final ${own}` };
  await lead.call('edit', edit, { call_id: `held-${user}`, wait_ms: 0 });
  await lead.ask('sessions/append', { messages: [{ role: 'user', content: `Hello from ${own}` }] });
  await lead.succeed('spawn', { task: `Count for ${own}` });
  await lead.succeed('team_tasks', { action: 'create', subject: own, assignee: 'member' });
  const schedule = { kind: 'cron', expr: '0 0 1 1 *', tz: 'Europe/Berlin' };
  await lead.succeed('cron', { action: 'add', job: { name: user, message: own, schedule } });
  await lead.succeed('heartbeat', { action: 'set', interval: 86_400 });
  const invoice = { path: 'invoice.txt', content: `Invoice of ${own}`, deliver: true };
  await lead.succeed('write_file', invoice, { context: lead.chat });
  await plane.admin('PUT', `tenants/${tenant}/secure-cli/git/credentials/${user}`, {
    credential_type: 'pat',
    token: madeUp(),
    host_scope: 'git.example',
  });
}

/** Each user has a subagent's run at once, and a task's a moment later. */
const untilDispatched = (plane: Installation, tenant: string) =>
  eventually(async () => {
    const { items } = await plane.admin('GET', `tenants/${tenant}/runs`);
    expect(items).toHaveLength(2 * USERS.length);
  });

/** What administrators and agents are shown. A later release may add to it. */
async function survey(plane: Installation) {
  const lists = ['keys', 'secrets', 'secure-cli/git/credentials', 'approvals'];
  const work = ['runs', 'tasks', 'schedules'];
  const seen = { export: await plane.admin('GET', 'export') };
  for (const route of TENANTS.flatMap((t) => [...lists, ...work].map((r) => `tenants/${t}/${r}`)))
    seen[route] = await plane.admin('GET', route);
  for (const [tenant, user] of CALLERS) {
    const lead = plane.as(tenant, 'lead', user);
    seen[`${tenant} ${user}`] = [
      await lead.ask('context/get'),
      await lead.ask('calls/get', { call_id: `appended-${user}` }),
      await plane.admin('GET', `tenants/${tenant}/calls/appended-${user}`),
    ];
  }
  return seen;
}

describe.each(RELEASES)('data of format $format', ({ commit }) => {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'toolplane-upgrade-'));
  let plane: Installation;
  let released: string;
  let before: Record<string, any>;

  beforeAll(async () => {
    const tenants = Object.fromEntries(TENANTS.map((name) => [name, tenantConfig]));
    fs.writeFileSync(path.join(folder, 'toolplane.json'), JSON.stringify({ tenants }));
    released = await buildRelease(commit);
    plane = await startInstallation(released, folder);
    const acme = (method, route, body?) => plane.admin(method, `tenants/acme/${route}`, body);
    await acme('PUT', 'secrets/spare', { value: storedSecret });
    await acme('PATCH', 'agents/member', { tools: { deny: ['datetime'] } });
    const limited = await acme('POST', 'keys', { name: 'limited', agent_ids: ['member'] });
    const revoked = await acme('POST', 'keys', { name: 'revoked' });
    await acme('DELETE', `keys/${revoked.info.id}`);
    await Promise.all(CALLERS.map(([tenant, user]) => fill(plane, tenant, user)));
    for (const tenant of TENANTS) await untilDispatched(plane, tenant);
    const { connection } = plane;
    const head = await acme('GET', 'audit/head');
    const history = await plane.admin('GET', 'history');
    before = { connection, limited, revoked, head, history, survey: await survey(plane) };
    await plane.stop('SIGTERM');
    plane = await startInstallation(CLI, folder);
  }, BUILD_MS_MAX);

  afterAll(async () => {
    await plane?.stop('SIGTERM');
    fs.rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
  });

  it('shows all that the release showed', async () => {
    expect(await survey(plane)).toMatchObject(before.survey);
    const { items } = await plane.admin('GET', 'history');
    expect(items.slice(-before.history.items.length)).toMatchObject(before.history.items);
  });

  it('keeps the keys and logins, with their limits', async () => {
    const { nats_url: servers } = plane.connection;
    const { nats_user: user, nats_password: pass, master_key, tenants } = before.connection;
    expect(plane.connection).toMatchObject({ master_key, tenants });
    const client = await connect({ key: tenants.acme.api_key, nats: { servers, user, pass } });
    expect((await client.call({ tool: 'datetime' }, { agent_id: 'lead' })).is_error).toBe(false);
    await client.close();
    const codeOf = async (agent, { key }, tool) =>
      (await plane.as('acme', agent, 'u1', key).call(tool)).error?.code;
    expect(await codeOf('member', before.limited, 'list_files')).toBeUndefined();
    expect(await codeOf('member', before.limited, 'datetime')).toBe('denied');
    expect(await codeOf('lead', before.limited, 'list_files')).toBe('denied');
    expect(await codeOf('lead', before.revoked, 'list_files')).toBe('unauthenticated');
  });

  it('opens the secrets, and scrubs them', async () => {
    const lead = plane.as('acme', 'lead', 'u1');
    expect((await lead.succeed('compare')).trim()).toBe('24 [REDACTED]');
    const command = `echo ${storedSecret} and ${listedSecret}`;
    expect((await lead.succeed('exec', { command })).trim()).toBe('[REDACTED] and [REDACTED]');
  });

  it.each(CALLERS)(
    'gives %s %s its own files, memory, skills and sessions',
    async (tenant, user) => {
      const [lead, own] = [plane.as(tenant, 'lead', user), `${tenant} ${user}`];
      expect(await lead.succeed('read_file', { path: 'notes/café.txt' })).toBe(`Notes of ${own}`);
      expect(await lead.succeed('exec', { command: 'cat by-command.txt' })).toContain('made');
      expect(await lead.succeed('read_file', { path: 'USER.md' })).toBe(`This is ${own}`);
      expect(await lead.succeed('memory_search', { query: 'otters' })).toContain(`visit ${own}`);
      expect(await lead.succeed('use_skill', { name: 'knots' })).toContain(`Tie ${own}`);
      const session = { session_key: `lead:${user}` };
      expect(await lead.succeed('sessions_history', session)).toContain(`Hello from ${own}`);
    },
  );

  it.each(CALLERS)('runs no call of %s %s twice, and runs the held one', async (tenant, user) => {
    const lead = plane.as(tenant, 'lead', user);
    const again = await lead.call('write_file', APPEND, { call_id: `appended-${user}` });
    expect(again).toMatchObject({ replayed: true, is_error: false });
    expect(await lead.download('log.txt')).toBe('once\n');
    await plane.admin('POST', `tenants/${tenant}/approvals/held-${user}/approve`, {});
    await lead.ask('calls/get', { call_id: `held-${user}`, wait_ms: 60_000 });
    expect(await lead.download('draft.txt')).toBe(`final ${tenant} ${user}`);
  });

  it.each(TENANTS)('carries on the deliveries, runs, tasks and jobs of %s', async (tenant) => {
    const worker = plane.as(tenant, 'lead', '');
    const claim = (queue: string, more = {}) =>
      worker.post(`${queue}/claim`, { wait_ms: 30_000, ...more });
    for (let left = USERS.length; left > 0; left--) {
      const { delivery } = await claim('deliveries');
      const file = await plane
        .as(tenant, 'lead', delivery.user_id)
        .download(delivery.media[0].path);
      expect(file).toBe(`Invoice of ${tenant} ${delivery.user_id}`);
    }
    for (const user of USERS) {
      const lead = plane.as(tenant, 'lead', user);
      const { jobs } = JSON.parse(await lead.succeed('cron', { action: 'list' }));
      await lead.succeed('cron', { action: 'run', jobId: jobs[0].id, runMode: 'force' });
    }
    const waiting = ['subagent', 'team', 'cron'].flatMap((kind) =>
      USERS.map((user) => [kind, user]),
    );
    const messages = new Map<string, string>();
    while (!waiting.every((pair) => messages.has(pair.join()))) {
      const { run } = await claim('runs');
      messages.set(`${run.kind},${run.context.user_id}`, run.message);
      await worker.post('runs/finish', { run_id: run.run_id, lease: run.lease, result: 'Done' });
    }
    for (const pair of waiting) expect(messages.get(pair.join())).toContain(`${tenant} ${pair[1]}`);
    await eventually(async () => {
      const { items } = await plane.admin('GET', `tenants/${tenant}/tasks`);
      expect(items.map(({ status }) => status)).toEqual(['completed', 'completed']);
    });
  });

  it('extends the audit chain that the release began', async () => {
    const query = `head=${encodeURIComponent(before.head.head)}`;
    const report = await plane.admin('GET', `tenants/acme/audit/verify?${query}`);
    expect(report).toMatchObject({ findings: [], next_page_token: '' });
    expect(report.counts.verified).toBeGreaterThan(40);
    expect(await plane.admin('GET', 'tenants/acme/audit/head')).not.toEqual(before.head);
  });

  it('leaves a database on which the release still runs, as it must during a rollout', async () => {
    await plane.stop('SIGTERM');
    plane = await startInstallation(released, folder);
    const lead = plane.as('acme', 'lead', 'u1');
    await lead.succeed('write_file', { path: 'memory/later.md', content: 'Herons came later' });
    expect(await lead.succeed('memory_search', { query: 'herons' })).toContain('came later');
    await lead.succeed('spawn', { task: 'Count again' });
    await lead.succeed('team_tasks', { action: 'create', subject: 'More', assignee: 'member' });
    await lead.succeed('send_file', { path: 'invoice.txt' }, { context: lead.chat });
    await plane.admin('PUT', 'tenants/acme/secrets/another', { value: madeUp() });
  });
});
