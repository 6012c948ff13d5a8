import { afterAll, beforeAll, expect, it } from '@jest/globals';
import { Board } from '#contracts';
import { Database, EventStore } from '#event-store';
import { supervisorService } from '#services/subagent-supervisor';
import { boardService } from '#services/team-board';
import { eventually, type Plane, startPlane, TestClock } from '#testing';
import { CopyPruner } from '../../services/tool-gateway/src/hosted/files/copy-pruner.ts';
import { TaskPruner } from '../../services/team-board/src/board/task-pruner.ts';
import { copyOf, failure, loopsOf, times } from '../runs/stage.ts';

const clock = new TestClock();
const agents = { lead: {}, ada: { description: 'Writes code' }, bo: {}, rival: {}, loner: {} };
let plane: Plane;
let tenants = 0;

beforeAll(async () => {
  plane = await startPlane({ services: [supervisorService, boardService, boardService], clock });
});
afterAll(() => plane?.stop());

async function newTeam(settings = {}) {
  const tenant = `tenant${(tenants += 1)}`;
  const teams = {
    crew: { lead: 'lead', members: ['ada', 'bo'], ...settings },
    other: { lead: 'rival' },
  };
  await plane.apply({ tenants: { [tenant]: { agents, teams } } });
  const loops = loopsOf(plane, tenant);
  const attempt = (agent, action, args = {}, context = {}) =>
    loops.as(agent, context).call('team_tasks', { action, ...args });
  const act = async (agent, action, args = {}, context = {}) => {
    const result = await attempt(agent, action, args, context);
    expect(result.error).toBeUndefined();
    return result.structured;
  };
  return {
    ...loops,
    attempt,
    act,
    create: async (subject, args = {}, context = {}) => ({
      task_id: (await act('lead', 'create', { subject, ...args }, context)).task_id,
    }),
    reaches: (task, status) =>
      eventually(async () => expect((await act('lead', 'get', task)).status).toBe(status)),
    runOf: (agent) => loops.claim({ agent_ids: [agent] }),
    news: async () => {
      const run = await loops.claim({ agent_ids: ['lead'] });
      await loops.finish(run);
      return run.message;
    },
  };
}

async function advance(ms: number) {
  clock.advance(ms);
  await plane.settle();
}

it('gives a task to exactly one of 50 simultaneous claims', async () => {
  const { create, attempt } = await newTeam();
  const task = await create('Race');
  const results = await times(50, (index) =>
    attempt(index % 2 ? 'ada' : 'bo', 'claim', task, { session_key: `worker-${index}` }),
  );
  expect(results.filter(({ is_error }) => !is_error)).toHaveLength(1);
  expect(results.filter(({ for_llm }) => /has this task already/.test(for_llm))).toHaveLength(49);
});

it('unblocks with the completion, and refuses cycles, also when they race', async () => {
  const { create, act, attempt } = await newTeam();
  const [a, b] = [await create('A'), await create('B')];
  const c = await create('C', { blocked_by: [a.task_id, b.task_id] });
  const d = await create('D', { blocked_by: [c.task_id] });
  const link = (task, other) => attempt('lead', 'update', { ...task, blocked_by: [other.task_id] });
  expect(await link(a, d)).toMatchObject(failure('tool_failed', 'cycle'));
  expect(await link(a, a)).toMatchObject(failure('tool_failed', 'cycle'));
  expect(await link(a, { task_id: 'nope' })).toMatchObject(failure('not_found', 'nope'));
  expect(await attempt('ada', 'claim', c)).toMatchObject(failure('tool_failed', 'blocked'));

  await act('ada', 'claim', a);
  await act('ada', 'complete', { ...a, result: 'done' });
  expect(await act('bo', 'get', c)).toMatchObject({ status: 'blocked', blocked_by: [b.task_id] });
  await act('lead', 'cancel', b);
  expect(await act('bo', 'get', c)).toMatchObject({ status: 'pending', blocked_by: [] });

  const [x, y] = [await create('X'), await create('Y')];
  const raced = await Promise.all([link(x, y), link(y, x)]);
  expect(raced.filter(({ is_error }) => is_error)).toHaveLength(1);
});

it('keeps each action to its role, and each board to its team', async () => {
  const { create, act, attempt, as } = await newTeam();
  const task = await create('Mine');
  await act('ada', 'claim', task);
  const args = { ...task, subject: 's', assignee: 'bo', result: 'r', text: 't' };
  for (const action of ['create', 'assign', 'update', 'approve', 'reject', 'cancel', 'retry']) {
    expect(await attempt('ada', action, args)).toMatchObject(failure('denied', 'lead'));
  }
  for (const action of ['complete', 'review', 'progress', 'ask_user']) {
    expect(await attempt('bo', action, args)).toMatchObject(failure('denied', 'ada owns'));
    expect(await attempt('lead', action, args)).toMatchObject(failure('denied', 'ada owns'));
  }
  expect(await attempt('lead', 'assign', { ...task, assignee: 'rival' })).toMatchObject(
    failure('invalid_arguments', 'ada, bo'),
  );
  expect(await attempt('ada', 'complete', task)).toMatchObject(
    failure('invalid_arguments', 'result'),
  );
  expect(await attempt('rival', 'get', task)).toMatchObject(failure('not_found'));
  expect(await (await newTeam()).attempt('lead', 'get', task)).toMatchObject(failure('not_found'));
  expect((await act('lead', 'list', {}, { user_id: 'u2' })).tasks).toEqual([]);
  expect(await as('loner').names()).not.toContain('team_tasks');
});

it('serves TEAM.md to the lead alone', async () => {
  const { as } = await newTeam();
  const teamFile = async (agent) =>
    (await as(agent).ask('context.get')).files.find(({ name }) => name === 'TEAM.md');
  expect((await teamFile('lead')).content).toContain('`ada` (member): Writes code');
  expect([await teamFile('ada'), await teamFile('loner')]).toEqual([undefined, undefined]);
});

it('dispatches, takes a rejection and an approval, and keeps the history', async () => {
  const team = await newTeam();
  const { create, act, runOf, finish, news, within, admin } = team;
  const task = await create(
    'Draft',
    { assignee: 'ada', require_approval: true },
    { allow: ['team_tasks'] },
  );
  const first = await runOf('ada');
  expect(first).toMatchObject({ kind: 'team', context: { user_id: 'u1', allow: [] } });
  await within(first).call('write_file', { path: 'team/draft.md', content: 'v1' });
  await act('ada', 'attach', { path: 'draft.md' }, first.context);
  expect(await team.attempt('ada', 'attach', { path: '../x' }, first.context)).toMatchObject(
    failure('tool_failed'),
  );
  await act('ada', 'progress', { percent: 60 }, first.context);
  expect((await act('ada', 'progress', { percent: 10 }, first.context)).percent).toBe(60);
  await finish(first, { result: 'first draft' });
  expect(await news()).toMatch(/^teammate:ada asks you to review.*first draft.*team\/draft.md/s);

  await act('lead', 'reject', { ...task, text: 'Make it rhyme' });
  const second = await runOf('ada');
  expect(second.message).toContain('Make it rhyme');
  await act('ada', 'complete', { result: 'second draft' }, second.context);
  expect(await finish(second)).toEqual({ state: 'completed' });
  expect(await news()).toContain('second draft');
  expect((await admin('POST', `/tasks/${task.task_id}/approve`)).body.status).toBe('completed');
  expect((await admin('POST', `/tasks/${task.task_id}/retry`)).status).toBe(409);

  const { history } = (await admin('GET', `/tasks/${task.task_id}`)).body;
  const moves = history.filter(({ event }) => /created|submitted|rejected|approved/.test(event));
  expect(moves.map(({ by, status }) => `${by} ${status}`)).toEqual([
    'lead pending',
    'ada in_review',
    'lead pending',
    'ada in_review',
    'operator completed',
  ]);
  const shown = await plane.cli(['tasks', 'show', task.task_id, '--tenant', team.tenant]);
  expect(shown.stdout).toMatch(/rejected +lead +pending +Make it rhyme/);
});

it("brings a dead worker's task back, and fences that worker off", async () => {
  const { create, runOf, renew, finish, news, reaches, attempt } = await newTeam();
  const task = await create('Fragile', { assignee: 'ada' });
  const lost = await runOf('ada');
  await renew(lost);
  await reaches(task, 'in_progress');
  await advance(31_000);
  const again = await runOf('ada');
  expect(again.message).toContain('cut off');
  expect(
    (await attempt('ada', 'complete', { ...task, result: 'late' }, lost.context)).is_error,
  ).toBe(true);
  await finish(again, { error: 'The model refused.' });
  expect(await news()).toMatch(/^teammate:ada could not finish.*The model refused/s);
});

it('stops the run of a cancelled task, and escalates a blocker', async () => {
  const { create, act, runOf, renew, news } = await newTeam();
  const task = await create('Stuck', { assignee: 'ada' });
  await act('ada', 'comment', { type: 'blocker', text: 'No access' }, (await runOf('ada')).context);
  expect(await news()).toContain('No access');
  await act('lead', 'retry', task);
  const run = await runOf('ada');
  await act('lead', 'cancel', task);
  await eventually(async () => expect((await renew(run)).cancelled).toBe(true));
});

it("passes a member's question to the lead, and the answer back", async () => {
  const { create, act, runOf, finish, news } = await newTeam({
    member_requests: { enabled: true },
  });
  const task = await create('Paint', { assignee: 'ada' });
  const run = await runOf('ada');
  await act('ada', 'ask_user', { text: 'Which colour?' }, run.context);
  const request = { subject: 'Buy a brush', task_type: 'request', assignee: 'bo' };
  await act('ada', 'create', request, run.context);
  await finish(run);
  expect(await news()).toContain('Which colour?');
  await finish(await runOf('bo'), { result: 'Bought' });
  expect(await news()).toContain('Bought');
  await advance(30 * 60_000);
  expect(await news()).toContain('Which colour?');
  await act('lead', 'clear_ask_user', { ...task, text: 'Ochre' });
  expect((await runOf('ada')).message).toContain('Ochre');
});

it('holds the work of a disabled agent until it is enabled', async () => {
  const { tenant, create, act, runOf } = await newTeam();
  const enable = (enabled) =>
    plane.apply({ tenants: { [tenant]: { agents: { ada: { enabled } } } } });
  await enable(false);
  const held = await create('Held', { assignee: 'ada' });
  await create('Free', { assignee: 'bo' });
  await runOf('bo');
  expect(await act('lead', 'get', held)).not.toHaveProperty('run_id');
  await enable(true);
  expect((await runOf('ada')).message).toContain('Held');
});

it('searches by stem, pages, rebuilds and erases', async () => {
  const { tenant, create, act, admin, runOf, renew } = await newTeam();
  const invoices = await create('Migrating invoices', {
    description: 'Café 数据库迁移 \0',
    priority: 5,
  });
  await create('Backups', { description: 'Before the invoice migration' });
  await act('ada', 'comment', { ...invoices, text: 'Mind the zebras' });
  await times(29, (index) => create(`Chore ${index}`));
  await create('Private zebra', { assignee: 'bo' }, { user_id: 'u2' });
  const found = async (query) =>
    (await act('bo', 'search', { query })).tasks.map(({ subject }) => subject);
  const check = async () => {
    expect(await found('the invoice migrated')).toEqual(['Migrating invoices', 'Backups']);
    for (const query of ['CAFE', '迁移', 'zebra'])
      expect(await found(query)).toEqual(['Migrating invoices']);
    expect(await found("'; & | !")).toEqual([]);
    const page = await act('bo', 'list', { status: 'active' });
    expect(page).toMatchObject({ count: 30, has_more: true, tasks: { 0: invoices } });
    expect(await act('bo', 'list', { page: 2 })).toMatchObject({ count: 1, has_more: false });
  };
  await check();
  const service = plane.services['team-board']!;
  await service.get(Database).transaction((tx) => service.get(EventStore).rebuild(tx));
  await check();
  const stored = await plane.database.query(
    'SELECT * FROM board.tasks, board.events WHERE stream_id LIKE $1 AND tasks.id = $2',
    [`%${invoices.task_id}`, invoices.task_id],
  );
  expect(stored.length).toBeGreaterThan(0);
  expect(JSON.stringify(stored)).not.toMatch(/invoice|zebra/i);

  const run = await runOf('bo');
  expect(await plane.bus.request(Board.eraseUser, { tenant, user_id: 'u2' })).toMatchObject({
    tasks: 1,
  });
  await eventually(async () => expect((await renew(run)).cancelled).toBe(true));
  expect((await admin('GET', '/tasks?query=zebra')).body.items).toMatchObject([invoices]);
  const listed = await plane.cli(['tasks', '--tenant', tenant, '--json']);
  expect(JSON.parse(listed.stdout)).toHaveLength(31);
});

it('fails the tasks of a member who was removed, and tells the lead why', async () => {
  const { tenant, create, act, reaches, news, peek, admin, runOf } = await newTeam();
  const first = await create('First', { assignee: 'ada' });
  const next = await create('Next', { assignee: 'ada', blocked_by: [first.task_id] });
  await eventually(async () => expect((await admin('GET', '/runs')).body.items).toHaveLength(1));
  const teams = {
    crew: { lead: 'lead', members: ['bo'] },
    other: { lead: 'rival', members: ['ada'] },
  };
  await plane.apply({ tenants: { [tenant]: { agents, teams } } });

  expect(await peek({ agent_ids: ['ada'] })).toBeUndefined();
  for (const task of [first, next]) {
    await reaches(task, 'failed');
    expect((await act('lead', 'get', task)).reason).toBe('ada is no longer in the team.');
    expect(await news()).toContain('ada is no longer in the team.');
  }
  await act('lead', 'assign', { ...first, assignee: 'bo' });
  expect((await runOf('bo')).message).toContain('First');
});

it('cancels the tasks of a team that was removed, and stops their runs', async () => {
  const { tenant, create, runOf, renew, news, admin } = await newTeam();
  await create('Under way', { assignee: 'ada' });
  await create('Unassigned');
  const run = await runOf('ada');
  expect((await admin('DELETE', '/teams/crew')).status).toBeLessThan(300);

  expect([await news(), await news()]).toEqual(
    Array(2).fill(expect.stringContaining('team was removed')),
  );
  await eventually(async () => expect((await renew(run)).cancelled).toBe(true));
  expect((await plane.bus.request(Board.listTasks, { tenant, status: 'active' })).items).toEqual(
    [],
  );
});

it('keeps an attachment as it was, for the team alone, until its task is pruned', async () => {
  const { tenant, as, create, act, download, finish, ask } = await newTeam();
  const [done, needed] = [await create('Done'), await create('Needed')];
  await create('Open', { blocked_by: [needed.task_id] });
  const attach = async (task, content, context = {}) => {
    await as('ada').call('write_file', { path: 'team/plan.md', content });
    await act('ada', 'attach', { ...task, path: 'plan.md' }, context);
    const { attachments } = await act('lead', 'get', task);
    expect(attachments).toEqual([copyOf('team/plan.md')]);
    return { path: attachments[0] };
  };
  await attach(done, 'draft');
  const files = [await attach(done, 'final'), await attach(needed, 'other', { user_id: 'u2' })];
  const contents = (agent_id = 'bo') =>
    Promise.all(files.map((file) => download(file, { agent_id, user_id: 'u3' })));
  expect(await contents()).toEqual(['final', 'other']);
  expect(await contents('rival')).toEqual([404, 404]);

  for (const task of [done, needed]) await act('lead', 'cancel', task);
  await finish((await ask('runs.begin', { context: as('loner').context })).run);
  const handled = () =>
    plane.database.query(
      `SELECT FROM board.handled_events WHERE split_part(event_id, '/', 2) = $1`,
      [tenant],
    );
  await eventually(async () => expect(await handled()).toHaveLength(2));
  await eventually(async () =>
    expect(await plane.database.query('SELECT FROM board.events_outbox')).toEqual([]),
  );
  const subjectsAfter = async (days: number) => {
    await advance(days * 86_400_000);
    while (await plane.services['team-board']!.get(TaskPruner).prune());
    await plane.services['tool-gateway']!.get(CopyPruner).prune();
    return (await plane.bus.request(Board.listTasks, { tenant })).items.map(
      ({ subject }) => subject,
    );
  };
  expect(await subjectsAfter(29)).toEqual(['Open', 'Needed', 'Done']);
  expect(await contents()).toEqual(['final', 'other']);
  expect(await subjectsAfter(2)).toEqual(['Open', 'Needed']);
  expect([await contents(), await handled()]).toEqual([[404, 'other'], []]);

  await plane.http('POST', `/v1/admin/tenants/${tenant}/erasures`, { body: { user_id: 'u2' } });
  expect(await contents()).toEqual([404, 404]);
});
