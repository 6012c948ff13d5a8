import { afterAll, beforeAll, expect, it } from '@jest/globals';
import { mcpManagerService } from '#services/mcp-manager';
import { supervisorService } from '#services/subagent-supervisor';
import { boardService } from '#services/team-board';
import { eventually, type Plane, startPlane, TestClock } from '#testing';
import { startProtectedServer } from './protected-server.ts';
import { httpServer, said } from './support.ts';
import { Visitor } from './visitor.ts';

const HOUR_MS = 3_600_000;
const ADMIN = '/v1/admin/tenants/acme';
const clock = new TestClock();

let plane: Plane;
let remote: Awaited<ReturnType<typeof startProtectedServer>>;
let replicas: Awaited<ReturnType<Plane['start']>>[];

beforeAll(async () => {
  remote = await startProtectedServer();
  const notes = httpServer(remote.url, {
    oauth: { grant: 'authorization_code' },
    agent_grants: { '*': { tool_allow: ['whoami', 'erase'] } },
  });
  const agents = Object.fromEntries(['coder', 'a', 'b', 'c', 'd'].map((name) => [name, {}]));
  const tenant = { agents, network: { allow_private: ['127.0.0.1'] }, mcp_servers: { notes } };
  plane = await startPlane({
    config: { tenants: { acme: tenant, other: tenant } },
    services: [mcpManagerService, supervisorService, boardService],
    clock,
  });
  replicas = [await plane.start(mcpManagerService)];
});

afterAll(async () => {
  await plane?.stop();
  remote?.stop();
});

const as = (user_id: string, tenant = 'acme', agent = 'coder') =>
  plane.as(tenant, agent, { user_id });
const whoami = (...who: Parameters<typeof as>) => as(...who).call('mcp_notes__whoami');
const linkFor = async (user: string): Promise<string> => (await whoami(user)).error.url;
const signIn = async (user: string) => new Visitor().signIn(await linkFor(user), `${user}@notes`);
const refreshCount = () => remote.seen.grants.filter((grant) => grant === 'refresh_token').length;
const isLive = async (token: string) => !!(await remote.provider.RefreshToken.find(token));

async function advance(ms: number) {
  clock.advance(ms);
  await plane.settle();
}

it('offers a link, and then the tools, to each user for themselves', async () => {
  await eventually(async () => expect(await as('ada').names()).toContain('mcp_notes__sign_in'));
  const refusal = await as('ada').call('mcp_notes__sign_in');
  expect(refusal.error).toMatchObject({ code: 'auth_required', url: await linkFor('ada') });
  expect(refusal.for_llm).toContain(refusal.error.url);

  expect((await signIn('ada')).text).toContain('You are signed in to notes');
  await eventually(async () =>
    expect((await as('ada').names()).filter((name) => name.startsWith('mcp_notes'))).toEqual([
      'mcp_notes__erase',
      'mcp_notes__whoami',
    ]),
  );
  expect(said(await whoami('ada'))).toBe('ada@notes with [REDACTED]');
  for (const stranger of [whoami('bo'), whoami('ada', 'other')]) {
    expect((await stranger).error.code).toBe('auth_required');
  }
  expect((await whoami('')).error.message).toContain('no user_id');
  await signIn('bo');
  expect(said(await whoami('bo'))).toBe('bo@notes with [REDACTED]');
  expect(remote.seen.registrations).toBe(1);
});

it('shows whose link it is, as text, and uses it up only when they go on', async () => {
  const link = await linkFor('<b>cy</b>\u202e');
  const visitor = new Visitor();
  expect((await visitor.open(link)).text).toContain('&#60;b&#62;cy&#60;/b&#62;\\u{202e}');
  for (const headers of [{ 'sec-fetch-site': 'same-site' }, { origin: remote.issuer }]) {
    expect((await visitor.open(link, {}, { headers })).status).toBe(403);
  }
  expect((await visitor.open(link, {})).url).toContain(remote.issuer);
  for (const form of [undefined, {}]) expect((await visitor.open(link, form)).status).toBe(404);
});

it('binds nothing that another browser finishes, or that the user declines', async () => {
  const { url } = await new Visitor().open(await linkFor('dee'), {}, { follow: false });
  const other = new Visitor();
  const page = await other.open((await other.open(url)).url, { login: 'victim' });
  expect(page.text).toContain('begun in another browser');
  expect((await new Visitor().signIn(await linkFor('dee'), '')).text).toContain('access_denied');
  expect((await whoami('dee')).error.code).toBe('auth_required');
});

it('lets a link expire', async () => {
  const link = await linkFor('eve');
  await advance(10 * 60_000);
  expect((await new Visitor().open(link, {})).text).toContain('has expired');
});

it('refreshes once for twenty calls on two replicas', async () => {
  await advance(HOUR_MS);
  const before = refreshCount();
  const calls = Array.from({ length: 20 }, (_, at) => whoami('ada', 'acme', 'abcd'[at % 4]));
  expect((await Promise.all(calls)).map(said)).toEqual(Array(20).fill('ada@notes with [REDACTED]'));
  const ofAda = await Promise.all(
    remote.seen.tokens
      .slice(-2 * (refreshCount() - before))
      .map((token) => remote.provider.AccessToken.find(token)),
  );
  expect(ofAda.filter((token) => token?.accountId === 'ada@notes')).toHaveLength(1);
  await replicas[0]!.stop();
});

it('refreshes a token that the server turns away before its time', async () => {
  remote.state.refusedTokens = new Set(remote.seen.tokens);
  expect(said(await whoami('ada'))).toBe('ada@notes with [REDACTED]');
});

it("keeps a sign-in through its issuer's outage", async () => {
  await advance(HOUR_MS);
  remote.state.isDown = true;
  expect((await whoami('ada')).error).toMatchObject({
    code: 'unavailable',
    message: expect.stringContaining('could not be renewed'),
  });
  remote.state.isDown = false;
  expect((await whoami('ada')).is_error).toBe(false);
});

it('asks for more access when a tool needs it', async () => {
  const { error } = await as('ada').call('mcp_notes__erase');
  expect(error.message).toContain('to grant more access');
  await new Visitor().signIn(error.url, 'ada@notes');
  expect(said(await as('ada').call('mcp_notes__erase'))).toContain('ada@notes');
});

it('keeps no token in the clear', async () => {
  const tables = await plane.database.query<{ name: string }>(
    "SELECT schemaname || '.' || tablename AS name FROM pg_tables WHERE schemaname IN ('mcp', 'gateway')",
  );
  for (const { name } of tables) {
    const rows = JSON.stringify(await plane.database.query(`SELECT t::text FROM ${name} t`));
    expect(remote.seen.tokens.filter((token) => rows.includes(token))).toEqual([]);
  }
});

it('lists and revokes for an administrator', async () => {
  const first = (await plane.http('GET', `${ADMIN}/mcp/sign-ins?page_size=1`)).body;
  const rest = (
    await plane.http('GET', `${ADMIN}/mcp/sign-ins?page_token=${first.next_page_token}`)
  ).body;
  expect([...first.items, ...rest.items].map(({ user_id }) => user_id as string).sort()).toEqual([
    'ada',
    'bo',
  ]);
  expect((await plane.http('GET', '/v1/admin/tenants/other/mcp/sign-ins')).body.items).toEqual([]);
  expect((await plane.http('GET', `${ADMIN}/mcp/servers`)).body.items[0].state).toBe('per_user');

  await signIn('fay');
  const refreshToken = remote.seen.tokens.at(-1)!;
  expect(await isLive(refreshToken)).toBe(true);
  const route = `${ADMIN}/mcp/servers/notes/sign-ins/fay`;
  expect((await plane.http('DELETE', route)).body).toEqual({ revoked_at_issuer: true });
  expect(await isLive(refreshToken)).toBe(false);
  expect((await whoami('fay')).error.code).toBe('auth_required');
  expect((await plane.http('DELETE', route)).status).toBe(404);
});

it('asks again when the user has withdrawn the grant at the issuer', async () => {
  await signIn('gus');
  const [accessToken, refreshToken] = remote.seen.tokens.slice(-2);
  await (await remote.provider.AccessToken.find(accessToken)).destroy();
  await (await remote.provider.RefreshToken.find(refreshToken)).destroy();
  expect((await whoami('gus')).error.code).toBe('auth_required');
  expect((await plane.http('GET', `${ADMIN}/mcp/sign-ins?user_id=gus`)).body.items).toEqual([]);
});

it('erases tokens and links with their user', async () => {
  await signIn('hal');
  const refreshToken = remote.seen.tokens.at(-1)!;
  const visitor = new Visitor();
  const underWay = await visitor.open((await as('hal').call('mcp_notes__erase')).error.url, {});
  const { body } = await plane.http('POST', `${ADMIN}/erasures`, { body: { user_id: 'hal' } });
  expect(body.removed).toContainEqual({ what: 'mcp_sign_ins', count: 1 });
  expect(await isLive(refreshToken)).toBe(false);
  expect((await visitor.open(underWay.url, { login: 'hal@notes' })).status).toBe(404);
  expect((await whoami('hal')).error.code).toBe('auth_required');
});

it('serves a client metadata document that names itself', async () => {
  const url = `${plane.gateway.httpUrl}/v1/mcp/oauth/client.json`;
  expect(await (await fetch(url)).json()).toMatchObject({
    client_id: url,
    redirect_uris: [`${plane.gateway.httpUrl}/v1/mcp/oauth/callback`],
  });
});

it('sends no token to a new address of the server', async () => {
  await plane.apply({
    tenants: { acme: { mcp_servers: { notes: { url: `${remote.url}/moved` } } } },
  });
  expect((await whoami('ada')).error.code).toBe('auth_required');
  await eventually(async () =>
    expect((await plane.http('GET', `${ADMIN}/mcp/sign-ins`)).body.items).toEqual([]),
  );
});

it('revokes the tokens of a tenant that is removed', async () => {
  await new Visitor().signIn((await whoami('ivy', 'other')).error.url, 'ivy@notes');
  const refreshToken = remote.seen.tokens.at(-1)!;
  expect(await isLive(refreshToken)).toBe(true);
  await plane.http('DELETE', '/v1/admin/tenants/other');
  await eventually(async () => expect(await isLive(refreshToken)).toBe(false));
});
