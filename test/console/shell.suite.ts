import { beforeAll, describe, expect, it } from '@jest/globals';
import type { Page } from 'playwright-core';
import { confirm, expectAccessible, expectGoodLooks, field, poll, press, sees } from './browser.ts';
import type { Stage } from './stage.ts';
import { allViews, visitView } from './views.ts';
import { useWorld } from './world.ts';

/** All that a viewer may press. None of it changes anything. */
const READING = /^(Close|Copy .*|Pause|Load more|\d+[hd]|By \w+|Verify|Export)$/;
const NOT_FOR_VIEWERS = /^(playground|tenants|platform)|new=/;
/** Where a view's usual text is a part of a form or a button. */
const READ_ONLY_TEXTS = {
  'agents/coder/policy': 'web_fetch',
  'policy?open=releases-need-a-person': 'startsWith',
  'policy/limits': 'Product engineering',
  'tools?open=exec': 'Nothing is set',
  'tools/custom?open=count_words': 'wc -w',
  'tools/clis?open=gh': 'git.acme.example',
  keys: 'local admin',
  'secrets?open=tools.web.brave.api_key': 'Nobody can read',
};

export const describeShell = (stage: Stage) =>
  describe('the shell', () => {
    // The master lands at the tenant whose name comes first.
    const world = useWorld(stage, 'acme');

    let views: [view: string, text: string][];
    beforeAll(async () => void (views = Object.entries(await allViews(world))));

    it('shows every view accessibly, light and wide, and dark and narrow', async () => {
      const page = await world.open('', stage.plane.masterKey);
      for (const [view, text] of views) {
        await visitView(world, page, view, text);
        expect(await page.getByRole('alert').allInnerTexts()).toEqual([]);
        const name = view.replace(/=.*/, '').replace(/\W/g, '-') || 'overview';
        await expectGoodLooks(page, name, { whole: view === '' });
      }
      const linked = await page
        .getByRole('navigation', { name: 'Pages' })
        .getByRole('link')
        .evaluateAll((links) =>
          links.map((link) => link.getAttribute('href')!.split('/')[3] ?? ''),
        );
      expect(new Set(views.map(([view]) => view.split(/[/?]/)[0]))).toEqual(new Set(linked));
    }, 600_000);

    it('shows a viewer no button, field or link that cannot work, in any view', async () => {
      const page = await world.open('', (await world.newKey('viewer')).key);
      const faults: string[] = [];
      page.on('response', (it) => it.status() === 403 && faults.push(`refused: ${it.url()}`));
      for (const [view, text] of views.filter(([it]) => !NOT_FOR_VIEWERS.test(it))) {
        await visitView(world, page, view, READ_ONLY_TEXTS[view] ?? text);
        const { buttons, links, fields } = await page.evaluate(() => {
          const all = (selector: string) => [...document.querySelectorAll(selector)];
          const nameOf = (it: Element) => it.ariaLabel ?? it.textContent!.trim();
          return {
            buttons: all('main button').map(nameOf),
            links: all('a[href^="/console"]').map((it) => it.getAttribute('href')!),
            fields: all('form :is(input, select, textarea), [role=switch]:enabled').map(
              (it) => it.outerHTML,
            ),
          };
        });
        const offered = [
          ...buttons.filter((name) => !READING.test(name)),
          ...links.filter((to) => NOT_FOR_VIEWERS.test(to.replace('/console/acme/', ''))),
          ...fields,
          ...(await page.getByRole('alert').allInnerTexts()),
        ];
        faults.push(...offered.map((it) => `${view}: ${it}`));
      }
      expect(faults).toEqual([]);
      await visitView(world, page, 'keys', 'local admin');
      await world.go(page, 'keys?new=1');
      expect(await page.getByRole('dialog').count()).toBe(0);
    }, 300_000);

    it("offers a tenant's administrator nothing that needs a master key", async () => {
      const page = await world.open('agents/lead/policy');
      const choicesOf = (label: string) => field(page, label).locator('option').allTextContents();
      await page.locator('summary', { hasText: /^sandbox/ }).click();
      const sandbox = page.getByRole('group', { name: 'sandbox' });
      await field(page, 'backend').waitFor();
      const withheld = await sandbox
        .locator('.property', { hasText: 'Only a master key can set this.' })
        .locator('.mono')
        .allTextContents();
      const values = {
        allowed_domains: ['a.example'],
        read_paths: ['/srv'],
        user: '1:1',
        runtime_class: 'a',
      };
      expect(withheld.sort()).toEqual(Object.keys(values).sort());
      expect(await choicesOf('backend')).toEqual(['Not set', 'landlock', 'docker', 'kubernetes']);
      expect(await choicesOf('network_enabled')).toEqual(['Not set', 'false']);
      for (const entry of Object.entries({ ...values, backend: 'host', network_enabled: true })) {
        const body = { sandbox: Object.fromEntries([entry]) };
        const refusal = await stage.plane.http('PATCH', '/v1/admin/tenants/acme/agents/lead', {
          key: world.adminKey,
          body,
        });
        expect(refusal.body.error.message).toContain('needs a master key');
      }
      await sandbox.getByText('read_paths').scrollIntoViewIfNeeded();
      await expectGoodLooks(page, 'master-only');

      await visitView(world, page, 'mcp?new=1', 'transport');
      expect(await choicesOf('transport')).not.toContain('stdio');
      await visitView(
        world,
        page,
        'mcp?open=docs',
        'Only a master key can add to it or change it.',
      );
      expect(await choicesOf('transport')).toContain('stdio');
      await visitView(world, page, 'tools/clis?open=gh', 'binary_path');
      expect(await field(page, 'binary_path').count()).toBe(0);
      const links = await page.locator('aside nav a').allTextContents();
      expect(links.filter((name) => /Tenants|Platform/.test(name))).toEqual([]);
    });

    it("leads a key from another tenant's address to its own, with links that work", async () => {
      const { page } = await stage.visit(
        `${stage.origin}/console/other/agents/old?open=exec`,
        world.adminKey,
      );
      await field(page, 'Key').fill(world.adminKey);
      await press(page, 'Sign in');
      await sees(page, 'This key belongs to the tenant acme, so you see that and not other.');
      await page.getByRole('link', { name: 'writer' }).waitFor();
      expect(page.url()).toBe(`${stage.origin}/console/acme/agents`);
      expect(await page.locator('a[href*="/other"]').count()).toBe(0);
      expect(await field(page, 'Tenant').locator('option').allInnerTexts()).toEqual(['acme']);
    });

    it("tells a disabled tenant's administrator, and offers to enable it only if they can", async () => {
      const tenant = await stage.tenant();
      const disable = (key?: string) =>
        stage.plane.http('PATCH', `/v1/admin/tenants/${tenant.name}`, {
          key,
          body: { enabled: false },
        });
      await disable(tenant.adminKey);
      const page = await tenant.open('keys');
      await sees(page, `${tenant.name} is disabled.`);
      await expectGoodLooks(page, 'disabled');
      await confirm(page, 'Enable the tenant');
      await page.getByText('is disabled.').waitFor({ state: 'detached' });
      await disable();
      await poll(page);
      await sees(page, 'Only a master key can enable it again.');
      expect(await page.getByRole('button', { name: 'Enable the tenant' }).count()).toBe(0);
    });

    it('shows a view whose address gets its slash back while it is being trimmed', async () => {
      const page = await world.open('calls');
      await sees(page.getByRole('main'), 'tool failed');
      await page.evaluate(() => {
        const replaceState = history.replaceState.bind(history);
        history.replaceState = (...trimmed) => {
          history.replaceState = replaceState;
          replaceState(...trimmed);
          queueMicrotask(() => {
            history.pushState(null, '', '/console/acme/');
            dispatchEvent(new PopStateEvent('popstate'));
          });
        };
      });
      await world.go(page, '');
      await sees(page.getByRole('main'), 'Busiest tools');
      expect(await page.getByRole('heading', { level: 1 }).innerText()).toBe('Overview');
    });

    it('signs in by the printed link, shares the session with a new tab, and signs out of both', async () => {
      const key = stage.plane.masterKey;
      const it = await stage.visit((await stage.plane.cli(['console'])).stdout.trim(), key);
      await sees(it.page, 'Busiest tools');
      expect(it.page.url()).toBe(`${stage.origin}/console/acme`);
      const tab = await it.context.newPage();
      const response = await tab.goto(`${stage.origin}/console/other/agents`);
      expect(response!.headers()['content-security-policy']).toMatch(
        /^default-src 'none'; script-src 'self';/,
      );
      await sees(tab, 'No agents yet');
      await press(tab, 'Sign out');
      await sees(it.page, 'Sign in to Toolplane');
      await field(it.page, 'Key').fill('not-a-key');
      await press(it.page, 'Sign in');
      await it.page.getByRole('alert').waitFor();
      await expectAccessible(it.page);
    });

    it('shows each kind of key its own pages, and signs out one that is revoked', async () => {
      const { key, info } = await world.newKey('approver');
      const approver = await world.open('', key);
      await sees(approver, 'release/notes.md');
      const pagesOf = (page: Page) =>
        page.getByRole('navigation', { name: 'Pages' }).getByRole('link').allInnerTexts();
      expect(await pagesOf(approver)).toEqual([expect.stringContaining('Approvals')]);
      await world.loops.admin('DELETE', `/keys/${info.id}`);
      await stage.plane.settle();
      await poll(approver);
      await sees(approver, 'Sign in to Toolplane');

      const agent = await world.open('', (await world.newKey('agent')).key);
      await sees(agent, 'list_files');
      expect(await pagesOf(agent)).toEqual(['Calls']);
      const admin = await world.open('tenants');
      await sees(admin, 'No such page');
    });
  });
