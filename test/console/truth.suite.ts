import { describe, expect, it } from '@jest/globals';
import type { Locator, Page } from 'playwright-core';
import { eventually } from '#testing';
import { times } from '../runs/stage.ts';
import { expectAccessible, field, NARROW, poll, press, sees } from './browser.ts';
import type { Stage, Tenant } from './stage.ts';

const HOLDS_WRITES = { tools: { rules: [{ name: 'ask', tools: ['write_file'], verdict: 'ask' }] } };
const TEAM = {
  agents: { lead: {}, coder: {}, writer: {} },
  teams: { product: { lead: 'lead', members: ['coder', 'writer'] } },
};
const PHONE = { viewport: NARROW, hasTouch: true, isMobile: true };

const messages = (page: Page) => page.getByRole('status', { name: 'Messages' });
const cardOf = (page: Page, text: string) => page.locator('section.card', { hasText: text });
const hold = (agent: Tenant['coder'], call_id: string) =>
  agent.call('write_file', { path: `${call_id}.txt`, content: 'x' }, { call_id, wait_ms: 0 });
const tasks = async (tenant: Tenant, agent: string, args: object) => {
  const { error, structured } = await tenant.loops.as(agent).call('team_tasks', args);
  expect(error).toBeUndefined();
  return structured.task_id as string;
};

/** Opens a question, lets something happen behind it, and then says yes. */
async function confirmAfter(where: Locator, name: string, meanwhile: () => unknown, note = '') {
  await press(where, name);
  const question = where.page().getByRole('dialog', { name, exact: true });
  if (note) await question.getByRole('textbox').fill(note);
  await question.waitFor();
  await meanwhile();
  await press(question, name);
  await question.waitFor({ state: 'detached' });
}

/** A double click whose second half comes after the first has been answered. */
async function clickTwice(button: Locator, between: () => Promise<unknown>) {
  const { mouse } = button.page();
  await button.click();
  await between();
  await mouse.down({ clickCount: 2 });
  await mouse.up({ clickCount: 2 });
}

const describeOutcomes = (stage: Stage) =>
  describe('what really happened', () => {
    it('tells whoever rules second who came first, until they dismiss it', async () => {
      const t = await stage.tenant(HOLDS_WRITES);
      const loop = await t.newKey('agent');
      for (const id of ['ran', 'rejected', 'cancelled']) await hold(t.coder, id);
      await hold(stage.plane.as(t.name, 'coder', {}, loop.key), 'revoked');
      const ada = await t.open('approvals', (await t.newKey('admin', 'Ada')).key);
      const bo = await t.open('approvals', (await t.newKey('approver', 'Bo')).key);
      await bo.clock.install();
      const rule = (
        page: Page,
        id: string,
        name: string,
        meanwhile = (): unknown => 0,
        note = '',
      ) => confirmAfter(cardOf(page, `${id}.txt`), name, meanwhile, note);

      await rule(bo, 'ran', 'Reject', async () => {
        await rule(ada, 'ran', 'Approve');
        await t.coder.ask('calls.get', { call_id: 'ran', wait_ms: 30_000 });
      });
      await sees(messages(bo), 'Ada had already approved this call, and it ran.');
      const first = () => rule(ada, 'rejected', 'Reject', undefined, 'Frozen');
      await rule(bo, 'rejected', 'Reject', first, 'Too late');
      await sees(messages(bo), 'Ada had already ruled on this call');
      await sees(messages(bo), 'Frozen Your rejection and its reason were not recorded.');
      const cancel = () => t.loops.admin('POST', '/calls/cancel', { call_id: 'cancelled' });
      await rule(bo, 'cancelled', 'Approve', cancel);
      await sees(messages(bo), 'had already been cancelled by master');
      await t.loops.admin('DELETE', `/keys/${loop.info.id}`);
      await rule(bo, 'revoked', 'Approve');
      await sees(messages(bo), 'may no longer run');

      await bo.clock.fastForward('10:00');
      expect(await messages(bo).innerText()).not.toMatch(/^(Approved|Rejected)/m);
      expect(await messages(bo).getByRole('button').count()).toBe(4);
      await messages(bo).getByRole('button').first().click();
      expect(await messages(bo).innerText()).not.toContain('and it ran');
    });

    it('does not claim to have cancelled a run, a task or a call that had ended', async () => {
      const t = await stage.tenant(TEAM);
      const begin = () =>
        t.loops.ask('runs.begin', { context: t.coder.context, lease_ms: 300_000 });
      const { run } = await begin();
      const page = await t.open(`runs?open=${run.run_id}`);
      const drawer = page.locator('dialog.drawer');
      await confirmAfter(drawer, 'Cancel the run', () => t.loops.finish(run));
      await sees(messages(page), 'The run had already ended: completed. You cancelled nothing.');
      await expectAccessible(page);
      await press(messages(page), 'Dismiss');

      const { run: next } = await begin();
      const { key } = await t.newKey('admin', 'Ada');
      const route = `/v1/admin/tenants/${t.name}/runs/${next.run_id}/cancel`;
      await t.go(page, `runs?open=${next.run_id}`);
      await confirmAfter(drawer, 'Cancel the run', () => stage.plane.http('POST', route, { key }));
      await sees(messages(page), 'The run had already ended: cancelled, by Ada.');

      const task_id = await tasks(t, 'lead', { action: 'create', subject: 'Parse' });
      await t.go(page, `board?open=${task_id}`);
      const cancel = () => tasks(t, 'lead', { action: 'cancel', task_id, text: 'Not needed' });
      await confirmAfter(drawer, 'Cancel the task', cancel, 'Mine');
      await sees(messages(page), 'had already been cancelled. Its status was set by lead.');

      await t.coder.call('wait', { timeMs: 200_000 }, { call_id: 'slow', wait_ms: 0 });
      await t.go(page, 'calls?open=slow');
      const stop = () => t.loops.admin('POST', '/calls/cancel', { call_id: 'slow' });
      await confirmAfter(drawer, 'Cancel the call', stop);
      await sees(messages(page), 'The call had already ended: cancelled, by master.');
      expect(await messages(page).innerText()).not.toMatch(/^Cancelled/m);
    });

    it('shows a verdict only for what is in the Playground, and runs a call once', async () => {
      const t = await stage.tenant({
        agents: { coder: {}, reader: { tools: { deny: ['write_file'] } } },
      });
      const page = await t.open('playground?tool=write_file&agent_id=coder');
      const verdict = cardOf(page, 'Verdict');
      await press(page, 'JSON');
      const editor = field(page, 'Arguments as JSON');
      const args = JSON.stringify({ path: 'log', content: 'x', append: true });
      await editor.fill(args);
      await press(page, 'Check policy only');
      await sees(verdict, 'allow');
      await t.go(page, 'playground?tool=write_file&agent_id=reader');
      await verdict.waitFor({ state: 'detached' });
      await press(page, 'Check policy only');
      await sees(verdict, 'deny');
      await editor.fill('{"path": ');
      await verdict.waitFor({ state: 'detached' });
      const sent: string[] = [];
      page.on('request', (request) => sent.push(new URL(request.url()).pathname));
      await press(page, 'Check policy only');

      await editor.fill(args);
      await field(page, 'Agent').selectOption('coder');
      const run = page.getByRole('button', { name: 'Run' });
      await clickTwice(run, () => sees(page, 'Result as coder'));
      const loseReply = (route) => route.fetch().then(() => route.abort());
      await page.route('**/v1/tools/call', loseReply, { times: 1 });
      await run.click();
      await sees(page, 'may or may not have been done');
      const error = { code: 'overloaded', message: 'Too busy just now.' };
      const shed = (route) => route.fulfill({ status: 503, json: { error } });
      await page.route('**/v1/tools/call', shed, { times: 1 });
      await run.click();
      await sees(page, error.message);
      await run.click();
      await sees(page, 'Result as coder');
      expect(sent.filter((route) => route.startsWith('/v1/tools/'))).toEqual(
        Array(4).fill('/v1/tools/call'),
      );
      expect(
        (await t.loops.as('coder', { user_id: '' }).call('read_file', { path: 'log' })).for_llm,
      ).toBe('xx');
    });

    it('makes one key however fast Create is pressed', async () => {
      const t = await stage.tenant();
      const page = await t.open('keys?new=1');
      await field(page, 'name').fill('once');
      await page.getByRole('button', { name: 'Create' }).evaluate((button: HTMLElement) => {
        button.click();
        button.click();
      });
      await sees(page, 'Copy it now');
      await sees(page.getByRole('table'), 'once');
      expect((await t.stored('/keys')).items.filter(({ name }) => name === 'once')).toHaveLength(1);
    });

    it('says "Live" only while the server answers', async () => {
      const page = await (await stage.tenant()).open('calls');
      const header = page.locator('.page > header');
      await page.clock.install();
      await sees(header, 'Live');
      await page.route('**/calls?*', (route) => route.abort());
      await page.clock.fastForward(2_000);
      await sees(header, 'Not updating');
      await page.unrouteAll();
      await page.clock.fastForward(2_000);
      await sees(header, 'Live');
      await page.route('**/calls?*', () => {});
      await eventually(async () => {
        await page.clock.fastForward(9_000);
        expect(await header.innerText()).toContain('Waiting for an answer');
      });
    });

    it('lists no grant that is switched off, and says who settled a request for one', async () => {
      const [on, off] = [{}, { enabled: false }];
      const server = {
        transport: 'streamable-http',
        url: 'http://127.0.0.1:1/mcp',
        enabled: false,
      };
      const t = await stage.tenant({
        agents: TEAM.agents,
        secure_cli: [{ binary_name: 'gh', grants: ['coder', { agent_id: 'writer', ...off }] }],
        mcp_servers: {
          docs: {
            ...server,
            agent_grants: { '*': on, writer: off },
            user_grants: { u1: on, u2: off },
          },
        },
      });
      const page = await t.open('tools/clis');
      const tags = page.locator('tbody .tag');
      await sees(tags, 'coder');
      expect(await tags.allInnerTexts()).toEqual(['coder']);
      await t.go(page, 'mcp');
      await sees(tags, 'user u1');
      expect(await tags.allInnerTexts()).toEqual(['Every agent but writer', 'user u1']);

      const request = { server: 'docs', agent_id: 'lead' };
      const { id } = (await t.loops.admin('POST', '/mcp/requests', request)).body;
      await t.go(page, 'approvals/access');
      const reject = () => t.loops.admin('POST', `/mcp/requests/${id}/reject`, {});
      await confirmAfter(cardOf(page, 'docs'), 'Reject', reject);
      await sees(messages(page), 'master had already rejected this request');
    });
  });

const describeNumbers = (stage: Stage) =>
  describe('numbers and lists', () => {
    it('opens as many calls as a tapped bar counts, and times no cancelled call', async () => {
      const t = await stage.tenant(HOLDS_WRITES);
      await times(3, (index) => hold(t.coder, `held-${index}`));
      await t.loops.admin('POST', '/calls/cancel', { call_id: 'held-0' });
      expect((await t.stored('/calls/held-0')).call.duration_ms).toBe(0);
      const { total, points } = await t.stored('/activity?range=30d');
      expect([total.failed, total.p50_ms]).toEqual([1, undefined]);
      const page = await t.open('?range=30d', undefined, PHONE);
      const chart = page.getByRole('group', { name: /^Calls/ });
      const { width } = (await chart.boundingBox())!;
      const bar = points.findIndex(({ failed }) => failed > 0);
      // A bar is narrower than a finger, which here misses it by one.
      await chart.tap({ position: { x: (width * (bar - 0.5)) / points.length, y: 100 } });
      await sees(page.getByRole('table'), 'cancelled');
      expect(await page.locator('tbody tr').count()).toBe(1);
    });

    it('counts every open task, follows their changes, and puts the last done first', async () => {
      const t = await stage.tenant(TEAM);
      const create = (subject: string, more = {}) =>
        tasks(t, 'lead', { action: 'create', subject, ...more });
      const work = (action: string, task_id: string) =>
        tasks(t, 'coder', { action, task_id, ...(action === 'complete' && { result: 'Done' }) });
      const [older, newer] = [await create('Older'), await create('Newer')];
      const review = await create('Reviewed', { require_approval: true });
      for (const id of [older, newer, review]) await work('claim', id);
      for (const id of [newer, review]) await work('complete', id);
      const waiting = await create('Waits', { blocked_by: [older] });
      await times(52, (index) => create(`Filler ${index}`));
      const page = await t.open(`board?open=${waiting}`);
      const expectLanes = (...lanes: string[]) =>
        eventually(async () =>
          expect(await page.locator('.board h2').allInnerTexts()).toEqual(lanes),
        );
      await sees(page.getByRole('dialog'), 'in progress');
      await expectLanes('Waiting 53', 'In progress 1', 'Needs attention 1', 'Done 1');

      await work('complete', older);
      await poll(page);
      await sees(page.getByRole('dialog').getByRole('link'), 'completed');
      await expectLanes('Waiting 53', 'In progress 0', 'Needs attention 1', 'Done 2');
      expect(await page.locator('[aria-label=Done] strong').allInnerTexts()).toEqual([
        'Older',
        'Newer',
      ]);
      const first = await t.stored('/tasks?status=completed&order=updated&page_size=1');
      const next = await t.stored(
        `/tasks?status=completed&order=updated&page_token=${first.next_page_token}`,
      );
      expect(next.items.map(({ subject }) => subject)).toEqual(['Newer']);
    });

    it('goes on updating after "Load more"', async () => {
      const t = await stage.tenant(HOLDS_WRITES);
      await hold(t.coder, 'oldest');
      await times(25, (index) => hold(t.coder, `held-${index}`));
      const page = await t.open('approvals');
      await press(page, 'Load more');
      await sees(page, 'oldest.txt');
      await hold(t.coder, 'newest');
      await t.loops.admin('POST', '/approvals/oldest/reject', {});
      await poll(page);
      await sees(page, 'newest.txt');
      await cardOf(page, 'oldest.txt').waitFor({ state: 'detached' });
      expect(await cardOf(page, '.txt').count()).toBe(26);
    });

    it('replays a draft against the saved policy, and not against the past', async () => {
      const t = await stage.tenant();
      for (const tool of ['datetime', 'datetime', 'list_files']) await t.coder.call(tool);
      await t.loops.admin('PATCH', '/agents/coder', { tools: { deny: ['datetime'] } });
      const page = await t.open('agents/coder/policy');
      await press(page, 'Replay');
      await sees(page, 'unchanged');
      const counts = await cardOf(page, 'Effect on past calls').locator('.tag').allInnerTexts();
      expect(counts).toEqual(['0 newly denied', '0 newly held', '0 newly allowed', '3 unchanged']);
      await field(page, 'deny').fill('list_files');
      await page.keyboard.press('Enter');
      await press(page, 'Replay');
      await sees(page, '1 newly denied');
      await press(page, 'Save');
      await page.getByText('newly denied').waitFor({ state: 'detached' });
    });
  });

const describeWayfinding = (stage: Stage) =>
  describe('finding the way', () => {
    it("gives a job's next run in its own zone and the reader's, on a phone too", async () => {
      const t = await stage.tenant();
      const schedule = { kind: 'cron', expr: '30 9 29 2 *', tz: 'Europe/Berlin' };
      await t.coder.call('cron', {
        action: 'add',
        job: { name: 'leap', message: 'Report.', schedule },
      });
      const page = await t.open('schedules', undefined, {
        ...PHONE,
        timezoneId: 'America/New_York',
      });
      await sees(page.getByRole('table'), '30 9 29 2 * (Europe/Berlin)');
      await page.getByRole('link', { name: 'leap' }).tap();
      await sees(page.getByRole('dialog'), 'In your time');
      expect(await page.getByRole('dialog').innerText()).toMatch(
        /Next\s+\w+, Feb 29.* 09:30 Europe\/Berlin\s+In your time\s+\w+, Feb 29.* 03:30/,
      );
    });

    it('cuts no tool name on a phone, and finds a refused call by its id', async () => {
      const t = await stage.tenant();
      const tool = 'mcp_handbook__read_the_whole_chapter';
      await t.coder.call(tool, {}, { call_id: 'refused-1' });
      const page = await t.open('calls', undefined, PHONE);
      const cell = page.getByRole('cell', { name: tool });
      expect(await cell.evaluate((it) => it.scrollWidth - it.clientWidth)).toBe(0);
      await page.keyboard.press('Control+k');
      await page.getByRole('combobox', { name: 'Go to' }).fill('refused-1');
      await page.keyboard.press('Enter');
      await sees(page.getByRole('dialog', { name: tool }), 'unknown tool');
      const elsewhere = await stage.plane.http('GET', '/v1/admin/tenants/other/calls/refused-1');
      expect(elsewhere.status).toBe(404);
    });

    it('words errors without headers, regular expressions or epoch times', async () => {
      const t = await stage.tenant();
      const page = await t.open('playground?tool=cron');
      await press(page, 'JSON');
      async function add(name: string, at: string) {
        const job = { name, message: 'Report.', schedule: { kind: 'at', at } };
        await field(page, 'Arguments as JSON').fill(JSON.stringify({ action: 'add', job }));
        await press(page, 'Run');
      }
      await add('Daily Report', '2999-01-01T00:00Z');
      await sees(page, 'job.name has the wrong form (A lower-case slug, such as daily-report.)');
      await add('past', '2020-01-01T00:00Z');
      await sees(page, 'must be in the future');
      expect(await cardOf(page, 'Result').innerText()).not.toMatch(/\d{13}/);
      await t.go(page, 'agents?new=1');
      await page.getByRole('dialog').getByRole('textbox').first().fill('coder');
      await page.keyboard.press('Control+Enter');
      await sees(page.getByRole('alert'), 'exists');
      expect(await page.getByRole('alert').innerText()).not.toMatch(/If-/i);
    });
  });

export const describeTruth = (stage: Stage) =>
  describe('truth', () => {
    describeOutcomes(stage);
    describeNumbers(stage);
    describeWayfinding(stage);
  });
