import { expect, it } from '@jest/globals';
import { Supervisor } from '#contracts';
import { eventually } from '#testing';
import { Pruner } from '../../services/subagent-supervisor/src/coordination/pruner.ts';
import { CopyPruner } from '../../services/tool-gateway/src/hosted/files/copy-pruner.ts';
import { failure, useStage } from './stage.ts';

const DAY_MS = 86_400_000;
const stage = useStage();

async function pruneAfter(days: number) {
  const { plane, clock } = stage;
  clock.advance(days * DAY_MS);
  await plane.settle();
  await eventually(async () =>
    expect(await plane.database.query('SELECT FROM supervisor.events_outbox')).toEqual([]),
  );
  while (await plane.services['subagent-supervisor']!.get(Pruner).prune());
  await plane.services['tool-gateway']!.get(CopyPruner).prune();
}

async function streamsOf(tenant: string) {
  const rows = await stage.plane.database.query<{ type: string }>(
    'SELECT type FROM supervisor.events WHERE tenant = $1 AND version = 1 ORDER BY type',
    [tenant],
  );
  return rows.map(({ type }) => type.split('.')[0]);
}

it('keeps what has ended for 30 days, and an idle session for 180', async () => {
  const { tenant, main, claim, finish, deliveries, admin } = await stage.tenant();
  const job = { name: 'job', message: 'Go', schedule: { kind: 'every', everyMs: 999 * DAY_MS } };
  const add = async () => (await main.call('cron', { action: 'add', job })).structured.job.id;
  const [removed] = [await add(), await add()];
  await main.call('cron', { action: 'run', jobId: removed, runMode: 'force' });
  await finish(await claim());
  await eventually(async () => expect(await deliveries()).toHaveLength(1));
  await main.call('cron', { action: 'remove', jobId: removed });
  await main.ask('sessions.append', { messages: [{ role: 'user', content: 'Hello' }] });
  const transcripts = () =>
    stage.plane.database.query('SELECT FROM supervisor.session_messages WHERE tenant = $1', [
      tenant,
    ]);

  await pruneAfter(29);
  expect(await streamsOf(tenant)).toEqual(['delivery', 'run', 'schedule', 'schedule']);
  await pruneAfter(2);
  expect(await streamsOf(tenant)).toEqual(['schedule']);
  expect((await admin('GET', '/runs')).body.items).toEqual([]);
  await pruneAfter(148);
  expect(await transcripts()).toHaveLength(1);
  await pruneAfter(2);
  expect(await transcripts()).toEqual([]);
  expect((await main.call('sessions_list')).structured.count).toBe(0);
});

it('keeps an old run while a descendant is open, so that cancelling still reaches that', async () => {
  const { main, ask, finish, within } = await stage.tenant();
  const { run: turn } = await ask('runs.begin', { context: main.context });
  const child = (await within(turn).call('spawn', { task: 'Nobody claims this' })).structured.id;
  await finish(turn);
  await pruneAfter(31);
  expect((await ask('runs.cancel', { run_id: turn.run_id })).run_ids).toEqual([child]);
});

it('brings news to a run that was pruned, and gives it no tools', async () => {
  const { tenant, main, ask, claim, finish, within } = await stage.tenant();
  const { run: turn } = await ask('runs.begin', { context: main.context });
  await finish(turn);
  await pruneAfter(31);
  expect(await within(turn).call('datetime')).toMatchObject(failure('not_found'));
  const order = { tenant, key: 'news', kind: 'result', context: turn.context, message: 'Done' };
  await stage.plane.bus.request(Supervisor.startRun, { ...order, continues_run_id: turn.run_id });
  const news = await claim();
  expect([news.message, await within(news).names()]).toEqual(['Done', []]);
});

it('keeps the copy of a file for as long as a delivery or a run names it', async () => {
  const { main, claim, finish, deliveries, download } = await stage.tenant();
  await main.call('write_file', { path: 'a.txt', content: 'sent', deliver: true });
  const [
    {
      media: [sent],
    },
  ] = await deliveries();
  await main.call('write_file', { path: 'a.txt', content: 'result' });
  await main.call('spawn', { task: 'Write' });
  await finish(await claim(), { result: 'MEDIA:a.txt' });
  await main.call('write_file', { path: 'a.txt', content: 'later' });

  await pruneAfter(29);
  expect(await download(sent)).toBe('sent');
  await pruneAfter(2);
  const {
    media: [result],
  } = await claim();
  expect([await download(sent), await download(result)]).toEqual([404, 'result']);
});

it("forgets a live schedule's history from before its last full record", async () => {
  const { tenant, main } = await stage.tenant();
  const job = { name: 'job', message: 'Go', schedule: { kind: 'every', everyMs: 999 * DAY_MS } };
  const { id } = (await main.call('cron', { action: 'add', job })).structured.job;
  await main.call('cron', { action: 'update', id, patch: { message: 'Stay' } });
  await pruneAfter(31);
  const events = await stage.plane.database.query(
    'SELECT type FROM supervisor.events WHERE tenant = $1',
    [tenant],
  );
  expect(events).toEqual([{ type: 'schedule.updated' }]);
  const updated = await main.call('cron', { action: 'update', id, patch: { name: 'kept' } });
  expect(updated.structured.job).toMatchObject({ name: 'kept', message: 'Stay' });
});

it('drops the oldest copies of what was delivered, before they crowd a quota', async () => {
  const { main, deliveries, download, ask } = await stage.tenant({
    quotas: { workspace_disk_mb: 2 },
  });
  const send = (letter: string) =>
    main.call('write_file', { path: 'a.txt', content: letter.repeat(200_000), deliver: true });
  await send('w');
  const waiting = (await ask('deliveries.claim')).delivery;
  await ask('deliveries.ack', { ...waiting, error: 'Busy', retry_after_ms: 600_000 });
  for (const letter of 'ab') await send(letter);
  const files = [waiting, ...(await deliveries())].map(({ media }) => media[0]);
  await pruneAfter(1);
  const kept = await Promise.all(files.map((file) => download(file)));
  expect(kept.map((body) => body[0] ?? body)).toEqual(['w', 404, 'b']);
});
