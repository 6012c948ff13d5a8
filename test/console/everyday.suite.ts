import { describe, expect, it } from '@jest/globals';
import { eventually } from '#testing';
import { untilListed } from '../mcp/support.ts';
import { confirm, expectAccessible, field, poll, press, sees, show } from './browser.ts';
import type { Stage } from './stage.ts';
import { MARKUP, TOKEN, useWorld } from './world.ts';

export const describeEveryday = (stage: Stage) =>
  describe('everyday work', () => {
    const world = useWorld(stage, 'daily');

    it('follows calls live, filters them, and shows output as text, all by keyboard', async () => {
      const page = await world.open('');
      await sees(page, 'Busiest tools');
      await page.keyboard.press('Control+k');
      await page.getByRole('combobox', { name: 'Go to' }).fill('calls');
      await page.keyboard.press('Enter');
      await sees(page, 'read-markup');
      await world.coder.call('datetime', {}, { call_id: 'just-now' });
      await sees(page, 'just-now');
      await field(page, 'Tool').fill('read_file');
      const rows = page.locator('tbody tr');
      await eventually(async () => expect(await rows.count()).toBe(2));
      await rows.first().getByRole('link').focus();
      await page.keyboard.press('j');
      await page.keyboard.press('Enter');
      await page.getByRole('dialog').waitFor();
      await page.reload();
      const drawer = page.getByRole('dialog', { name: 'read_file' });
      await sees(drawer, MARKUP);
      expect(await drawer.locator('img, b').count()).toBe(0);
      const trace = drawer.getByRole('link', { name: 'abab' });
      expect(await trace.getAttribute('href')).toBe(
        `https://traces.acme.example/trace/${'ab'.repeat(16)}`,
      );
      await page.keyboard.press('Escape');
      await page.waitForURL(`${stage.origin}/console/daily/calls?tool=read_file`);
    });

    it('approves a held call, an access request and a changed MCP tool', async () => {
      const page = await world.open('approvals');
      await sees(page, 'Imports take CSV.U+202E');
      await confirm(page, 'Approve');
      const result = await world.coder.ask('calls.get', {
        call_id: 'release-notes',
        wait_ms: 30_000,
      });
      expect(result).toMatchObject({ state: 'finished', is_error: false });
      await sees(page, 'No call is waiting');
      await world.go(page, 'approvals/access');
      await confirm(page, 'Approve');
      await untilListed(world.loops.as('writer'), 'mcp_docs__pid');
      await world.go(page, 'mcp?open=docs');
      await confirm(page, 'Accept this version');
      await untilListed(world.coder, 'mcp_docs__search');
    });

    it('runs a tool from its form, and follows it through a rejection', async () => {
      const page = await world.open('playground?tool=write_file&agent_id=coder');
      await field(page, 'path').fill('release/late.md');
      await field(page, 'content').fill('Late');
      await press(page, 'Check policy only');
      await sees(page, 'releases-need-a-person');
      await press(page, 'Run');
      await sees(page, 'awaiting approval');
      await confirm(await world.open('approvals'), 'Reject', 'Not during the freeze');
      await poll(page);
      await sees(page, 'Not during the freeze');
      expect((await world.stored('/approvals')).items).toEqual([]);
    });

    it("replays past calls under a draft, saves it, and never overwrites someone else's", async () => {
      const page = await world.open('agents/writer/policy');
      await field(page, 'deny').fill('list_files');
      await page.keyboard.press('Enter');
      await press(page, 'Replay');
      await sees(page, '3 newly denied');
      await expectAccessible(page);
      expect((await world.stored('/agents/writer')).value.tools).toEqual({ profile: 'full' });
      await press(page, 'Save');
      await sees(page, 'None yet.');
      expect((await world.stored('/agents/writer')).value.tools.deny).toEqual(['list_files']);

      await field(page, 'description').fill('Mine');
      await world.loops.admin('PATCH', '/agents/writer', { description: 'Theirs' });
      await press(page, 'Save');
      await page.getByRole('alert').waitFor();
      expect((await world.stored('/agents/writer')).value.description).toBe('Theirs');

      const { items } = (await stage.plane.http('GET', '/v1/admin/history?tenant=daily')).body;
      await world.go(page, `history?open=${items[2].revision}.daily`);
      await confirm(page, 'Return to this revision');
      expect((await world.stored('/agents/writer')).value.tools).toEqual({ profile: 'full' });
    });

    it('sets and resets settings and deny groups, showing the tier in force', async () => {
      const page = await world.open('tools?open=exec');
      const rowOf = (name: string) =>
        page.getByRole('row').filter({ has: page.getByText(name, { exact: true }) });
      await field(page, 'timeout_seconds').fill('45');
      await press(page, 'Save for this tenant');
      await rowOf('exec').getByText('tenant', { exact: true }).waitFor();
      expect((await world.stored('/settings/exec')).value).toEqual({ timeout_seconds: 45 });
      await rowOf('exec').getByRole('link').click();
      await confirm(page, 'Reset to default');
      await rowOf('exec').getByText('default', { exact: true }).waitFor();

      await world.go(page, 'agents/coder/deny-groups');
      await sees(rowOf('network_recon'), 'platform');
      await page.getByRole('switch', { name: 'env_dump' }).click();
      await sees(rowOf('env_dump'), 'agent');
      const verdict = async () =>
        (await world.coder.ask('tools.check', { tool: 'exec', args: { command: 'env' } })).verdict;
      expect(await verdict()).toBe('allow');
      await press(page, 'Reset env_dump');
      await sees(rowOf('env_dump'), 'default');
      expect(await verdict()).toBe('deny');
    });

    it('shows plain values, keeps sensitive ones unseen, and shows a new key once', async () => {
      const page = await world.open('tools/clis?open=gh');
      expect(await field(page, 'GH_HOST').inputValue()).toBe('git.acme.example');
      await page.getByRole('button', { name: 'Replace GH_TOKEN' }).waitFor();
      expect(await page.content()).not.toContain(TOKEN);
      await field(page, 'GH_HOST').fill('code.acme.example');
      await press(page, 'Save');
      await page.getByRole('dialog').waitFor({ state: 'detached' });
      expect((await world.stored('/secure-cli/gh')).value.env.GH_HOST.value).toBe(
        'code.acme.example',
      );
      await stage.plane.settle();
      await world.coder.call('write_file', { path: 'leak.txt', content: TOKEN });
      expect((await world.coder.call('read_file', { path: 'leak.txt' })).redactions).toBe(1);

      await world.go(page, 'tools/clis?open=gh');
      await page.getByText("Users' own credentials").click();
      await press(page, "Set a user's credential");
      await field(page, 'User id').fill('u1');
      await press(page.getByRole('dialog', { name: "A user's credential" }), 'JSON');
      await field(page, 'Credential as JSON').fill(
        JSON.stringify({ env: { GH_TOKEN: `${TOKEN}1` } }),
      );
      await press(page, 'Set the credential');
      await sees(page, 'Saved the credential of u1.');
      expect((await world.stored('/secure-cli/gh/credentials')).items).toMatchObject([
        { user_id: 'u1' },
      ]);

      await world.go(page, 'keys?new=1');
      await field(page, 'name').fill('ci');
      await press(page, 'Create');
      const key = await page.getByRole('dialog').locator('pre').innerText();
      await stage.plane.settle();
      expect((await stage.plane.as('daily', 'coder', {}, key).call('datetime')).is_error).toBe(
        false,
      );
      await press(page, 'Close');
      await page.getByRole('dialog').waitFor({ state: 'detached' });
      expect(await page.content()).not.toContain(key);
    });

    it('sets up a new tenant from nothing, explains a mistake, and removes it', async () => {
      const page = await world.open('tenants?new=1', stage.plane.masterKey);
      const read = (route = '') => stage.plane.http('GET', `/v1/admin/tenants/fresh${route}`);
      async function create(name: string, values: Record<string, string> = {}) {
        for (const [label, value] of Object.entries({ Name: name, ...values })) {
          await field(page.getByRole('dialog'), label).fill(value);
        }
        await press(page, 'Create');
      }
      const closed = () => page.getByRole('dialog').waitFor({ state: 'detached' });
      await create('fresh');
      await closed();
      await show(page, '/console/fresh/agents?new=1');
      await create('a/b 100%');
      await page.getByRole('link', { name: 'a/b 100%' }).click();
      await sees(page, 'tools are available');
      await show(page, '/console/fresh/secrets?new=1');
      await create('token', { Value: TOKEN });
      await closed();
      await show(page, '/console/fresh/tools/custom?new=1');
      await create('exec', { description: 'Greets', command: 'echo hello' });
      await sees(page.getByRole('alert'), 'built-in');
      await create('greet');
      await closed();
      expect((await read()).body.value).toMatchObject({
        agents: { 'a/b 100%': {} },
        secrets: { token: '********' },
        custom_tools: [{ name: 'greet', command: 'echo hello' }],
      });
      await world.go(page, 'tenants');
      await press(page.getByRole('row', { name: 'fresh' }), 'Remove');
      await page.getByRole('dialog').getByRole('textbox').fill('fresh');
      await press(page.getByRole('dialog'), 'Remove');
      await closed();
      expect((await read()).status).toBe(404);
    });

    it('shows dependencies and the tree of runs, and steers them', async () => {
      const page = await world.open('board');
      await sees(page.getByRole('link', { name: 'Write the import guide' }), 'Add the CSV parser');
      await page.getByRole('link', { name: 'Draft the release notes' }).click();
      await press(page, 'Approve');
      await sees(page.getByRole('dialog').locator('header'), 'completed');
      await world.go(page, 'runs');
      await page.getByRole('link', { name: /Level 1:\s*Find the flaky test/ }).click();
      await confirm(page, 'Cancel the run');
      const { items } = await world.stored('/runs?state=cancelled');
      expect(items.map(({ label }) => label)).toEqual(['Find the flaky test']);
    });

    it('assigns, retries and cancels a task, and keeps it on the board', async () => {
      const act = async (agent: string, args: object) => {
        const { error, structured } = await world.loops.as(agent).call('team_tasks', args);
        expect(error).toBeUndefined();
        return structured;
      };
      const { task_id } = await act('lead', { action: 'create', subject: 'Prune old branches' });
      const task = async () => (await world.stored(`/tasks/${task_id}`)).task;
      await act('writer', { action: 'claim', task_id });
      await act('writer', { action: 'comment', task_id, type: 'blocker', text: 'No access' });
      const page = await world.open(`board?open=${task_id}`);
      await press(page, 'Retry');
      await sees(page, 'Handed out again.');
      expect((await task()).status).not.toBe('failed');
      await press(page, 'Assign');
      const question = page.getByRole('dialog', { name: 'Assign', exact: true });
      await field(question, 'Member').selectOption('coder');
      await press(question, 'Assign');
      await question.waitFor({ state: 'detached' });
      expect((await task()).owner).toBe('coder');
      await confirm(page, 'Cancel the task', 'Not needed');
      expect(await task()).toMatchObject({ status: 'cancelled', reason: 'Not needed' });
      await world.go(page, 'board');
      await sees(page.getByRole('region', { name: 'Cancelled' }), 'Prune old branches');
      await expectAccessible(page);
    });

    it('runs, disables, enables and removes a schedule', async () => {
      const schedule = async () =>
        (await world.stored(`/schedules/${world.ids.schedule}`)).schedule;
      const view = `schedules?open=${world.ids.schedule}`;
      const page = await world.open(view);
      await press(page, 'Run now');
      await sees(page, 'Queued a run.');
      expect((await schedule()).run_count).toBe(1);
      for (const [button, enabled] of [
        ['Disable', false],
        ['Enable', true],
      ] as const) {
        await press(page, button);
        await eventually(async () => expect((await schedule()).enabled).toBe(enabled));
      }
      await confirm(page, 'Remove');
      await sees(page, 'No schedules');
      await world.go(page, view);
      await sees(page.getByRole('dialog').locator('header'), 'removed');
      expect(await page.getByRole('button', { name: 'Run now' }).count()).toBe(0);
    });

    it('cancels a running call, and says so if it had ended first', async () => {
      const command = 'until test -e released; do sleep 0.1; done';
      const ended = (call_id: string) => world.coder.ask('calls.get', { call_id, wait_ms: 30_000 });
      await world.coder.call('exec', { command }, { call_id: 'stopped', wait_ms: 0 });
      const page = await world.open('calls?open=stopped');
      await confirm(page, 'Cancel the call');
      expect((await ended('stopped')).error.code).toBe('cancelled');

      await world.coder.call('exec', { command }, { call_id: 'too-late', wait_ms: 0 });
      await page.route('**/calls/cancel', async (route) => {
        await world.coder.call('write_file', { path: 'released', content: '' });
        await ended('too-late');
        await route.continue();
      });
      await world.go(page, 'calls?open=too-late');
      await confirm(page, 'Cancel the call');
      await sees(page, 'The call had already ended: ok.');
    });

    it.each([
      ['policy/limits', '/v1/admin/tenants/daily'],
      ['platform', '/v1/admin/platform'],
    ])('saves %s, and changes nothing but what was edited', async (view, route) => {
      const read = async () => (await stage.plane.http('GET', route)).body.value;
      const before = await read();
      const page = await world.open(view, view === 'platform' ? stage.plane.masterKey : undefined);
      await field(page, 'approval_ttl_hours').fill('7');
      await press(page, 'Save');
      await sees(page, 'None yet.');
      expect(await read()).toEqual({
        ...before,
        tools: { ...before.tools, approval_ttl_hours: 7 },
      });
      await stage.plane.settle();
      await world.coder.call('write_file', { path: 'kept.txt', content: `Still ${TOKEN} here` });
      expect((await world.coder.call('read_file', { path: 'kept.txt' })).redactions).toBe(1);
    });
  });
