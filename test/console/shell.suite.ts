import fs from 'node:fs';
import { describe, expect, it } from '@jest/globals';
import type { Page } from 'playwright-core';
import { expectAccessible, field, NARROW, press, sees, show, WIDE } from './browser.ts';
import type { Stage } from './stage.ts';
import { viewsOf } from './views.ts';
import { useWorld } from './world.ts';

const { TOOLPLANE_SCREENSHOTS: screenshots } = process.env;
const LOOKS = [
  ['light', WIDE],
  ['dark', NARROW],
  ...(screenshots
    ? ([
        ['dark', WIDE],
        ['light', NARROW],
      ] as const)
    : []),
] as const;

export const describeShell = (stage: Stage) =>
  describe('the shell', () => {
    // The master lands at the tenant whose name comes first.
    const world = useWorld(stage, 'acme');

    it.each(LOOKS)(
      'shows every view accessibly: %s, %j',
      async (colorScheme, viewport) => {
        const page = await world.open('', stage.plane.masterKey, { colorScheme, viewport });
        for (const [view, text] of Object.entries(viewsOf(world))) {
          await world.go(page, view);
          await sees(
            view.includes('?open') ? page.getByRole('dialog') : page.getByRole('main'),
            text,
          );
          await page.waitForFunction(() => !document.querySelector('.loading'));
          if (screenshots) {
            fs.mkdirSync(screenshots, { recursive: true });
            const name = view.replace(/=.*/, '').replace(/\W/g, '-') || 'overview';
            await page.screenshot({
              path: `${screenshots}/${viewport.width}-${colorScheme}-${name}.png`,
            });
          }
          expect(await page.getByRole('alert').allInnerTexts()).toEqual([]);
          await expectAccessible(page);
        }
      },
      300_000,
    );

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
      await sees(approver, 'Sign in to Toolplane');

      const agent = await world.open('', (await world.newKey('agent')).key);
      await sees(agent, 'list_files');
      expect(await pagesOf(agent)).toEqual(['Calls']);
      const admin = await world.open('tenants');
      await sees(admin, 'No such page');
      await show(admin, '/console/other/agents');
      await sees(admin, 'This key belongs to the tenant acme.');
    });
  });
