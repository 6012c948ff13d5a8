import { beforeEach, describe, expect, it } from '@jest/globals';
import { unwrap } from '#contracts';
import { accountOf } from '../chain/provider-account.ts';
import { ProviderHttp } from '../chain/provider-http.ts';
import { Bench } from '../testing/bench.ts';
import { formOf } from '../testing/fake-provider.ts';
import { PNG } from '../testing/samples.ts';
import { TelegramSender } from './telegram-sender.ts';

const bench = new Bench();
const token = ['123', 'made-up'].join(':');
const route = (method: string) => `POST /telegram/bot${token}/${method}`;
const sent = { json: { ok: true, result: { message_id: 1 } } };
const failed = (status: number, description: string, parameters?: object) => ({
  status,
  json: { ok: false, error_code: status, description, parameters },
});

beforeEach(() => bench.giveSecret('channels.telegram.token', token));

describe('create_forum_topic', () => {
  const create = () =>
    bench.call('create_forum_topic', { chat_id: -100, name: 'Ops', icon_color: 7322096 });

  it('waits out a flood limit and creates the topic', async () => {
    const created = { json: { ok: true, result: { message_thread_id: 42, name: 'Ops' } } };
    bench.fake.on(route('createForumTopic'), failed(429, 'Slow', { retry_after: 0 }), created);
    expect((await create()).structured).toMatchObject({
      message_thread_id: 42,
      chat_id: '-100:topic:42',
    });
    expect(bench.fake.seen[1]!.json).toEqual({ chat_id: '-100', name: 'Ops', icon_color: 7322096 });
  });

  it('keeps the token out of an error, and does not repeat what may have happened', async () => {
    bench.fake.on(route('createForumTopic'), failed(502, `No upstream for /bot${token}/`));
    expect((await create()).forLlm).toContain('HTTP 502 No upstream for /bot[REDACTED]/');
    expect(bench.fake.seen).toHaveLength(1);
  });
});

describe('a delivery', () => {
  function send(text: string, paths: string[] = [], chat_id = '5', sender = new TelegramSender()) {
    const http = new ProviderHttp(
      unwrap(accountOf(bench, 'telegram')),
      new AbortController().signal,
    );
    const media = paths.map((path) => ({ path, mime_type: '', size: 0 }));
    return sender.send(http, bench.workspace, { delivery_id: 'd', chat_id, text, media });
  }
  const texts = () => bench.fake.seen.map(({ json }) => json?.text);

  it('is split at 4,096 units, and resumes after a long retry_after', async () => {
    const sender = new TelegramSender();
    const text = `a${'😀'.repeat(2_100)}`;
    bench.fake.on(route('sendMessage'), sent, failed(429, 'Slow', { retry_after: 90 }), sent);
    expect(await send(text, [], '5', sender)).toMatchObject({
      retry_after_ms: 90_000,
      permanent: false,
    });
    expect(await send(text, [], '5', sender)).toEqual({});
    expect(texts()).toEqual([text.slice(0, 4_095), text.slice(4_095), text.slice(4_095)]);
  });

  it('carries a short text as a caption, and a long one ahead of the file', async () => {
    await bench.workspace.write('out/a "b".png', PNG);
    bench.fake.on(route('sendDocument'), sent).on(route('sendMessage'), sent);
    await send('c'.repeat(1_024), ['out/a "b".png'], '-100:topic:42');
    const { document, ...fields } = Object.fromEntries(await formOf(bench.fake.seen[0]!)) as any;
    expect(fields).toEqual({
      chat_id: '-100',
      message_thread_id: '42',
      caption: 'c'.repeat(1_024),
    });
    expect([document.name, Buffer.from(await document.arrayBuffer())]).toEqual(['a _b_.png', PNG]);
    await send('c'.repeat(1_025), ['out/a "b".png']);
    expect(bench.fake.lines.slice(1)).toEqual([route('sendMessage'), route('sendDocument')]);
  });

  it('follows a group that has become a supergroup', async () => {
    bench.fake.on(route('sendMessage'), failed(400, 'Moved', { migrate_to_chat_id: -1009 }), sent);
    expect(await send('hello')).toEqual({});
    expect(bench.fake.seen[1]!.json).toEqual({ chat_id: '-1009', text: 'hello' });
  });

  it('is given up only when another try cannot help', async () => {
    bench.fake.on(route('sendMessage'), failed(403, 'Blocked'), failed(502, 'Down'));
    const outcomes = [await send('a'), await send('a'), await send('', ['missing.pdf'])];
    expect(outcomes.map(({ permanent }) => permanent)).toEqual([true, false, true]);
  });
});
