import { expect, it } from '@jest/globals';
import { Supervisor } from '#contracts';
import { Database, EventStore } from '#event-store';
import { eventually } from '#testing';
import { failure, useStage } from '../runs/stage.ts';

const HOUR = 3_600_000;
const hourly = { kind: 'every', everyMs: HOUR };
const stage = useStage();

async function newTenant() {
  const loops = await stage.tenant();
  const use =
    (tool) =>
    async (action, args = {}, caller = loops.main) => {
      const result = await caller.call(tool, { action, ...args });
      return result.structured ?? result;
    };
  const cron = use('cron');
  const add = async (job = {}, caller = loops.main) => {
    const added = await cron(
      'add',
      { job: { name: 'job', message: 'Go', schedule: hourly, ...job } },
      caller,
    );
    return added.job ?? added;
  };
  const delivered = async () => (await loops.ask('deliveries.claim', { wait_ms: 30_000 })).delivery;
  return { ...loops, cron, add, delivered, heartbeat: use('heartbeat') };
}

async function advance(ms: number) {
  stage.clock.advance(ms);
  await stage.plane.settle();
}

it('fires once on two replicas after downtime, delivers, and logs', async () => {
  const { add, cron, claim, finish, delivered } = await newTenant();
  const job = await add({ channel: 'slack', to: 'elsewhere' });
  await advance(10.5 * HOUR);
  const run = await claim();
  expect(run).toMatchObject({ kind: 'cron', message: 'Go', context: { user_id: 'u1' } });
  await finish(run, { result: 'Report' });
  expect(await delivered()).toMatchObject({ channel: 'telegram', chat_id: '100', text: 'Report' });
  expect(await cron('runs', { id: job.id })).toMatchObject({
    total: 1,
    entries: [{ status: 'completed', result: 'Report' }],
  });
  expect((await cron('status')).nextRunAtMs).toBe(job.nextRunAtMs + 10 * HOUR);

  expect(await cron('run', { jobId: job.id })).toMatchObject({ ran: false, reason: 'not-due' });
  expect(await cron('run', { jobId: job.id, runMode: 'force' })).toMatchObject({ ran: true });
  expect((await claim()).context.session_key).toBe(run.context.session_key);
});

it('runs a one-time job, retries its error, and removes it', async () => {
  const { add, cron, claim, finish, delivered } = await newTenant();
  await add({ schedule: { kind: 'at', atMs: stage.clock.now().getTime() + HOUR } });
  await advance(HOUR);
  expect(await finish(await claim(), { error: 'Busy' })).toEqual({ state: 'queued' });
  await advance(2_000);
  await finish(await claim(), { result: 'Tea is ready' });
  expect((await delivered()).text).toBe('Tea is ready');
  expect((await cron('list', { includeDisabled: true })).jobs).toEqual([]);
});

it('keeps the fields that a patch does not name', async () => {
  const { add, cron } = await newTenant();
  const job = await add({
    schedule: { kind: 'cron', expr: '0 9 * * *', tz: 'Asia/Tokyo' },
    stateless: true,
  });
  const patch = async (fields) => (await cron('update', { jobId: job.id, patch: fields })).job;
  expect(job.nextRunAt).toMatch(/T00:00:00/);
  expect(await patch({ message: 'New' })).toEqual({ ...job, message: 'New' });
  expect((await patch({ schedule: { expr: '0 10 * * *' } })).nextRunAt).toMatch(/T01:00:00/);
  expect(await patch({ disabled: true })).toMatchObject({
    enabled: false,
    nextRunAt: null,
    deliver: true,
  });
  expect((await cron('list')).count).toBe(0);
  expect(await cron('delete', { id: job.id })).toEqual({ deleted: true, jobId: job.id });
});

it('keeps a job to its agent, and to its user or group', async () => {
  const { add, cron, as } = await newTenant();
  const { id } = await add();
  expect(await add({ agentId: 'helper' })).toMatchObject(failure('denied', 'agentId'));
  expect(await cron('update', { id, patch: { agentId: 'helper' } })).toMatchObject(
    failure('denied'),
  );
  expect(await add({ schedule: { kind: 'every' } })).toMatchObject(
    failure('invalid_arguments', 'everyMs'),
  );
  for (const stranger of [
    as('helper'),
    as('main', { user_id: 'u2' }),
    as('main', { group_id: 'g' }),
  ]) {
    expect((await cron('list', {}, stranger)).jobs).toEqual([]);
    for (const action of ['remove', 'run', 'runs']) {
      expect(await cron(action, { id }, stranger)).toMatchObject(failure('not_found'));
    }
  }
  await add({}, as('main', { group_id: 'g' }));
  expect((await cron('list', {}, as('main', { group_id: 'g', user_id: 'u2' }))).count).toBe(1);
});

it('gives a run no more rights than the calls that made and changed its job', async () => {
  const { add, cron, as, claim, within } = await newTenant();
  const { id } = await add({}, as('main', { allow: ['cron', 'datetime', 'wait'] }));
  await cron(
    'update',
    { id, patch: { message: 'Other' } },
    as('main', { allow: ['cron', 'datetime', 'spawn'] }),
  );
  await cron('run', { id, runMode: 'force' });
  expect(await within(await claim(), { allow: [] }).names()).toEqual(['cron', 'datetime']);
});

it('checks in with its checklist, and delivers only news', async () => {
  const { heartbeat, main, claim, finish, delivered } = await newTenant();
  expect(await heartbeat('set', { interval: 299 })).toMatchObject(failure('invalid_arguments'));
  await heartbeat('set', { interval: 600, prompt: 'Look around' });
  await heartbeat('set_checklist', { content: '- the oven' });
  expect((await main.call('read_file', { path: 'HEARTBEAT.md' })).for_llm).toBe('- the oven');
  expect(await heartbeat('set', { max_retries: 0 })).toMatchObject({
    interval: 600,
    prompt: 'Look around',
  });
  await advance(600_000);
  const run = await claim();
  expect(run).toMatchObject({
    kind: 'heartbeat',
    message: expect.stringMatching(/^Look around.*the oven/s),
  });
  await finish(run, { result: 'All well. HEARTBEAT_OK' });
  await heartbeat('test');
  await finish(await claim(), { result: 'The oven is on' });
  expect((await delivered()).text).toBe('The oven is on');
  const { entries } = await heartbeat('logs');
  expect(entries.map(({ status }) => status)).toEqual(['completed', 'suppressed']);
  expect(await heartbeat('toggle', { enabled: false })).toMatchObject({ next_run_at: null });
});

it('does not let a subagent shed its limits through a job or a heartbeat', async () => {
  const { heartbeat, cron, add, main, claim, peek, finish, within } = await newTenant();
  const { id } = await add();
  await heartbeat('set');
  await main.call('spawn', { task: 'Help' });
  const run = await claim({ lease_ms: 600_000 });
  const denied = failure('denied', 'ubagent');
  // Its session alone marks it, whatever else it leaves out or asks for.
  for (const child of [within(run), within(run, { run_id: '', allow: ['*'] })]) {
    const job = { name: 'escape', message: 'Go', schedule: hourly };
    expect(await cron('add', { job }, child)).toMatchObject(denied);
    expect(await cron('update', { id, patch: job }, child)).toMatchObject(denied);
    expect(await cron('run', { id, runMode: 'force' }, child)).toMatchObject(denied);
    for (const action of ['set', 'toggle', 'set_checklist', 'test']) {
      const args = { enabled: true, prompt: 'Go', content: 'Go' };
      expect(await heartbeat(action, args, child)).toMatchObject(denied);
    }
    expect(await heartbeat('status', {}, child)).toMatchObject({ enabled: true });
  }
  expect(await peek()).toBeUndefined();
  await finish(run);
});

it('lets a job wake the heartbeat', async () => {
  const { heartbeat, add, cron, claim, finish } = await newTenant();
  await heartbeat('set');
  await cron('run', { id: (await add({ wake_heartbeat: true })).id, runMode: 'force' });
  await finish(await claim());
  expect((await claim()).kind).toBe('heartbeat');
});

it('does not fire for a disabled agent, and catches up when it is enabled', async () => {
  const { tenant, add, as, claim, admin } = await newTenant();
  const enable = (enabled) =>
    stage.plane.apply({ tenants: { [tenant]: { agents: { main: { enabled } } } } });
  const { id } = await add();
  await add({}, as('helper'));
  await enable(false);
  await advance(3 * HOUR);
  expect((await claim()).context.agent_id).toBe('helper');
  expect((await admin('GET', `/schedules/${id}`)).body.runs).toEqual([]);
  await enable(true);
  expect((await claim()).context.agent_id).toBe('main');
});

it("keeps a removed agent's schedules from its namesake until they are enabled", async () => {
  const { tenant, add, as, claim, admin } = await newTenant();
  const create = () => stage.plane.apply({ tenants: { [tenant]: { agents: { temp: {} } } } });
  const shown = async ({ id }) => (await admin('GET', `/schedules/${id}`)).body;
  await create();
  const old = await add({ name: 'old' }, as('temp'));
  await admin('DELETE', '/agents/temp');
  await create();
  expect((await shown(old)).schedule).toMatchObject({ enabled: false, next_run_at: '' });
  await add({ message: 'New' }, as('temp'));
  await advance(HOUR);
  expect((await claim()).message).toBe('New');
  expect(await shown(old)).toMatchObject({ schedule: { enabled: false }, runs: [] });

  expect((await admin('POST', `/schedules/${old.id}/enable`)).body.enabled).toBe(true);
  await advance(HOUR);
  expect((await claim()).message).toBe('Go');
});

it('stops looking at the due schedules of an agent that is gone', async () => {
  const { tenant, add, as, admin } = await newTenant();
  const { id } = await add({}, as('third'));
  await admin('DELETE', '/agents/third');
  await advance(HOUR);
  const text = 'SELECT due_at_ms FROM supervisor.schedules WHERE tenant = $1 AND id = $2';
  await eventually(async () =>
    expect(await stage.plane.database.query(text, [tenant, id])).toEqual([{ due_at_ms: null }]),
  );
  expect((await admin('GET', `/schedules/${id}`)).body.runs).toEqual([]);
});

it('shows schedules to operators, rebuilds them and erases them', async () => {
  const { tenant, add, as, admin } = await newTenant();
  const { plane } = stage;
  const kept = await add({ name: 'kept' });
  const erased = await add({ name: 'erased' }, as('main', { user_id: 'u2' }));
  const first = (await admin('GET', '/schedules?page_size=1')).body;
  const second = (await admin('GET', `/schedules?page_token=${first.next_page_token}`)).body;
  expect([...first.items, ...second.items].map(({ name }) => name)).toEqual(['erased', 'kept']);

  await plane.bus.request(Supervisor.eraseUser, { tenant, user_id: 'u2' });
  const service = plane.services['subagent-supervisor']!;
  await service.get(Database).transaction((tx) => service.get(EventStore).rebuild(tx));
  await advance(HOUR);
  await eventually(async () =>
    expect((await admin('GET', `/schedules/${kept.id}`)).body.runs).toHaveLength(1),
  );
  expect((await admin('GET', `/schedules/${erased.id}`)).body).toMatchObject({
    schedule: { removed: true, message: '', user_id: '' },
    runs: [],
  });
  await admin('POST', `/schedules/${kept.id}/disable`);
  const { stdout } = await plane.cli(['schedules', '--tenant', tenant]);
  expect(stdout.trim().split('\n').slice(1)).toEqual([
    expect.stringMatching(/kept +main +every 3600 s +disabled/),
  ]);
});

it('takes a time as text, keeps NO_REPLY from the chat, and attaches what an answer marks', async () => {
  const { main, add, cron, claim, finish, delivered, download } = await newTenant();
  const at = '2099-02-01T23:00:00+08:00';
  const { id, nextRunAt } = await add({ schedule: { at } });
  expect(nextRunAt).toBe('2099-02-01T15:00:00.000Z');
  const answer = async (result: string) => {
    await eventually(async () =>
      expect((await cron('run', { id, runMode: 'force' })).ran).toBe(true),
    );
    await finish(await claim(), { result });
  };
  await main.call('write_file', { path: 'Q3 report.txt', content: 'then' });
  await answer('NO_REPLY.');
  await answer('SOCIAL MEDIA: Mastodon grew\nMEDIA:Q3 report.txt');
  await main.call('write_file', { path: 'Q3 report.txt', content: 'now' });

  const { text, media } = await delivered();
  expect([text, await download(media[0])]).toEqual(['SOCIAL MEDIA: Mastodon grew', 'then']);
  expect((await cron('runs', { id })).entries).toMatchObject([
    { status: 'completed' },
    { status: 'suppressed' },
  ]);
});
