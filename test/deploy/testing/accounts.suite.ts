import { describe, expect, it } from '@jest/globals';
import type { NatsConnection } from 'nats';
import type { CallResult } from '#contracts';
import { ServiceSettings } from '#service';
import { eventually, NEWER_NATS, onDatabase } from '#testing';
import { EVERYTHING } from '../../../services/mcp-manager/src/testing/upstreams.ts';
import { loadServices } from '../../../apps/cli/src/services.ts';
import { type AccountsPlane, startAccountsPlane } from './accounts-plane.ts';
import type { Cleanup } from './programs.ts';

const hooks = [{ name: 'review', tools: ['list_files'] }];
const CONFIG = {
  tools: { rate_limit_per_hour: 0 },
  tenants: {
    acme: {
      hooks,
      agents: { lead: { settings: { exec: { timeout_seconds: 600 } } }, coder: {} },
      teams: { product: { lead: 'lead', members: ['coder'] } },
      custom_tools: [
        {
          name: 'greet',
          description: 'Greets.',
          parameters: { type: 'object', properties: {} },
          command: 'echo $WHO',
          env: { WHO: { kind: 'value', value: 'world' } },
        },
      ],
      mcp_servers: {
        all: {
          transport: 'stdio',
          command: process.execPath,
          args: [EVERYTHING],
          agent_grants: { '*': {} },
        },
      },
    },
    'big-co': { hooks, agents: { lead: {} } },
    leaver: {},
  },
};
const CONTEXT = { agent_id: 'lead', user_id: 'u1', session_key: 'main' };

function overhear(connection: NatsConnection, ...subjects: string[]) {
  const heard: string[] = [];
  const callback = (error: unknown, message: { subject: string }) => {
    if (!error) heard.push(message.subject);
  };
  for (const subject of subjects) connection.subscribe(subject, { callback });
  return connection.flush().then(() => heard);
}

export async function startAccounts(cleanup: Cleanup) {
  const plane = await startAccountsPlane(
    { config: CONFIG },
    { natsFolder: NEWER_NATS.sid },
    cleanup,
  );
  const [acme, bigCo] = await Promise.all([plane.loopOf('acme'), plane.loopOf('big-co')]);
  const sleep = { tool: 'exec', args: { command: 'sleep 180; echo awake' } };
  const longCall = acme.client.call(sleep, CONTEXT).catch((error: unknown) => error as CallResult);
  return { plane, acme, bigCo, longCall };
}

export type Accounts = Awaited<ReturnType<typeof startAccounts>>;

async function expectRefusal(plane: AccountsPlane, user: string, verb: string, subject: string) {
  const connection = await plane.logIn(user);
  const statuses = connection.status();
  if (verb === 'Publish') connection.publish(subject, '{}');
  else connection.subscribe(subject, { callback: () => undefined });
  for await (const { permissionContext } of statuses) {
    if (!permissionContext) continue;
    return expect(permissionContext).toMatchObject({ operation: verb.toLowerCase(), subject });
  }
}

export function describeAccounts(accounts: () => Accounts) {
  const call = async (tool: string, args = {}) => {
    const result = await accounts().acme.client.call({ tool, args }, CONTEXT);
    expect(result.error).toBeUndefined();
    return result;
  };

  describe("the chart's NATS accounts", () => {
    it('let every service do its work', async () => {
      const { plane, acme } = accounts();
      await call('write_file', { path: 'a.txt', content: 'a' });
      expect((await call('exec', { command: 'seq 20000' })).for_llm).toMatch(/cut here[^]*20000/);
      expect((await call('greet')).for_llm).toContain('world');
      await eventually(() => call('mcp_all__echo', { message: 'hello' }));
      await call('memory_search', { query: 'anything' });
      await call('cron', { action: 'list' });

      const task = await call('team_tasks', {
        action: 'create',
        subject: 'Tidy',
        assignee: 'coder',
      });
      const shift = new AbortController();
      const working = acme.client.workRuns(async () => 'Tidied.', {
        agentIds: ['coder'],
        signal: shift.signal,
      });
      const { task_id } = JSON.parse(task.for_llm);
      await eventually(async () =>
        expect((await call('team_tasks', { action: 'get', task_id })).for_llm).toContain('Tidied.'),
      ).finally(() => shift.abort());
      await working;

      await plane.admin('POST', '/tenants/acme/erasures', { user_id: 'u2' });
      await plane.admin('DELETE', '/tenants/leaver');
      // The name is free again once every service has cleared the tenant out.
      await eventually(() => plane.admin('PUT', '/tenants/leaver', {}));

      const { findings } = await plane.cli('doctor');
      expect(findings.filter(({ state }: { state: string }) => state === 'failed')).toEqual([]);
      expect(plane.natsLog()).not.toMatch(/violation/i);
    });

    it("show a tenant its own replies, hooks and events, and nothing of another's", async () => {
      const { plane, acme, bigCo } = accounts();
      const subjectsOf = (tenant: string) => [
        '_INBOX.>',
        `toolplane.events.${tenant}.call.*`,
        `toolplane.hooks.${tenant}.>`,
      ];
      const own = await overhear(await plane.logIn('tenant-big-co'), ...subjectsOf('big-co'));
      const watcher = await plane.logIn('tenant-acme');
      const seen = await overhear(watcher, ...subjectsOf('acme').slice(1));
      const everything = ['>', 'toolplane.v1.>', ...subjectsOf('acme'), ...subjectsOf('big-co')];
      const spy = await plane.logIn('tenant-big-co');
      const overheard = await overhear(spy, ...everything);
      for (const [tenant, { connection }] of Object.entries({ acme, 'big-co': bigCo })) {
        const callback = (_: unknown, message: { respond(): void }) => message.respond();
        connection.subscribe(`toolplane.hooks.${tenant}.review`, { callback });
        await connection.flush();
      }

      await call('list_files');
      const finished = (tenant: string) => `toolplane.events.${tenant}.call.finished`;
      await eventually(() => expect(seen).toContain(finished('acme')));
      expect(seen).toContain('toolplane.hooks.acme.review');
      await spy.flush();
      expect(overheard).toEqual([]);

      const result = await bigCo.client.call({ tool: 'list_files' }, CONTEXT);
      expect(result.is_error).toBe(false);
      await eventually(() => expect(own).toContain(finished('big-co')));
      expect(own.filter((subject) => subject.startsWith('_INBOX.'))).not.toEqual([]);
    });

    it.each([
      ['tenant-acme', 'Publish', 'toolplane.internal.v1.policy.get_snapshot'],
      ['tenant-acme', 'Publish', 'toolplane.events.acme.call.finished'],
      ['tenant-acme', 'Publish', 'toolplane.hooks.big-co.review'],
      ['tenant-acme', 'Publish', '$JS.API.STREAM.NAMES'],
      ['tenant-acme', 'Subscription', 'toolplane.internal.>'],
      ['tenant-acme', 'Subscription', 'toolplane.v1.tools.call'],
      ['tenant-acme', 'Subscription', 'toolplane.events.*.call.*'],
      ['secure-cli-exec', 'Publish', 'toolplane.internal.v1.policy.get_secrets'],
      ['secure-cli-exec', 'Publish', 'toolplane.internal.v1.policy.get_mcp_credentials'],
      ['secure-cli-exec', 'Publish', 'toolplane.internal.v1.policy.get_mcp_secrets'],
      ['secure-cli-exec', 'Publish', 'toolplane.internal.v1.policy.get_data_key'],
      ['mcp-manager', 'Publish', 'toolplane.internal.v1.policy.get_secrets'],
      ['mcp-manager', 'Publish', 'toolplane.internal.v1.policy.get_credentials'],
      ['mcp-manager', 'Publish', 'toolplane.internal.v1.policy.get_provider_secrets'],
      ['media-workers', 'Publish', 'toolplane.internal.v1.policy.get_secrets'],
      ['media-workers', 'Publish', 'toolplane.internal.v1.policy.get_mcp_secrets'],
      ['subagent-supervisor', 'Publish', 'toolplane.internal.v1.policy.get_secrets'],
      ['team-board', 'Publish', 'toolplane.internal.v1.policy.get_secrets'],
      ['team-board', 'Subscription', '$SYS.REQ.USER.AUTH'],
      ['secure-cli-exec', 'Publish', 'toolplane.internal.v1.admin.export'],
      ['secure-cli-exec', 'Subscription', '_INBOX.tool-gateway.>'],
      ['secure-cli-exec', 'Subscription', 'toolplane.v1.>'],
      ['team-board', 'Publish', 'toolplane.events.acme.call.finished'],
    ])('refuse %s a %s on %s', (user, verb, subject) =>
      expectRefusal(accounts().plane, user, verb, subject),
    );

    it('let no service have another reply into a subject of its choice', async () => {
      const { plane } = accounts();
      const forged = 'toolplane.events.acme.config.forged';
      const heard = await overhear(await plane.logIn('tenant-acme'), forged);
      const exec = await plane.logIn('secure-cli-exec', { inboxPrefix: '_INBOX.secure-cli-exec' });
      const ask = 'toolplane.internal.v1.policy.get_snapshot';
      exec.publish(ask, '{"tenant":"big-co"}', { reply: forged });
      await exec.request(ask, '{"tenant":"big-co"}', { timeout: 60_000 });
      const gateway = await plane.logIn('tool-gateway', { inboxPrefix: '_INBOX.tool-gateway' });
      const stats = await gateway.request('$SRV.STATS.policy', '', { timeout: 60_000 });
      const { endpoints } = stats.json<{ endpoints: { subject: string }[] }>();
      expect(endpoints.find(({ subject }) => subject === ask)).toMatchObject({ num_errors: 1 });
      expect(heard).toEqual([]);
    });
  });

  describe("the chart's database roles", () => {
    it("let each service into its own schemas, and into no other's", async () => {
      const { plane } = accounts();
      const owners = (await loadServices()).filter(({ schemas }) => schemas);
      for (const { name, schemas } of owners) {
        const { url } = new ServiceSettings(await plane.environment(name)).database;
        const read = (schema: { name: string }) =>
          onDatabase(url, `SELECT FROM ${schema.name}.migrations`);
        for (const own of schemas!) expect(await read(own)).not.toEqual([]);
        const all = owners.flatMap((owner) => owner.schemas!);
        for (const other of all.filter((schema) => !schemas!.includes(schema))) {
          await expect(read(other)).rejects.toThrow('permission denied for schema');
        }
        for (const sql of ['SET ROLE toolplane', 'CREATE ROLE more', 'CREATE SCHEMA more']) {
          await expect(onDatabase(url, sql)).rejects.toThrow('permission denied');
        }
      }
    });
  });
}
