import { describe, expect, it } from '@jest/globals';
import { Loop, Supervisor } from '#contracts';
import { copyOf, failure, times, useStage } from './stage.ts';

const stage = useStage();
const SECRET = ['plum', 'orchard', 'harvest'].join('-');

describe('deliveries', () => {
  it('come in order, scrubbed, and again after a lost lease', async () => {
    const { main, ask, deliveries } = await stage.tenant({ scrub_values: [SECRET] });
    for (const message of [`it is ${SECRET}`, 'second'])
      await main.call('message', { action: 'send', message });
    const { delivery: lost } = await ask('deliveries.claim');
    expect(lost).toMatchObject({
      channel: 'telegram',
      chat_id: '100',
      text: 'it is [REDACTED]',
      media: [],
    });
    expect(await deliveries()).toMatchObject([{ text: 'second' }]);
    stage.clock.advance(lost.lease_ms);
    const { delivery } = await ask('deliveries.claim', { wait_ms: 30_000 });
    expect(delivery).toMatchObject({ delivery_id: lost.delivery_id, attempt: 2 });
    expect(await ask('deliveries.ack', lost)).toEqual(failure('conflict'));
    expect(await ask('deliveries.ack', delivery)).toEqual({ state: 'delivered' });
  });

  it('carry a file once in a turn, whichever tools name it and however they spell it', async () => {
    const { as, deliveries } = await stage.tenant();
    const turn = as('main', { turn_id: 'first' });
    await turn.call('write_file', { path: 'a.txt', content: 'a', deliver: true });
    await turn.call('write_file', { path: 'b.txt', content: 'b', deliver: false });
    await turn.call('message', { message: 'Here. MEDIA:./a.txt' });
    await times(6, () =>
      turn.call('send_file', {
        attachments: [{ path: 'a.txt' }, { path: './b.txt', caption: 'B' }],
      }),
    );
    expect(await deliveries()).toMatchObject([
      { text: '', media: [{ path: copyOf('a.txt'), size: 1 }], agent_id: 'main', user_id: 'u1' },
      { text: 'Here.', media: [] },
      { text: 'B', media: [{ path: copyOf('b.txt'), mime_type: 'text/plain' }] },
    ]);
    await as('main', { turn_id: 'second' }).call('send_file', { path: 'a.txt' });
    expect(await deliveries()).toHaveLength(1);
  });

  it('hold each file as it was when sent, where no tool can change it', async () => {
    const { as, main, deliveries, download } = await stage.tenant();
    const path = 'out/Q3 invoice.txt';
    const chat = (chat_id: string) => as('main', { chat_id, turn_id: 'same' });
    const written = await chat('1').call('write_file', { path, content: 'one', deliver: true });
    expect(written.media).toMatchObject([{ path }]);
    await main.call('write_file', { path, content: 'two' });
    await chat('2').call('send_file', { path });
    await main.call('write_file', { path, content: 'three' });
    await chat('2').call('message', { message: `Corrected: MEDIA:${path}` });
    await main.call('write_file', { path, content: 'unsent' });

    const files = (await deliveries()).map(({ media }) => media[0]);
    const [first] = files;
    for (const path of [first.path, first.path.replace('out', 'new')]) {
      expect(await main.call('write_file', { path, content: 'forged' })).toMatchObject(
        failure('tool_failed', 'as it was sent'),
      );
    }
    expect(await Promise.all(files.map((file) => download(file)))).toEqual(['one', 'two', 'three']);
    expect((await main.call('read_file', { path: first.path })).for_llm).toBe('one');
    expect(await download(first, { user_id: 'u2' })).toBe(404);
    expect(await download(first, { agent_id: 'helper' })).toBe(404);
    expect((await main.call('list_files')).for_llm).not.toContain('sent');
  });

  it('give each of many chats its own contents of one name, written at once', async () => {
    const { as, deliveries, download } = await stage.tenant();
    await times(8, (chat) =>
      as('main', { chat_id: `${chat}` }).call('write_file', {
        path: 'a.txt',
        content: `for ${chat}`,
        deliver: true,
      }),
    );
    const sent = await deliveries();
    expect(sent).toHaveLength(8);
    for (const { chat_id, media } of sent) expect(await download(media[0])).toBe(`for ${chat_id}`);
  });

  it('give no way around a rule on the path', async () => {
    const rules = [
      {
        name: 'private',
        tools: ['read_file'],
        when: 'args.path.startsWith("private/")',
        verdict: 'deny',
      },
    ];
    const { main, deliveries } = await stage.tenant({ tools: { rules } });
    await main.call('write_file', { path: 'private/a.txt', content: 'a', deliver: true });
    const [{ media }] = await deliveries();
    expect(await main.call('read_file', { path: media[0].path })).toMatchObject(failure('denied'));
  });

  it('are not made of what is no file of the workspace, nor for another chat unasked', async () => {
    const { main, deliveries } = await stage.tenant();
    for (const path of ['missing.txt', '.', '../other.txt']) {
      expect(await main.call('send_file', { path })).toMatchObject(failure('tool_failed'));
      expect(await main.call('message', { message: `MEDIA:${path}` })).toMatchObject(
        failure('tool_failed'),
      );
    }
    expect(await main.call('message', { message: 'hi', target: -200 })).toMatchObject(
      failure('tool_failed', 'forward'),
    );
    await main.call('message', {
      message: 'hi',
      target: -200,
      forward: true,
      forward_reason: 'was asked to',
    });
    expect(await deliveries()).toMatchObject([{ chat_id: '-200' }]);
  });

  it('go to the built-in adapter only when the tenant has set its token', async () => {
    const { bus } = stage.plane;
    const plain = await stage.tenant();
    const served = await stage.tenant({ secrets: { 'channels.telegram.token': SECRET } });
    for (const { main } of [plain, served]) await main.call('message', { message: 'hello' });
    await served.as('main', { channel: 'slack' }).call('message', { message: 'hello' });
    expect(await served.deliveries()).toMatchObject([{ channel: 'slack' }]);
    const { tenant, delivery } = await bus.request(Supervisor.claimForAdapter, {
      channel: 'telegram',
    });
    expect(tenant).toBe(served.tenant);
    expect(await bus.request(Loop.ackDelivery, { scope: { tenant }, request: delivery })).toEqual({
      state: 'delivered',
    });
    expect(
      (await bus.request(Supervisor.claimForAdapter, { channel: 'telegram' })).delivery,
    ).toBeUndefined();
    expect(await plain.deliveries()).toHaveLength(1);
  });
});

describe('sessions', () => {
  const say = (who, content, rest = {}) =>
    who.ask('sessions.append', { messages: [{ role: 'user', content }], ...rest });
  const keysOf = async (who, args = {}) =>
    (await who.call('sessions_list', args)).structured.sessions.map(({ key }) => key);

  it('keep a transcript and totals, and take a repeated append once', async () => {
    const { main } = await stage.tenant();
    const messages = [
      { role: 'user', content: [{ type: 'text', text: 'a\0question' }] },
      { role: 'tool', content: 'output' },
      { role: 'assistant', content: 'an answer' },
    ];
    const append = { messages, usage: { input_tokens: 7 }, model: 'small', append_id: 'turn-1' };
    await times(3, () => main.ask('sessions.append', append));
    const history = async (args) =>
      (await main.call('sessions_history', { session_key: 'main:main', ...args })).structured
        .messages;
    expect(await history({})).toEqual([{ role: 'user', content: 'a\0question' }, messages[2]]);
    expect(await history({ include_tools: true, limit: 2 })).toEqual(messages.slice(1));
    expect((await main.call('session_status')).structured).toMatchObject({
      model: 'small',
      message_count: 3,
      input_tokens: 7,
    });
    expect(await main.ask('sessions.append', { messages: [{ role: 'narrator' }] })).toEqual(
      failure('bad_request', 'role'),
    );
    stage.clock.advance(10 * 60_000);
    expect([await keysOf(main, { active_minutes: 5 }), await keysOf(main)]).toEqual([
      [],
      ['main:main'],
    ]);
  });

  it("hand an episode's summary to the memory of their user alone", async () => {
    const { main, as } = await stage.tenant();
    const append = { summary: 'We chose a lighthouse for the logo.', append_id: 'turn-1' };
    const { episodic_id: id } = await main.ask('sessions.append', append);
    await main.ask('sessions.append', append);
    const search = async (who) =>
      (await who.call('memory_search', { query: 'lighthouse' })).structured;
    expect((await search(main)).results).toMatchObject([{ tier: 'episodic', episodic_id: id }]);
    expect((await main.call('memory_expand', { id })).for_llm).toContain(append.summary);
    expect((await search(as('main', { user_id: 'u2' }))).results).toEqual([]);
  });

  it('are confined to one agent, and one user or group', async () => {
    const { as } = await stage.tenant();
    await say(as('main', { session_key: 'private' }), 'a secret', { label: 'diary' });
    await say(as('main', { session_key: 'club', group_id: 'g1' }), 'for all');
    const member = as('main', { user_id: 'u2', group_id: 'g1' });
    expect([await keysOf(as('main')), await keysOf(member)]).toEqual([['private'], ['club']]);
    for (const stranger of [
      as('helper'),
      as('main', { user_id: 'u2' }),
      as('main', { group_id: 'g1' }),
    ]) {
      for (const [tool, args] of [
        ['sessions_history', { session_key: 'private' }],
        ['session_status', { session_key: 'private' }],
        ['sessions_send', { session_key: 'private', message: 'hi' }],
        ['sessions_send', { label: 'diary', message: 'hi' }],
      ] as const) {
        expect(await stranger.call(tool, args)).toMatchObject(
          failure('tool_failed', 'no such session'),
        );
      }
    }
  });

  it("take a message as a run with no more than the sender's rights", async () => {
    const { as, claim, within } = await stage.tenant();
    const other = as('main', { session_key: 'other', chat_id: '7' });
    await say(other, 'hello', { label: 'errands' });
    await as('main', { allow: ['sessions_send', 'datetime'] }).call('sessions_send', {
      label: 'errands',
      message: 'buy milk',
    });
    const run = await claim();
    expect(run).toMatchObject({
      kind: 'session_message',
      message: 'buy milk',
      context: other.context,
    });
    expect(await within(run).names()).toEqual(['datetime', 'sessions_send']);
    expect(await other.call('sessions_send', { label: 'errands', message: 'hi' })).toMatchObject(
      failure('tool_failed', 'current'),
    );
  });
});
