import { afterAll, beforeAll, describe, expect, it } from '@jest/globals';
import { ConfigCache } from '#config-cache';
import { Cipher } from '#event-store';
import { mcpManagerService } from '#services/mcp-manager';
import { supervisorService } from '#services/subagent-supervisor';
import { boardService } from '#services/team-board';
import { eventually, type Plane, startPlane } from '#testing';
import { adminOf } from '../admin/admin.ts';
import { FIXTURE, stdioServer, untilListed } from '../mcp/support.ts';
import { loopsOf } from '../runs/stage.ts';
import { sealed, verify } from './audit.ts';
import { placesOf } from './traces.ts';

const hold = { name: 'hold', tools: ['write_file'], when: 'args.path == "held"', verdict: 'ask' };
const tenant = {
  tools: { rules: [hold] },
  agents: { coder: { type: 'predefined', skill_evolve: true }, helper: {} },
  teams: { crew: { lead: 'coder', members: ['helper'] } },
  secure_cli: [{ binary_name: 'gh', preset: 'gh' }],
  mcp_servers: { local: { transport: 'sse', url: 'http://127.0.0.1:1/', enabled: false } },
};
const withServer = { ...tenant, mcp_servers: { local: stdioServer([FIXTURE, 'stdio']) } };
const EVERYWHERE = [
  'board.events',
  'gateway.call_events',
  'gateway.rate_windows',
  'knowledge.chunks',
  'knowledge.context_files',
  'knowledge.documents',
  'knowledge.scopes',
  'knowledge.skill_files',
  'knowledge.skills',
  'policy.events',
  'policy.mcp_access_requests',
  'policy.secrets',
  'supervisor.events',
  'supervisor.session_messages',
  'supervisor.sessions',
  'volume',
];

let plane: Plane;
let admin: ReturnType<typeof adminOf>;
beforeAll(async () => {
  plane = await startPlane({
    config: { tenants: { acme: tenant, doomed: withServer } },
    services: [supervisorService, mcpManagerService],
  });
  admin = adminOf(plane);
});
afterAll(() => plane?.stop());

const ciphersOf = async (name) => [
  await plane.gateway.get(ConfigCache).cipherOf(name),
  new Cipher([plane.env.TOOLPLANE_ENCRYPTION_KEYS]),
];

/** Leaves the marker, which is also the user's id, wherever a person's text can go. */
async function plant(name: string, marker: string) {
  const loops = loopsOf(plane, name);
  const user = loops.as('coder', {
    user_id: marker,
    session_key: `chat:${marker}`,
    chat_id: marker,
  });
  const skill = `---\nname: ${marker}\ndescription: About ${marker}\n---\n${marker}`;
  const job = { name: marker, message: marker, schedule: { kind: 'every', everyMs: 3_600_000 } };
  const replies = [
    ...(await Promise.all(
      [`${marker}.txt`, 'USER.md', 'memory/day.md', 'held'].map((path) =>
        user.call('write_file', { path, content: marker }),
      ),
    )),
    await user.call('read_file', { path: 'USER.md' }),
    await user.call('skill_manage', { action: 'create', content: skill }),
    await user.call('spawn', { task: marker, label: marker }),
    await user.call('message', { message: marker }),
    await user.call('cron', { action: 'add', job }),
    await user.call('team_tasks', { action: 'create', subject: marker, assignee: 'helper' }),
    await user.call(
      'wait',
      { timeMs: 60_000, reason: marker },
      { wait_ms: 0, call_id: `wait-${marker.length}` },
    ),
    await user.ask('sessions.append', { messages: [{ role: 'user', content: marker }] }),
    await loops.as('coder', { user_id: marker, session_key: '' }).call('datetime'),
    await admin.put(`tenants/${name}/secure-cli/gh/credentials/${marker}`, {
      env: { GH_TOKEN: `token-of-${marker.toUpperCase()}` },
    }),
    await admin.post(`tenants/${name}/mcp/requests`, {
      server: 'local',
      user_id: marker,
      reason: marker,
    }),
  ];
  expect(replies.filter(({ error }) => error)).toEqual([]);
  expect((await user.call('no_such_tool', { marker })).error.code).toBe('unknown_tool');
  const run = await loops.claim({ agent_ids: ['helper'] });
  expect(run.message).toContain(marker);
  return { user, run, loops };
}

const idle = () =>
  eventually(async () =>
    expect(await plane.database.query("SELECT FROM board.errands WHERE kind <> 'lapse'")).toEqual(
      [],
    ),
  );

describe('erasing a user', () => {
  it('says so when a service is missing, and records the attempt as incomplete', async () => {
    const { status, error } = await admin.post('tenants/acme/erasures', { user_id: 'early' });
    expect([status, error.message]).toEqual([
      503,
      expect.stringMatching(/incomplete[^]*team-board/),
    ]);
    expect((await admin.get('tenants/acme/erasures')).items).toMatchObject([{ complete: false }]);
  });

  it("leaves no trace of them, all of everyone else's, and a chain that verifies", async () => {
    await plane.start(boardService);
    const ciphers = await ciphersOf('acme');
    const { user, run, loops } = await plant('acme', 'zebrafinch');
    await plant('acme', 'quokka');
    expect(await placesOf(plane, 'zebrafinch', ciphers)).toEqual(
      expect.arrayContaining(EVERYWHERE),
    );
    const others = await placesOf(plane, 'quokka', ciphers);

    const erased = await plane.cli(['erase', '--tenant', 'acme', '--user', 'zebrafinch']);
    expect(erased).toMatchObject({ status: 0, stdout: expect.stringMatching(/open calls +2/) });
    await loops.finish(run, { result: 'zebrafinch, too late' });
    await idle();
    expect(await placesOf(plane, 'zebrafinch', ciphers)).toEqual([]);
    expect(await placesOf(plane, 'quokka', ciphers)).toEqual(others);
    expect((await admin.get('tenants/acme/approvals')).items).toHaveLength(1);
    const { counts, findings } = await sealed(plane, 'acme');
    expect(findings).toEqual([]);
    expect(counts.erased).toBeGreaterThan(20);

    for (const route of ['calls', 'runs', 'tasks', 'schedules', 'mcp/requests']) {
      expect([route, (await admin.get(`tenants/acme/${route}`)).status]).toEqual([route, 200]);
    }
    expect((await admin.get('history?tenant=acme')).status).toBe(200);
    expect((await user.ask('calls.get', { call_id: 'wait-10' })).for_llm).toMatch(/erased/);
    expect((await user.call('write_file', { path: 'new', content: 'again' })).is_error).toBe(false);
  });

  it('does not excuse a later payload that goes missing', async () => {
    await sealed(plane, 'acme');
    await plane.database.query(
      'UPDATE gateway.call_events SET payload = NULL WHERE stream_id = (SELECT max(stream_id) FROM gateway.call_events)',
    );
    expect((await verify(plane, 'acme')).counts.findings).toBe(2);
  });

  it('needs a user', async () => {
    expect((await admin.post('tenants/acme/erasures', { user_id: '' })).status).toBe(400);
  });
});

it('removing a tenant leaves only its history, and the next of its name starts with nothing', async () => {
  const ciphers = await ciphersOf('doomed');
  await untilListed(plane.as('doomed', 'coder'), 'mcp_local__pid');
  await plant('doomed', 'axolotl');
  await sealed(plane, 'doomed');
  const others = await placesOf(plane, 'quokka', await ciphersOf('acme'));

  // A service that is down does its part when it is back, and the name waits for it.
  await plane.services['subagent-supervisor']!.stop();
  const { revision } = await admin.remove('tenants/doomed');
  await eventually(async () => {
    const { error } = await admin.put('tenants/doomed', {});
    expect(error.message).toContain('still has data in subagent-supervisor.');
  });
  await plane.start(supervisorService);
  await eventually(async () =>
    expect(await plane.database.query('SELECT FROM policy.removal_parts')).toEqual([]),
  );
  expect(await placesOf(plane, 'axolotl', ciphers)).toEqual([]);
  expect(await placesOf(plane, 'doomed', [])).toEqual(['policy.events', 'policy.removals']);
  expect(await placesOf(plane, 'quokka', await ciphersOf('acme'))).toEqual(others);

  await plane.apply({ tenants: { doomed: withServer } });
  const heir = plane.as('doomed', 'coder', { user_id: 'axolotl' });
  await untilListed(heir, 'mcp_local__pid');
  expect(
    (await heir.call('read_file', { path: 'axolotl.txt' }, { call_id: 'wait-7' })).error.code,
  ).toBe('tool_failed');
  expect((await sealed(plane, 'doomed')).counts).toMatchObject({ verified: 2, findings: 0 });
  const owner = adminOf(plane, plane.keys.doomed!.admin_key);
  expect((await owner.get('history')).items.filter((entry) => entry.revision <= revision)).toEqual(
    [],
  );
  expect((await owner.post('rollback', { revision: revision - 1 })).status).toBe(404);
});
