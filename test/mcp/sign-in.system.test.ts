import { afterAll, beforeAll, expect, it } from '@jest/globals';
import type { Browser } from 'playwright-core';
import { type Plane, startPlane } from '#testing';
import { expectAccessible, launch, visit } from '../console/browser.ts';
import { listen } from './listen.ts';
import { startProtectedServer } from './protected-server.ts';
import { httpServer, said } from './support.ts';

let plane: Plane;
let manager: Awaited<ReturnType<Plane['spawn']>>;
let remote: Awaited<ReturnType<typeof startProtectedServer>>;
let browser: Browser;

beforeAll(async () => {
  [remote, browser] = await Promise.all([startProtectedServer(), launch()]);
  const notes = httpServer(remote.url, { oauth: { grant: 'authorization_code' } });
  const acme = {
    agents: { coder: {} },
    network: { allow_private: ['127.0.0.1'] },
    mcp_servers: { notes },
  };
  plane = await startPlane({ config: { tenants: { acme } } });
  manager = await plane.spawn('mcp-manager');
});

afterAll(async () => {
  await browser?.close();
  await plane?.stop();
  remote?.stop();
});

const whoami = (user_id: string) =>
  plane.as('acme', 'coder', { user_id }).call('mcp_notes__whoami');

it('signs two users in at once, each in their own browser', async () => {
  await Promise.all(
    ['ada', 'bo'].map(async (user) => {
      const { page, complaints } = await visit(browser, (await whoami(user)).error.url);
      expect(await page.getByRole('definition').allTextContents()).toEqual([
        user,
        'acme',
        `notes (${new URL(remote.url).host})`,
      ]);
      await expectAccessible(page);
      await page.getByRole('button', { name: 'Continue' }).click();
      await page.getByLabel('Login').fill(`${user}@notes`);
      await page.getByRole('button', { name: 'Continue' }).click();
      await page.getByRole('heading', { name: 'You are signed in to notes' }).waitFor();
      expect(complaints).toEqual([]);
      expect(said(await whoami(user))).toBe(`${user}@notes with [REDACTED]`);
    }),
  );
  expect(remote.seen.tokens.filter((token) => manager.output().includes(token))).toEqual([]);
});

it("lets no other site's form skip the confirmation", async () => {
  const link = (await whoami('cy')).error.url;
  const site = await listen((_request, response) =>
    response
      .setHeader('content-type', 'text/html')
      .end(`<form method="post" action="${link}"><button>Go</button></form>`),
  );
  try {
    const { page } = await visit(browser, site.origin);
    await page.getByRole('button').click();
    await page.getByText('Open the link itself').waitFor();
    expect((await fetch(link)).status).toBe(200);
  } finally {
    site.stop();
  }
});

it('lists and revokes from the command line', async () => {
  const cli = (...words: string[]) => plane.cli(['mcp', 'sign-ins', ...words, '--tenant', 'acme']);
  expect((await cli('revoke', 'notes', 'ada')).stdout).toContain('has revoked');
  const { stdout } = await cli('list');
  expect(stdout).toMatch(/notes +bo /);
  expect(stdout).not.toContain('ada');
});
