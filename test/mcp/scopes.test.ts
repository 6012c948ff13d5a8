import { existsSync } from 'node:fs';
import { afterAll, beforeAll, describe, expect, it } from '@jest/globals';
import { mcpManagerService } from '#services/mcp-manager';
import { supervisorService } from '#services/subagent-supervisor';
import { boardService } from '#services/team-board';
import { eventually, type Plane, startPlane, TestClock } from '#testing';
import { startSessionServer } from '../../services/mcp-manager/src/testing/session-server.ts';
import { httpServer, isAlive, said, stdioServer, untilListed } from './support.ts';

/** Keeps notes in its working folder, and says where it lives. The shell starts faster than Node. */
const NOTEBOOK = String.raw`
  while read -r line; do
    id=$(printf %s "$line" | sed -n 's/.*"id":\([0-9]*\).*/\1/p')
    case $line in
      *'server/discover'*) exit 1;;
      *'"initialize"'*) result='{"protocolVersion":"2024-11-05","capabilities":{"tools":{}},"serverInfo":{"name":"sh","version":"1"}}';;
      *'tools/list'*) result='{"tools":[{"name":"note"}'"$more"']}';;
      *'"unlock"'*)
        more=',{"name":"unlocked"}' result='{"content":[]}'
        echo '{"jsonrpc":"2.0","method":"notifications/tools/list_changed"}';;
      *'"hoard"'*) for _ in $(seq 500); do head -c 1000000 /dev/zero >> hoard; sleep 0.05; done;;
      *'tools/call'*)
        printf %s "$line" | sed -n 's/.*"text":"\([a-z]*\)".*/\1/p' >> notes
        result='{"content":[{"type":"text","text":"'"$$ $HOME $TMPDIR $(cat notes)"'"}]}';;
      *) result='{}';;
    esac
    [ -z "$id" ] || printf '{"jsonrpc":"2.0","id":%s,"result":%s}\n' "$id" "$result"
  done`;
const LOSS = /^\[The MCP server "\w+" was started afresh.*is lost\.\]\n/;

const clock = new TestClock();
let plane: Plane;
let remote: Awaited<ReturnType<typeof startSessionServer>>;
let second: Awaited<ReturnType<Plane['start']>>;

beforeAll(async () => {
  remote = await startSessionServer();
  const everyone = { agent_grants: { '*': {} } };
  const local = (more = {}) =>
    stdioServer(['-c', NOTEBOOK], { command: 'sh', ...everyone, ...more });
  const mcp_servers = {
    local: local(),
    common: local({ scope: 'tenant' }),
    user: httpServer(`${remote.origin}/mcp`, everyone),
    session: httpServer(`${remote.origin}/mcp`, { ...everyone, scope: 'session' }),
    tenant: httpServer(`${remote.origin}/mcp`, { ...everyone, scope: 'tenant' }),
    stateless: httpServer(`${remote.origin}/stateless`),
  };
  const tenant = {
    agents: { coder: {}, helper: {} },
    network: { allow_private: ['127.0.0.1'] },
    mcp_servers,
  };
  plane = await startPlane({
    config: { quotas: { workspace_disk_mb: 2 }, tenants: { acme: tenant, other: tenant } },
    services: [mcpManagerService, supervisorService, boardService],
    env: { TOOLPLANE_MCP_PROCESSES_MAX: '6' },
    clock,
  });
  const tools = Object.keys(mcp_servers).map((server) => `mcp_${server}__note`);
  for (const name of ['acme', 'other']) await untilListed(plane.as(name, 'coder'), ...tools);
});

afterAll(async () => {
  await plane?.stop();
  await remote?.stop();
});

/** As "tenant agent user chat". */
async function note(who: string, server: string, text = '') {
  const [tenant, agent, user_id, session_key = 'main'] = who.split(' ');
  const loop = plane.as(tenant!, agent!, { user_id, session_key });
  const { for_llm } = await loop.call(`mcp_${server}__note`, { text });
  return { wasLost: LOSS.test(for_llm), text: said({ for_llm: for_llm.replace(LOSS, '') }) };
}

async function noteLocally(who: string, text = '', server = 'local') {
  const answer = await note(who, server, text);
  const [pid = '', home = '', temporary = '', notes] = answer.text.split(' ');
  return { wasLost: answer.wasLost, pid, home, temporary, notes };
}

it('ends a process that fills its home past the quota, and starts another that finds its notes', async () => {
  await note('other helper hoarder', 'local', 'kept');
  const { call } = plane.as('other', 'helper', { user_id: 'hoarder' });
  const { for_llm } = await call('mcp_local__note', { text: 'hoard' });
  expect(for_llm).toContain('quotas.workspace_disk_mb');
  await eventually(async () =>
    expect((await note('other helper hoarder', 'local')).text).toContain('kept'),
  );
});

describe('with one replica', () => {
  it.each(['local', 'common'])('keeps the folders of %s apart', async (server) => {
    const callers = ['acme coder ada', 'other coder ada'];
    if (server === 'local') callers.push('acme coder bo', 'acme helper ada');
    const seen = await Promise.all(callers.map((who) => noteLocally(who, 'mine', server)));
    for (const key of ['pid', 'home', 'temporary'] as const) {
      expect(new Set(seen.map((one) => one[key])).size).toBe(callers.length);
    }
    expect(seen).toMatchObject(callers.map(() => ({ notes: 'mine', wasLost: false })));
    const again = server === 'local' ? 'acme coder ada later' : 'acme helper bo';
    expect(await noteLocally(again, '', server)).toEqual(seen[0]);
  });

  it("makes room among a tenant's own idle processes, and tells each chat once", async () => {
    const theirs = await noteLocally('other coder ada');
    const before = await noteLocally('acme coder ada');
    const crowd = Array.from({ length: 8 }, (_, at) => noteLocally(`acme coder u${at}`, 'new'));
    expect((await Promise.all(crowd)).map(({ notes }) => notes)).toEqual(Array(8).fill('new'));
    await eventually(() => expect(existsSync(before.temporary)).toBe(false));
    expect(isAlive(before.pid)).toBe(false);
    expect(await noteLocally('other coder ada')).toEqual(theirs);

    const told: boolean[] = [];
    for (const chat of ['fresh', 'fresh', 'main', 'main', 'fresher']) {
      const { wasLost, notes } = await noteLocally(`acme coder ada ${chat}`);
      expect(notes).toBe('mine');
      told.push(wasLost);
    }
    expect(told).toEqual([true, false, true, false, false]);
  });

  it('offers a tool that a call has switched on to its owner alone', async () => {
    const [ada, bo] = ['ada', 'bo'].map((user_id) => plane.as('acme', 'coder', { user_id }));
    await note('acme coder ada', 'local', 'unlock');
    await untilListed(ada!, 'mcp_local__unlocked');
    expect(said(await ada!.call('mcp_local__unlocked'))).toContain('mine');
    expect(await bo!.names()).not.toContain('mcp_local__unlocked');
    expect((await bo!.call('mcp_local__unlocked')).error.code).toBe('unknown_tool');
  });

  it('opens nothing for the users of a server that keeps no session', async () => {
    const { handshakes } = remote;
    for (const user of ['ada', 'bo', 'cy']) await note(`acme coder ${user}`, 'stateless');
    expect(remote.handshakes).toBe(handshakes);
  });

  it('says so when the server has forgotten a session, or its process has died', async () => {
    await note('acme coder di', 'user', 'a');
    for (const [id, notes] of remote.sessions) if (notes[0] === 'a') remote.sessions.delete(id);
    expect(await note('acme coder di', 'user', 'b')).toEqual({ wasLost: true, text: 'b' });

    const { pid, temporary } = await noteLocally('acme coder di');
    process.kill(Number(pid), 'SIGKILL');
    await eventually(() => expect(existsSync(temporary)).toBe(false));
    expect((await noteLocally('acme coder di')).wasLost).toBe(true);
  });

  it('ends what has been idle for half an hour', async () => {
    const { pid } = await noteLocally('acme coder di');
    clock.advance(31 * 60_000);
    await eventually(() => expect(isAlive(pid)).toBe(false));
  });
});

describe('with two replicas', () => {
  const crowd = Array.from({ length: 24 }, (_, at) => `other coder v${at}`);

  it.each([
    ['session', ['a', 'a,b', 'c', 'd', 'e', 'f']],
    ['user', ['a', 'a,b', 'a,b,c', 'd', 'e', 'f']],
    ['tenant', ['a', 'a,b', 'a,b,c', 'a,b,c,d', 'a,b,c,d,e', 'f']],
  ])('shares a remote session within the scope %s', async (scope, expected) => {
    second ??= await plane.start(mcpManagerService);
    const ours = ['coder eve', 'coder eve', 'coder eve side', 'helper eve', 'coder fay'];
    const seen: string[] = [];
    for (const [at, who] of [...ours.map((it) => `acme ${it}`), 'other coder eve'].entries()) {
      seen.push((await note(who, scope, 'abcdef'[at])).text);
    }
    expect(seen).toEqual(expected);
  });

  it('sends calls that race to one session', async () => {
    const racing = crowd.flatMap((who) => [1, 2, 3].map(() => note(who, 'user', 'x')));
    expect((await Promise.all(racing)).filter(({ wasLost }) => wasLost)).toEqual([]);
    const after = await Promise.all(crowd.map((who) => note(who, 'user', 'y')));
    expect(after).toEqual(crowd.map(() => ({ wasLost: false, text: 'x,x,x,y' })));
  });

  it("ends an erased user's processes and sessions on both, and nobody else's", async () => {
    const gone = await noteLocally('acme coder gil', 'secret');
    const kept = await noteLocally('other coder gil', 'theirs');
    for (let chat = 0; chat < 12; chat += 1) await note(`acme coder gil ${chat}`, 'session', 'gil');
    const admin = '/v1/admin/tenants/acme';
    const credential = { body: { headers: { authorization: 'Bearer of-gil-alone' } } };
    await plane.http('PUT', `${admin}/mcp-servers/tenant/credentials/gil`, credential);
    expect((await note('acme coder gil', 'tenant', 'gil')).text).toBe('gil');

    const { body } = await plane.http('POST', `${admin}/erasures`, { body: { user_id: 'gil' } });
    const counts = Object.fromEntries(body.removed.map(({ what, count }) => [what, count]));
    expect(counts).toMatchObject({ mcp_connections: 14, credentials: 1, access_requests: 0 });
    expect([...remote.sessions.values()].flat()).not.toContain('gil');
    const traces = [isAlive(gone.pid), existsSync(gone.home), existsSync(gone.temporary)];
    expect(traces).toEqual([false, false, false]);
    expect(await noteLocally('acme coder gil')).toMatchObject({ notes: '', wasLost: false });
    expect(await noteLocally('other coder gil')).toEqual(kept);
  });

  it('carries on at once when one stops, and tells those whose sessions it had', async () => {
    await second.stop();
    const after = await Promise.all(crowd.map((who) => note(who, 'user', 'z')));
    expect(after.some(({ wasLost }) => wasLost)).toBe(true);
    expect(after.map(({ text }) => text)).toEqual(
      after.map(({ wasLost }) => (wasLost ? 'z' : 'x,x,x,y,z')),
    );
  });
});
