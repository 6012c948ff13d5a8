import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import type { AddressInfo } from 'node:net';
import { describe, expect, it } from '@jest/globals';
import type { Locator, Page } from 'playwright-core';
import { eventually } from '#testing';
import { startProtectedServer } from '../mcp/protected-server.ts';
import { httpServer, untilListed } from '../mcp/support.ts';
import { Visitor } from '../mcp/visitor.ts';
import { confirm, expectGoodLooks, field, press, sees } from './browser.ts';
import type { Stage } from './stage.ts';
import { TIMELINE } from './views.ts';
import { made, TOKEN } from './world.ts';

const cellsOf = (table: Locator) =>
  table
    .locator('tbody tr')
    .evaluateAll((rows) => rows.map((row) => [...row.children].map((cell) => cell.textContent)));
const questionOf = (page: Page, name: string) => page.getByRole('dialog', { name, exact: true });

/** Makes the next export begin well, and then lose its connection. */
async function breakNextExport(page: Page) {
  const server = http.createServer((_request, reply) => {
    reply.write('half,a,line', () => reply.socket!.end());
    server.close();
  });
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/`;
  await page.route('**/audit/export?*', (route) => route.continue({ url }), { times: 1 });
}

export const describePages = (stage: Stage) => {
  describe('the page of usage', () => {
    it('shows costs that add up, who has spent a budget, and raises that', async () => {
      const tenant = await stage.tenant();
      const budgets = [{ amount: 0.5, period: 'month', per: 'user' }];
      await stage.plane.http('PATCH', `/v1/admin/tenants/${tenant.name}`, {
        key: tenant.adminKey,
        body: { budgets },
      });
      await stage.plane.settle();
      const [ada, bo] = ['ada', 'bo'].map((user_id) => tenant.loops.as('coder', { user_id }));
      for (const loop of [ada, ada, bo]) await made(loop!.call('exec', { command: 'true' }));
      await made(bo!.call('list_files'));
      expect((await ada!.call('list_files')).error.code).toBe('quota_exceeded');

      const page = await tenant.open('usage');
      const rowsBy = async (by: string) => {
        const table = page.getByRole('table', { name: `Usage by ${by}` });
        await table.waitFor();
        return (await cellsOf(table)).map((cells) => [cells[0], cells[2], cells.at(-1)]);
      };
      expect(await rowsBy('tool')).toEqual([
        ['exec', '3', '0.75'],
        ['list_files', '1', '0.001'],
      ]);
      expect((await page.locator('.totals strong').allInnerTexts()).slice(0, 2)).toEqual([
        '0.751',
        '4',
      ]);
      await page.getByRole('group', { name: /^Cost by day/ }).press('ArrowLeft');
      await sees(page.locator('.readout'), '0.751');
      await press(page, 'By user');
      expect(await rowsBy('user')).toEqual([
        ['ada', '2', '0.50'],
        ['bo', '2', '0.251'],
      ]);
      await field(page, 'Month').selectOption({ index: 1 });
      await sees(page, 'Nothing was used in these days');

      await page.getByRole('link', { name: '1 budget' }).click();
      const holder = (name: string) => page.locator('.holder', { hasText: new RegExp(`^${name}`) });
      await sees(holder('ada'), 'Priced calls are refused');
      expect(await holder('bo').innerText()).toMatch(/^bo\s+0.251 of 0.50$/);
      await expectGoodLooks(page, 'budget-spent');
      await field(page, 'amount').fill('2');
      await press(page, 'Save');
      await sees(holder('ada'), '0.50 of 2.00');
      await page.getByText('Priced calls are refused').waitFor({ state: 'detached' });
      await made(ada!.call('list_files'));
    });
  });

  describe('the page of the audit', () => {
    async function audited() {
      const tenant = await stage.tenant();
      for (const user_id of ['ada', 'bo']) {
        const args = { path: 'note.txt', content: `words of ${user_id}` };
        await made(
          tenant.loops
            .as('coder', { user_id })
            .call('write_file', args, { call_id: `${user_id[0]}1` }),
        );
      }
      await eventually(async () =>
        expect((await tenant.stored('/audit/verify')).counts).toMatchObject({
          verified: 4,
          unsealed: 0,
        }),
      );
      return tenant;
    }

    it('gives a verdict only on all pages, and names an event that was changed', async () => {
      const tenant = await audited();
      const page = await tenant.open('audit');
      await press(page, 'Verify');
      await sees(page, 'Every sealed event is as it was written.');
      await expectGoodLooks(page, 'audit-intact');
      await stage.plane.database.query(
        `UPDATE gateway.call_events SET payload = replace(payload, 'of ada', 'of eve') WHERE tenant = $1`,
        [tenant.name],
      );
      // The real check becomes the second page, after one that finds nothing.
      const counts = { seals: 0, verified: 100, erased: 0, unsealed: 0, findings: 0 };
      const json = { counts, findings: [], notes: [], next_page_token: 'calls.' };
      await page.route('**/audit/verify', (route) => route.fulfill({ json }));
      await press(page, 'Verify');
      await sees(page.getByRole('alert'), 'not as it was written: 1 finding');
      await sees(page.locator('.facts'), '103');
      await expectGoodLooks(page, 'audit-changed');
      await page.route('**/audit/verify?*', (route) => route.abort(), { times: 1 });
      await press(page, 'Verify');
      await sees(page.getByRole('alert'), 'does not answer');
      expect(await page.getByText(/Every sealed event|1 finding/).count()).toBe(0);
    });

    it('exports the whole journal, and erases one user from it', async () => {
      const tenant = await audited();
      const page = await tenant.open('audit');
      async function exported() {
        await tenant.go(page, 'audit?format=csv');
        const [file] = await Promise.all([page.waitForEvent('download'), press(page, 'Export')]);
        expect(file.suggestedFilename()).toBe(`${tenant.name}-journal.csv`);
        return fs.readFileSync(await file.path(), 'utf8');
      }
      const files: string[] = [];
      page.on('download', (file) => files.push(file.suggestedFilename()));
      await breakNextExport(page);
      await press(page, 'Export');
      await sees(page.getByRole('alert'), "Toolplane's answer broke off. No file was saved.");
      expect(await exported()).toBe(await tenant.stored('/audit/export?format=csv'));
      expect(files).toHaveLength(1);

      await tenant.go(page, 'audit/erasure');
      await field(page, 'User id').fill('adda');
      await confirm(page, 'Erase', 'adda');
      await sees(page, 'No call or other record of adda was found.');
      await field(page, 'User id').fill('ada');
      await press(page, 'Erase');
      const question = questionOf(page, 'Erase');
      await question.getByRole('textbox').fill('bo');
      await press(question, 'Erase');
      await sees(question, 'Nothing was erased.');
      await question.getByRole('textbox').fill('ada');
      await question.getByRole('button', { name: 'Erase' }).dblclick();
      await sees(page, 'Erased ada.');
      await sees(page.getByRole('table'), 'call payloads: 2');
      await expectGoodLooks(page, 'erased');
      expect((await tenant.stored('/erasures')).items).toHaveLength(2);
      expect((await exported()).match(/words of \w+/g)).toEqual(['words of bo']);
      expect((await tenant.stored('/sessions?search=ada')).items).toEqual([]);
    });
  });

  describe("the page of a session's timeline", () => {
    it("shows its own calls, with a script's inside, and undoes just what the preview showed", async () => {
      const tenant = await stage.tenant({ scrub_values: [TOKEN] });
      const { coder } = tenant;
      const write = (path: string, content: string) =>
        made(coder.call('write_file', { path, content }));
      const read = async (path: string) => (await coder.call('read_file', { path })).for_llm;
      await write('plan.md', 'First\n');
      const code = `await tools.write_file({ path: 'plan.md', content: 'Second\\n' });
await tools.exec({ command: 'echo ${TOKEN} > out.txt' });
await tools.read_file({ path: 'absent' }).catch(() => {});`;
      await made(coder.call('run_code', { code }));
      await made(tenant.loops.as('coder', { session_key: 'elsewhere' }).call('datetime'));

      const page = await tenant.open('sessions');
      await page.getByRole('link', { name: 'coder:main' }).click();
      const steps = page.locator('.session > li');
      await sees(steps.first(), 'Its 3 calls');
      expect(await page.locator('.entry a').allInnerTexts()).toEqual([
        'run_code',
        'write_file',
        'exec',
        'read_file',
        'write_file',
      ]);
      expect(await steps.first().locator('.files li').allTextContents()).toEqual([
        'modifiedplan.md',
        'addedout.txt',
      ]);
      expect(await page.content()).not.toContain(TOKEN);
      await steps.first().getByRole('link', { name: 'write_file' }).click();
      await page.getByText('The difference').click();
      await sees(page.locator('.diff .added'), '+Second');
      await expectGoodLooks(page, 'call-changes');
      await press(page, 'Close');

      await steps.first().getByRole('button', { name: 'Undo' }).first().click();
      const question = questionOf(page, 'Undo');
      await sees(question, 'This changes 2 paths');
      await expectGoodLooks(page, 'undo');
      await write('later.md', 'Made meanwhile');
      await press(question, 'Undo');
      await sees(question, 'This changes 3 paths');
      await sees(question.getByRole('alert'), 'Nothing was done');
      expect(await read('later.md')).toContain('Made meanwhile');

      const { process_id } = await made(
        coder.call('exec', { command: 'tail -f /dev/null', background: true }),
      );
      await press(question, 'Undo');
      await sees(question.getByRole('alert'), 'A command is running in this workspace');
      await made(coder.call('process', { action: 'stop', process_id }));
      await page.route('**/workspace/restore', (route) => route.fetch().then(() => route.abort()), {
        times: 1,
      });
      await press(question, 'Undo');
      await sees(question.getByRole('alert'), 'may or may not have been done');
      await write('after.md', 'Made after the restore');
      await press(question, 'Undo');
      await sees(page, 'Restored 3 paths.');
      expect([await read('plan.md'), await read('after.md')]).toEqual([
        expect.stringContaining('First'),
        expect.stringContaining('Made after'),
      ]);
      await sees(steps, 'workspace.restore');
    });

    it('pages through a long one, and keeps apart users who have no session key', async () => {
      const tenant = await stage.tenant();
      const keyless = (user_id: string) => tenant.loops.as('coder', { session_key: '', user_id });
      await made(keyless('a "quoted" user').call('datetime', {}, { call_id: 'first' }));
      await made(keyless('bo').call('datetime'));
      await Promise.all(Array.from({ length: 55 }, () => made(tenant.coder.call('datetime'))));
      const page = await tenant.open(TIMELINE);
      await press(page, 'Load more');
      await page.getByRole('button', { name: 'Load more' }).waitFor({ state: 'detached' });
      expect(await page.locator('.entry').count()).toBe(55);
      await tenant.go(page, 'calls?open=first');
      await page.getByRole('link', { name: 'Its timeline' }).click();
      await sees(page.locator('.entry'), 'a "quoted" user');
      expect(await page.locator('.entry').count()).toBe(1);
      expect((await tenant.stored('/sessions')).items.map((it) => it.user_id)).toEqual([
        'u1',
        'bo',
        'a "quoted" user',
      ]);
    });
  });

  describe('the page of sandboxes', () => {
    it("shows a tenant's processes scrubbed, ends them, and says what had ended already", async () => {
      const [tenant, other] = [await stage.tenant({ scrub_values: [TOKEN] }), await stage.tenant()];
      const start = async (loop: typeof tenant.coder, command = 'tail -f /dev/null') =>
        (await made(loop.call('exec', { command, background: true }))).process_id;
      const { coder } = tenant;
      const ids = [
        await start(coder, `KEY=${TOKEN} tail -f /dev/null`),
        await start(coder),
        await start(coder),
      ];
      await start(other.coder);
      await made(tenant.loops.as('coder', { user_id: 'bo' }).call('exec', { command: 'true' }));

      const page = await tenant.open('sandboxes');
      await sees(page, 'idle');
      const rows = await cellsOf(page.getByRole('table'));
      expect(rows.map(([, user, state, , running]) => [user, state, running])).toEqual([
        ['u1', 'running', '3'],
        ['bo', 'idle', '0'],
      ]);
      const { id } = (await tenant.stored('/sandboxes?user_id=u1')).items[0];
      expect((await other.loops.admin('POST', `/sandboxes/${id}/stop`, {})).body).toEqual({
        stopped: false,
      });
      await page.getByRole('row', { name: 'u1' }).getByRole('link').click();
      const card = (index: number) => page.getByRole('listitem', { name: ids[index] });
      await sees(card(0), '[REDACTED]');
      expect(await page.content()).not.toContain(TOKEN);
      await press(card(0), 'Stop');
      await press(questionOf(page, 'Stop'), 'Stop');
      await sees(card(0), 'because an administrator stopped it');
      await press(card(1), 'Stop');
      await made(coder.call('process', { action: 'stop', process_id: ids[1] }));
      await press(questionOf(page, 'Stop'), 'Stop');
      await sees(page, `${ids[1]} had ended already`);
      await expectGoodLooks(page, 'processes');

      await confirm(page, 'End the sandbox');
      await sees(page, 'This sandbox has ended');
      expect((await coder.call('exec', { command: 'true' })).for_llm).toContain(
        `an administrator ended it. Its background processes were lost (${ids[2]})`,
      );
      expect((await other.stored('/sandboxes')).items).toMatchObject([
        { processes: [{ state: 'running' }] },
      ]);
    });
  });

  describe("the page of users' MCP sign-ins", () => {
    it('lists and revokes them, and says when the issuer did not confirm', async () => {
      const remote = await startProtectedServer();
      try {
        const notes = httpServer(remote.url, { oauth: { grant: 'authorization_code' } });
        const tenant = await stage.tenant({
          network: { allow_private: ['127.0.0.1'] },
          mcp_servers: { notes },
        });
        const as = (user_id: string) => tenant.loops.as('coder', { user_id });
        await untilListed(as('ada'), 'mcp_notes__sign_in');
        for (const user of ['ada', 'bo']) {
          await new Visitor().signIn((await as(user).call('mcp_notes__sign_in')).error.url, user);
        }
        const page = await tenant.open('mcp/sign-ins');
        async function revoke(user: string) {
          await press(page.getByRole('row', { name: new RegExp(`^${user} `) }), 'Revoke');
          await press(questionOf(page, 'Revoke'), 'Revoke');
        }
        await sees(page.getByRole('table'), remote.issuer);
        await expectGoodLooks(page, 'mcp-signed-in');
        await revoke('ada');
        await sees(page, 'Signed ada out of notes.');
        expect((await tenant.stored('/mcp/sign-ins')).items).toMatchObject([{ user_id: 'bo' }]);
        remote.stop();
        await revoke('bo');
        await sees(page, 'did not confirm that it revoked them');
        await sees(page, 'Nobody is signed in');
      } finally {
        remote.stop();
      }
    });
  });
};
