import { beforeEach, expect, it } from '@jest/globals';
import { Bench, keyOf } from '../testing/bench.ts';

const bench = new Bench();
const TOKEN = 'POST /feishu/open-apis/auth/v3/tenant_access_token/internal';
const MEMBERS = 'GET /feishu/open-apis/im/v1/chats/here/members';
const list = () => bench.call('list_group_members', {});
const token = (name: string) => ({ json: { code: 0, tenant_access_token: name, expire: 7_200 } });
const page = (ids: string[], page_token?: string) => {
  const items = ids.map((member_id) => ({ member_id, name: member_id.toUpperCase() }));
  return { json: { code: 0, data: { items, has_more: page_token !== undefined, page_token } } };
};
const bearers = () => bench.fake.seen.flatMap(({ headers }) => headers.authorization ?? []);

beforeEach(() => {
  bench.giveKeys('feishu');
  bench.giveSecret('channels.feishu.app_id', 'app');
  bench.fake.on(TOKEN, token('first'), token('second'));
});

it('reads every page, even an empty one', async () => {
  bench.fake.on(MEMBERS, page(['a'], 'p/2'), page([], 'p3'), page(['b']));
  expect((await list()).structured).toMatchObject({
    complete: true,
    members: [{ member_id: 'a', name: 'A' }, { member_id: 'b' }],
  });
  expect(bench.fake.seen[0]!.json).toEqual({ app_id: 'app', app_secret: keyOf('feishu') });
  expect(bench.fake.lines[2]).toBe(
    `${MEMBERS}?member_id_type=open_id&page_size=100&page_token=p%2F2`,
  );
});

it('stops at a page token that repeats, and says that the list is not whole', async () => {
  bench.fake.on(MEMBERS, page(['a'], 'same'));
  expect((await list()).structured).toMatchObject({ count: 1, complete: false });
});

it('keeps a token until shortly before it expires', async () => {
  bench.fake.on(MEMBERS, page([]));
  for (const stepMs of [0, 7_000_000, 30_000]) {
    bench.now += stepMs;
    await list();
  }
  expect(bearers()).toEqual(['Bearer first', 'Bearer first', 'Bearer second']);
});

it('renews a refused token once', async () => {
  bench.fake.on(MEMBERS, { status: 400, json: { code: 99991663, msg: 'Invalid: second' } });
  expect((await list()).error?.message).toContain('code 99991663 Invalid: [REDACTED]');
  expect(bearers()).toEqual(['Bearer first', 'Bearer second']);
});

it('takes a non-zero code under 200 for a failure', async () => {
  bench.fake.on(MEMBERS, { json: { code: 232011, msg: 'Not in the chat', data: {} } });
  expect((await list()).error?.message).toContain('Add the bot to the chat');
});
