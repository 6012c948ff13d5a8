import { afterAll, beforeAll, expect, it } from '@jest/globals';
import type { Browser, Page } from 'playwright-core';
import { expectGoodLooks, launch, poll, sees, visit } from '../console/browser.ts';
import { type Stage, startStage } from './stage.ts';

let stage: Stage;
let browser: Browser;

beforeAll(async () => {
  [browser, stage] = await Promise.all([launch(), startStage()]);
}, 120_000);
afterAll(async () => {
  await browser?.close();
  await stage?.stop();
});

const button = (page: Page, name: string | RegExp) =>
  page.getByRole('button', { name, exact: true });

async function signIn(login: string, view: string) {
  const visited = await visit(browser, `${stage.url}/console/acme/${view}`);
  await button(visited.page, /^Continue with/).click();
  await visited.page.getByLabel('Login').fill(login);
  await button(visited.page, 'Continue').click();
  return visited;
}

async function hold(call_id: string) {
  const token = await stage.tokenOf('bo', ['staff'], { email: 'bo@example.com' });
  const args = { path: 'held', content: call_id };
  await stage.loop(token).call('write_file', args, { call_id, wait_ms: 0 });
}

it('signs a person in at the view that they came for, names them, and signs them out', async () => {
  await hold('in-browser');
  const { page, requests, complaints } = await signIn('ada', 'approvals');
  await sees(page, 'bo@example.com');
  expect(page.url()).toBe(`${stage.url}/console/acme/approvals`);
  await button(page, 'Approve').click();
  await page.getByRole('dialog').getByRole('button', { name: 'Approve' }).click();
  await sees(page, 'No call is waiting');
  const { body } = await stage.plane.http('GET', '/v1/admin/tenants/acme/calls/in-browser');
  expect(body.events[1].data.by).toBe('ada@example.com');

  const key = (await page.evaluate(() => sessionStorage.getItem('toolplane.key')))!;
  expect((await stage.whoami(key)).status).toBe(200);
  await button(page, 'Sign out').click();
  await page.getByRole('link', { name: /^sign out of/ }).waitFor();
  await button(page, /^Continue with/).waitFor();
  await expectGoodLooks(page, 'sign-in', { whole: true });
  expect((await stage.whoami(key)).status).toBe(401);
  expect([complaints, requests.filter((url) => url.includes(key))]).toEqual([[], []]);
});

it("shows the master who gets which role, and a binding changed there reaches a viewer's sign-in", async () => {
  await hold('for-viewer');
  const { page, complaints } = await signIn('vic', 'approvals');
  await sees(page, 'for-viewer');
  expect(await button(page, 'Approve').count()).toBe(0);

  const master = await visit(
    browser,
    `${stage.url}/console/acme/platform/sign-in#key=${stage.plane.masterKey}`,
  );
  await sees(master.page, 'Offered at sign-in');
  await sees(master.page, `${stage.url}/auth/callback`);
  await expectGoodLooks(master.page, 'company-bindings');
  const binding = master.page.getByRole('row', { name: '"viewer" in claims.groups' });
  await master.page.getByLabel('role', { exact: true }).nth(2).selectOption('approver');
  await button(master.page, 'Save').click();
  await binding.getByText('approver').waitFor();
  expect(await master.page.content()).not.toContain(stage.issuer.client_secret);

  await stage.plane.settle();
  await poll(page);
  await button(page, 'Approve').waitFor();
  await sees(page.locator('.account'), 'approver');
  // Someone can still sign in, so the save kept the client's secret.
  await sees((await signIn('ada', '')).page, 'ada@example.com');
  expect([complaints, master.complaints]).toEqual([[], []]);
});

it('tells someone with no binding why they are not let in', async () => {
  const { page } = await signIn('stranger', '');
  await sees(page, /No binding .* matches stranger/);
  expect(await page.evaluate(() => sessionStorage.getItem('toolplane.key'))).toBeNull();
});

it("is not signed in by a link that carries someone else's answer", async () => {
  const body = { issuer: stage.provider.issuer };
  const { url } = (await stage.plane.http('POST', '/auth/begin', { body })).body;
  const { page } = await visit(browser, (await stage.provider.signIn(url, 'ada')).href);
  await sees(page, 'began in another tab');
  expect(await page.evaluate(() => sessionStorage.getItem('toolplane.key'))).toBeNull();
});
