import { describe, expect, it } from '@jest/globals';
import { eventually } from '#testing';
import { failure, times, useStage } from './stage.ts';

const stage = useStage();
const accepted = (results) => results.filter(({ is_error }) => !is_error);
const listed = async (parent) =>
  (await parent.call('spawn', { action: 'list' })).structured.subagents;

describe('spawn', () => {
  it('keeps to its limits exactly, under races and for each tenant', async () => {
    const { main, as } = await stage.tenant();
    const first = await times(12, () => main.call('spawn', { task: 'work' }));
    expect(accepted(first)).toHaveLength(5);
    expect(first.find(({ is_error }) => is_error)).toMatchObject(
      failure('tool_failed', 'max_children_per_agent'),
    );
    const others = await times(12, (index) =>
      as(index % 2 ? 'helper' : 'third').call('spawn', { task: 'work' }),
    );
    expect(accepted(others)).toHaveLength(3);
    expect(await (await stage.tenant()).main.call('spawn', { task: 'work' })).toMatchObject({
      is_error: false,
      async: true,
    });
    await main.call('spawn', { action: 'cancel', id: 'last' });
    expect(accepted(await times(4, () => main.call('spawn', { task: 'work' })))).toHaveLength(1);
  });

  it("gives a child its parent's workspace, and never more tools", async () => {
    const { as, claim, finish, within } = await stage.tenant({ subagents: { max_spawn_depth: 2 } });
    await as('main').call('write_file', { path: 'notes.txt', content: 'shared', deliver: false });
    await as('main', { allow: ['spawn', 'read_file', 'session_status'] }).call('spawn', {
      task: 'child',
    });
    const child = await claim();
    expect(await within(child, { allow: [] }).names()).toEqual(['read_file', 'spawn']);
    expect((await within(child).call('read_file', { path: 'notes.txt' })).for_llm).toContain(
      'shared',
    );
    await within(child, { allow: ['*'] }).call('spawn', { task: 'leaf' });
    const leaf = await claim();
    expect(await within(leaf).names()).toEqual(['read_file']);
    await finish(leaf);
    await finish(child);
    const childAgain = await claim();
    expect(childAgain.context.session_key).toBe(child.context.session_key);
    expect(await within(childAgain).names()).toEqual(['read_file', 'spawn']);
  });

  it('blocks for a result, which then does not come a second time', async () => {
    const { main, claim, peek, finish } = await stage.tenant();
    const [claimed, call] = [claim(), main.call('spawn', { action: 'run', task: 'add' })];
    await finish(await claimed, { result: 'four' });
    expect((await call).structured).toMatchObject({ status: 'completed', result: 'four' });
    expect(await peek()).toBeUndefined();
  });

  it('says so when no loop is connected, and leaves nothing behind', async () => {
    const { main, peek } = await stage.tenant();
    await peek({ agent_ids: ['helper'] });
    expect(await main.call('spawn', { mode: 'sync', task: 'add' })).toMatchObject(
      failure('unavailable', 'No agent loop'),
    );
    expect(await listed(main)).toMatchObject([{ status: 'cancelled' }]);
    await main.call('spawn', { task: 'later' });
    expect(await main.call('spawn', { action: 'wait' })).toMatchObject(
      failure('unavailable', 'No agent loop'),
    );
    expect((await peek()).message).toBe('later');
  });

  it('ends a blocking child, and its calls, with the call', async () => {
    const { main, ask, claim, renew, within } = await stage.tenant();
    const claimed = claim();
    await main.call('spawn', { mode: 'sync', task: 'add' }, { call_id: 'blocked', wait_ms: 0 });
    const child = await claimed;
    const long = within(child).call('wait', { timeMs: 200_000 });
    await ask('calls.cancel', { call_id: 'blocked' });
    expect(await long).toMatchObject(failure('cancelled'));
    expect((await renew(child)).cancelled).toBe(true);
  });

  it('waits for all its children, and takes their results in place of runs', async () => {
    const { tenant, main, claim, peek, finish } = await stage.tenant();
    for (const task of ['one', 'two']) await main.call('spawn', { task });
    const [one, two] = [await claim(), await claim()];
    const waiting = main.call('spawn', { action: 'wait' });
    const holds = () =>
      stage.plane.database.query('SELECT FROM supervisor.waits WHERE tenant = $1', [tenant]);
    await eventually(async () => expect(await holds()).toHaveLength(1));
    await finish(one, { result: 'first' });
    expect(await peek()).toBeUndefined();
    await finish(two, { error: 'broke' });
    expect((await waiting).structured.subagents).toMatchObject([
      { status: 'completed', result: 'first' },
      { status: 'failed', error: 'broke' },
    ]);
    expect(await peek()).toBeUndefined();
  });

  it('still reports a child that a wait gave up on', async () => {
    const { main, claim, finish } = await stage.tenant();
    await main.call('spawn', { task: 'slow' });
    const child = await claim();
    expect((await main.call('spawn', { action: 'wait', timeout: 1 })).structured.status).toBe(
      'timeout',
    );
    await finish(child, { result: 'at last' });
    expect((await claim()).message).toContain('at last');
  });

  it("steers and cancels its own children, and no other session's", async () => {
    const { main, as, claim, peek, renew } = await stage.tenant({
      subagents: { max_children_per_agent: 1 },
    });
    const { id } = (await main.call('spawn', { task: 'go north', label: 'scout' })).structured;
    const before = await claim();
    for (const other of [{ session_key: 'other' }, { user_id: 'u2' }]) {
      expect(await as('main', other).call('spawn', { action: 'cancel', id })).toMatchObject(
        failure('tool_failed'),
      );
    }
    await main.call('spawn', { action: 'steer', id, message: 'go south' });
    expect((await renew(before)).cancelled).toBe(true);
    expect((await claim()).message).toMatch(/^go south.*go north$/s);
    expect((await main.call('spawn', { action: 'cancel', id: 'all' })).structured.count).toBe(1);
    expect(await listed(main)).toMatchObject(
      Array(2).fill({ label: 'scout', status: 'cancelled' }),
    );
    expect(await peek()).toBeUndefined();
    expect(await main.call('spawn', { action: 'steer', id })).toMatchObject(
      failure('invalid_arguments', 'message'),
    );
  });

  it('archives a child an hour after its end', async () => {
    const { main, claim, finish } = await stage.tenant();
    for (const task of ['old', 'new']) await main.call('spawn', { task });
    await finish(await claim());
    stage.clock.advance(30 * 60_000);
    await finish(await claim());
    stage.clock.advance(30 * 60_000);
    await eventually(async () => expect(await listed(main)).toMatchObject([{ label: 'new' }]));
  });
});

describe('delegate', () => {
  const links = [
    { source: 'main', target: 'helper', max_concurrent: 2 },
    { source: 'helper', target: 'third' },
    { source: 'third', target: 'main' },
  ];
  const delegate = (from, agent_key, rest = {}) =>
    from.call('delegate', { agent_key, task: 'research', ...rest });

  it("runs under the target's policy, and brings its files to the parent", async () => {
    const agents = { main: { tools: { deny: ['write_file'] } }, helper: {}, third: {} };
    const { main, claim, finish, within } = await stage.tenant({ agents, links });
    expect((await delegate(main, 'helper')).structured.status).toBe('delegated');
    const run = await claim({ agent_ids: ['helper'] });
    await within(run).call('write_file', { path: 'report.md', content: 'findings' });
    await finish(run, { result: 'see the report', files: ['../../outside.txt'] });
    const { message, media } = await claim({ agent_ids: ['main'] });
    expect(media).toMatchObject([{ path: expect.stringMatching(/^results\/\w+\/report\.md$/) }]);
    expect(message).toMatch(/see the report.*left behind.*report\.md/s);
    expect((await main.call('read_file', { path: media[0].path })).for_llm).toContain('findings');
  });

  it('keeps to direction and max_concurrent', async () => {
    const { main, as } = await stage.tenant({ links });
    expect(await delegate(as('helper'), 'main')).toMatchObject(failure('denied', 'No active link'));
    expect(accepted(await times(10, () => delegate(main, 'helper')))).toHaveLength(2);
  });

  it('refuses a cycle, also by way of a subagent', async () => {
    const { main, claim, within } = await stage.tenant({ links });
    await delegate(main, 'helper');
    await delegate(within(await claim()), 'third');
    await within(await claim()).call('spawn', { task: 'pass it on' });
    expect(await delegate(within(await claim()), 'main')).toMatchObject(
      failure('denied', 'main > helper > third > main'),
    );
  });

  it('ends at its timeout, sync or async', async () => {
    const { main, claim, renew } = await stage.tenant({ links });
    const [claimed, call] = [
      claim({ lease_ms: 600_000 }),
      delegate(main, 'helper', { mode: 'sync', timeout: 100 }),
    ];
    const run = await claimed;
    await delegate(main, 'helper', { timeout: 100 });
    stage.clock.advance(100_000);
    expect(await call).toMatchObject(failure('timeout'));
    expect((await renew(run)).cancelled).toBe(true);
    expect(await claim()).toMatchObject({
      kind: 'result',
      message: expect.stringContaining('timed out'),
    });
  });
});
