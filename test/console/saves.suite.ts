import { randomBytes } from 'node:crypto';
import { describe, expect, it } from '@jest/globals';
import type { Locator, Page } from 'playwright-core';
import { FIXTURE, stdioServer, untilListed } from '../mcp/support.ts';
import { confirm, expectAccessible, field, NARROW, press, sees } from './browser.ts';
import type { Stage } from './stage.ts';

const LAY_OVER = 'Lay my draft over the new version';
const newSecret = () => randomBytes(12).toString('hex');
const dialog = (page: Page, name: string) => page.getByRole('dialog', { name, exact: true });
const closed = (page: Page) => page.waitForFunction(() => !document.querySelector('dialog'));
const offered = (input: Locator) =>
  input.evaluate(({ list }: HTMLInputElement) => [...list!.options].map(({ value }) => value));

/** Makes the page read everything again, as coming back to its tab does. */
async function refresh(page: Page, route: string) {
  const answer = page.waitForResponse((it) => new URL(it.url()).pathname.endsWith(route));
  await page.evaluate(() => dispatchEvent(new Event('visibilitychange')));
  await (await answer).finished();
}

/** Notes the body of each change that a page sends. */
function writesOf(page: Page) {
  const bodies: unknown[] = [];
  page.on('request', (it) => it.method() === 'PUT' && bodies.push(it.postDataJSON()));
  return bodies;
}

export const describeSaves = (stage: Stage) =>
  describe('saving', () => {
    it('rolls back only what its preview showed, and names the secrets that go', async () => {
      const { name, loops, open, stored } = await stage.tenant();
      const [{ revision }] = (await stage.plane.http('GET', `/v1/admin/history?tenant=${name}`))
        .body.items;
      const hook = { url: 'https://hook.example', headers: { 'X-Token': newSecret() } };
      await loops.admin('PUT', '/hooks/review', { ...hook, enabled: false });
      const page = await open(`history?open=${revision}.${name}`);
      const label = 'Return to this revision';
      const question = dialog(page, label);

      await page.route('**/rollback', (route) => route.abort(), { times: 1 });
      await press(page, label);
      await question.getByRole('alert').waitFor();
      expect(await question.getByRole('button', { name: label }).isDisabled()).toBe(true);
      await press(question, 'Try again');
      await sees(question, 'headers.X-Token is a secret, which this rollback removes for good');

      await loops.admin('PUT', '/agents/theirs', {});
      await refresh(page, '/history');
      await press(question, label);
      await sees(question, 'Nothing was done');
      await sees(question, 'agents.theirs');
      await expectAccessible(page);
      expect((await stored('/agents')).items).toHaveLength(2);
      await press(question, label);
      await closed(page);
      expect((await stored('')).value).toEqual({ agents: { coder: {} } });
    });

    it('opens a revision that is not among those listed', async () => {
      const { name, loops, open, go } = await stage.tenant();
      const { revision } = (await loops.admin('PUT', '/agents/earlier', {})).body;
      await loops.admin('PUT', '/agents/later', {});
      const page = await open('keys');
      await page.route('**/history?*', (route) =>
        route.continue({ url: `${route.request().url()}&page_size=1` }),
      );
      await go(page, `history?open=${revision}.${name}`);
      await sees(dialog(page, `Revision ${revision}`), 'agents.earlier');
      expect(await page.locator('tbody tr').count()).toBeLessThan(2);
      await go(page, `history?open=999999.${name}`);
      await sees(page.getByRole('alert'), 'no such revision');
    });

    it('removes no agent that changed while the question was open', async () => {
      const { loops, open, stored } = await stage.tenant();
      const page = await open('agents/coder');
      await press(page, 'Remove');
      await loops.admin('PATCH', '/agents/coder', { description: 'Needed after all' });
      await refresh(page, '/agents/coder');
      await sees(page, 'Needed after all');
      await press(dialog(page, 'Remove'), 'Remove');
      await page.getByRole('alert').waitFor();
      expect((await stored('/agents')).items).toHaveLength(1);
      await confirm(page, 'Remove');
      expect((await stored('/agents')).items).toEqual([]);
    });

    it("overwrites no secret unseen, and takes Enter for the end of one's value", async () => {
      const { open, go, stored, newKey } = await stage.tenant({ secrets: { token: newSecret() } });
      const version = async () => (await stored('/secrets/token')).version;
      const first = await version();
      const ada = await open('secrets?open=token');
      const bo = await open('secrets?new=1', (await newKey('admin', 'bo')).key);
      await field(ada, 'Value').waitFor();
      await field(bo, 'Name').fill('token');
      await field(bo, 'Value').fill(newSecret());
      await press(bo, 'Create');
      await sees(bo.getByRole('alert'), 'exists');
      expect(await version()).toBe(first);

      await press(bo, 'Close');
      await press(bo, 'Discard');
      await go(bo, 'secrets?open=token');
      const [sent, value] = [writesOf(bo), newSecret()];
      await field(bo, 'Value').fill(`${value}\n`);
      await bo.keyboard.press('Enter');
      await closed(bo);
      expect(sent).toEqual([{ value }]);
      const second = await version();

      await refresh(ada, '/secrets/token');
      await field(ada, 'Value').fill(newSecret());
      await sees(ada, 'Someone else has replaced a secret here');
      const refusal = ada.waitForResponse((it) => it.request().method() === 'PUT');
      await press(ada, 'Replace');
      expect((await refusal).status()).toBe(409);
      expect(await version()).toBe(second);
      await press(ada, LAY_OVER);
      await press(ada, 'Replace');
      await closed(ada);
      expect(await version()).not.toBe(second);
    });

    it("offers a server's tools, and lifts a grant's limit only when told to", async () => {
      const agent_grants = { coder: { tool_allow: ['pid'] } };
      const docs = stdioServer([FIXTURE, 'stdio'], { agent_grants });
      const { coder, open, go, stored } = await stage.tenant({ mcp_servers: { docs } });
      const grants = async () => (await stored('/mcp-servers/docs')).value.agent_grants;
      await untilListed(coder, 'mcp_docs__pid');
      const page = await open('mcp?open=docs');
      await page.locator('option[value=mcp_docs__announce]').first().waitFor({ state: 'attached' });
      expect(await offered(field(page, 'tool_allow'))).not.toContain('read_file');
      await press(page, 'Remove pid from tool_allow');
      await sees(dialog(page, 'Lift this limit?'), 'covers every tool of the server');
      await page.keyboard.press('Enter');
      await press(page, 'Save');
      await closed(page);
      expect(await grants()).toEqual(agent_grants);

      await go(page, 'mcp?open=docs');
      await press(page, 'Remove pid from tool_allow');
      await press(page, 'Lift it');
      await sees(page, 'With no entry, this covers every tool of the server.');
      await press(page, 'Save');
      await closed(page);
      expect(await grants()).toEqual({ coder: {} });
    });

    it('asks before every other list is emptied into "everything"', async () => {
      const { open, go, stored } = await stage.tenant({
        agents: { coder: { tools: { allow: ['edit'] }, sandbox: { allowed_domains: ['a.test'] } } },
        tools: { rules: [{ name: 'edits', tools: ['edit'], verdict: 'allow' }] },
        hooks: [{ name: 'review', tools: ['edit'], enabled: false }],
        keys: { loop: { key: `sha256:${randomBytes(32).toString('hex')}`, agent_ids: ['coder'] } },
        settings: {
          web_fetch: { allowed_domains: ['a.test'] },
          read_image: { providers: [{ provider: 'openai' }] },
        },
      });
      const page = await open('');
      for (const [view, entry] of [
        ['policy?open=edits', 'edit from tools'],
        ['policy/hooks?open=review', 'edit from tools'],
        ['policy/limits', 'coder from agent_ids'],
        ['tools?open=web_fetch', 'a.test from allowed_domains'],
        ['tools?open=read_image', 'item 1 of providers'],
        ['agents/coder/policy', 'edit from allow'],
      ] as const) {
        await go(page, view);
        await press(page, `Remove ${entry}`);
        await press(dialog(page, 'Lift this limit?'), 'Keep the entry');
      }
      // Left out, it would take the hosts of the level above.
      await press(page, 'Remove a.test from allowed_domains');
      await press(page, 'Save');
      await sees(page, 'None yet.');
      expect((await stored('/agents/coder')).value).toEqual({
        tools: { allow: ['edit'] },
        sandbox: { allowed_domains: [] },
      });
    });

    it("hides a user's credential, and neither drops nor replaces one unasked", async () => {
      const { loops, open, stored } = await stage.tenant({ secure_cli: [{ binary_name: 'gh' }] });
      await loops.admin('PUT', '/secure-cli/gh/credentials/u1', { env: { OLD_KEY: newSecret() } });
      const page = await open('tools/clis?open=gh', undefined, { viewport: NARROW });
      await page.getByText("Users' own credentials").click();
      await press(page, "Set a user's credential");
      const form = dialog(page, "A user's credential");
      await field(form, 'User id').fill('u1');
      await sees(form, 'u1 has a credential here (OLD_KEY)');
      await form.locator('summary', { hasText: 'env' }).click();
      await field(form, 'Add to env').fill('GH_TOKEN');
      await page.keyboard.press('Enter');
      const [sent, token] = [writesOf(page), newSecret()];
      await field(form, 'GH_TOKEN').fill(token);
      await page.keyboard.press('Enter');
      const shownAs = await field(form, 'GH_TOKEN').evaluate((it) =>
        getComputedStyle(it).getPropertyValue('-webkit-text-security'),
      );
      expect(shownAs).toBe('disc');
      expect(await form.evaluate((it) => it.matches(':modal'))).toBe(true);
      await expectAccessible(page);
      await page.keyboard.press('Escape');
      await press(page, 'Keep editing');
      await press(form, 'Replace the credential');
      await sees(page, 'Saved the credential of u1.');
      expect(sent).toEqual([{ env: { GH_TOKEN: token } }]);
      const { items } = await stored('/secure-cli/gh/credentials');
      expect(items).toMatchObject([{ user_id: 'u1', names: ['GH_TOKEN'] }]);

      await press(page, "Set a user's credential");
      await field(form, 'User id').fill('u2');
      await press(form, 'JSON');
      await field(form, 'Credential as JSON').fill(JSON.stringify({ env: { MY_KEY: token } }));
      await loops.admin('PUT', '/secure-cli/gh/credentials/u2', { env: { HIS_KEY: newSecret() } });
      await page.keyboard.press('Control+Enter');
      await press(form, LAY_OVER);
      await sees(form, 'u2 has a credential here (HIS_KEY)');
      await press(form, 'Replace the credential');
      await sees(page, 'Saved the credential of u2.');

      const forHost = { credential_type: 'pat', host_scope: 'git.example', token: newSecret() };
      await loops.admin('PUT', '/secure-cli/gh/credentials/u2', forHost);
      await press(page.getByRole('listitem').filter({ hasText: 'MY_KEY' }), 'Remove');
      await press(dialog(page, 'Remove'), 'Remove');
      await sees(page, 'Removed.');
      const left = (await stored('/secure-cli/gh/credentials')).items;
      expect(left.filter((it) => it.user_id === 'u2')).toMatchObject([
        { host_scope: 'git.example' },
      ]);
    });

    it('sends no rule on Enter, and takes a half-typed entry along on a click', async () => {
      const { open, go, stored } = await stage.tenant();
      const page = await open('policy?new=1');
      const sent = writesOf(page);
      await field(page, 'verdict').selectOption('ask');
      await field(page, 'Name').fill('edits');
      await page.keyboard.press('Enter');
      await sees(page, 'this rule matches every call');
      await field(page, 'tools').fill('edit');
      await press(page, 'Create');
      await closed(page);
      const rule = { name: 'edits', verdict: 'ask', tools: ['edit'] };
      expect(sent).toEqual([rule]);

      await go(page, 'policy?open=edits');
      await field(page, 'tools').fill('exec');
      await page.keyboard.press('Control+Enter');
      await closed(page);
      expect((await stored('/rules/edits')).value).toEqual({ ...rule, tools: ['edit', 'exec'] });
    });

    it("lays a draft over another administrator's version, or their removal", async () => {
      const agents = { coder: { tools: { deny: ['exec'] } }, writer: {} };
      const teams = { docs: { lead: 'coder' } };
      const { loops, open, go, stored, newKey } = await stage.tenant({ agents, teams });
      const ada = await open('agents/coder/policy');
      const bo = await open('agents/coder/policy', (await newKey('admin', 'bo')).key);
      for (const [page, who, tool] of [
        [ada, 'Ada', 'edit'],
        [bo, 'Bo', 'glob'],
      ] as const) {
        await field(page, 'description').fill(who);
        await field(page, 'deny').fill(tool);
      }
      await press(bo, 'Save');
      await sees(bo, 'None yet.');
      await press(ada, 'Save');
      await sees(ada.getByRole('alert'), 'take the place of their description');
      await expectAccessible(ada);
      await press(ada, LAY_OVER);
      expect((await stored('/agents/coder')).value.description).toBe('Bo');
      await press(ada, 'Save');
      await sees(ada, 'None yet.');
      expect((await stored('/agents/coder')).value).toEqual({
        description: 'Ada',
        tools: { deny: ['exec', 'glob', 'edit'] },
      });

      await go(ada, 'board/teams?open=docs');
      await field(ada, 'members').fill('writer');
      await loops.admin('DELETE', '/teams/docs');
      await press(ada, 'Save');
      await press(ada, 'Keep my draft, to create it again');
      await press(ada, 'Create');
      await closed(ada);
      expect((await stored('/teams/docs')).value).toEqual({ lead: 'coder', members: ['writer'] });
    });

    it('keeps a draft of which only an entry is being typed, when a refresh finds it removed', async () => {
      const [agents, teams] = [{ coder: {}, writer: {} }, { docs: { lead: 'coder' } }];
      const { loops, open, stored } = await stage.tenant({ agents, teams });
      const page = await open('board/teams?open=docs');
      await field(page, 'members').fill('writer');
      await loops.admin('DELETE', '/teams/docs');
      await refresh(page, '/teams/docs');
      await sees(page, 'There is no team docs.');
      expect(await field(page, 'lead').inputValue()).toBe('coder');
      await press(page, 'Save');
      await press(page, 'Keep my draft, to create it again');
      await press(page, 'Create');
      await closed(page);
      expect((await stored('/teams/docs')).value).toEqual({ lead: 'coder', members: ['writer'] });
    });

    it('asks before Escape, a tab, Back, a reload or signing out throws a draft away', async () => {
      const { open } = await stage.tenant();
      const page = await open('policy');
      const warning = dialog(page, 'Discard your changes?');
      await page.getByRole('link', { name: 'New rule' }).click();
      await field(page, 'reason').fill('Mine');
      for (const _ of [1, 2, 3]) {
        await page.keyboard.press('Escape');
        await warning.waitFor();
        await page.keyboard.press('Escape');
        await warning.waitFor({ state: 'detached' });
      }
      expect(await field(page, 'reason').isVisible()).toBe(true);
      await page.evaluate(() => history.back());
      await press(warning, 'Discard');
      await closed(page);

      await page.getByRole('link', { name: 'Lists and limits' }).click();
      const secret = newSecret();
      await field(page, 'scrub_values').fill(secret);
      await page.getByRole('link', { name: 'Hooks' }).click();
      await press(warning, 'Keep editing');
      await press(page, 'Sign out');
      await press(warning, 'Keep editing');
      await sees(page, '******** (new)');
      expect(await page.content()).not.toContain(secret);
      const asked = page.waitForEvent('dialog');
      await page.evaluate(() => void setTimeout(() => location.reload()));
      expect((await asked).type()).toBe('beforeunload');
      await (await asked).dismiss();
      await press(page, 'Discard');
      await page.getByRole('link', { name: 'Hooks' }).click();
      await sees(page, 'No hooks yet');
      await page.getByRole('link', { name: 'Lists and limits' }).click();
      await field(page, 'description').fill('Mine');
      await press(page, 'Sign out');
      await press(warning, 'Discard');
      await sees(page, 'Sign in to Toolplane');
    });

    it('keeps a question and its note when its row goes', async () => {
      const tools = { rules: [{ name: 'ask', tools: ['datetime'], verdict: 'ask' }] };
      const { coder, open } = await stage.tenant({ tools });
      await coder.call('datetime', {}, { call_id: 'held', wait_ms: 0 });
      const page = await open('approvals');
      await press(page, 'Reject');
      const note = dialog(page, 'Reject').getByRole('textbox');
      await note.fill('Not today');
      await coder.ask('calls.cancel', { call_id: 'held' });
      await refresh(page, '/approvals');
      await sees(page, 'No call is waiting');
      await page.keyboard.press('Escape');
      await press(page, 'Keep editing');
      expect(await note.inputValue()).toBe('Not today');
    });

    it('sends empty text', async () => {
      const { open } = await stage.tenant();
      const page = await open('playground?tool=write_file&agent_id=coder');
      await field(page, 'path').fill('empty.txt');
      await press(page, 'Set content to empty text');
      const call = page.waitForRequest('**/tools/call');
      await press(page, 'Run');
      expect((await call).postDataJSON().args).toEqual({ path: 'empty.txt', content: '' });
      expect(await (await (await call).response())!.json()).toMatchObject({ is_error: false });
    });
  });
