import { once } from 'node:events';
import { mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, it } from '@jest/globals';
import { mcpManagerService } from '#services/mcp-manager';
import { supervisorService } from '#services/subagent-supervisor';
import { boardService } from '#services/team-board';
import { type Plane, startPlane } from '#testing';
import { linesOf, stdioServer, untilListed } from './support.ts';

const PREFIX = process.env.TOOLPLANE_CONFORMANCE_DIR ?? '/opt/toolplane-conformance';
const PLAYWRIGHT = join(PREFIX, 'browser/node_modules/@playwright/mcp/cli.js');
const folder = mkdtempSync(join(tmpdir(), 'browser-'));

/** /?as=name signs in, with a cookie that a profile keeps. */
const site = createServer(({ url, headers }, response) => {
  const given = new URL(url!, 'http://site').searchParams.get('as');
  if (given) response.setHeader('set-cookie', `name=${given}; Max-Age=86400`);
  const name = given ?? headers.cookie?.slice('name='.length) ?? 'nobody';
  response.setHeader('content-type', 'text/html').end(`<h1>Signed in as ${name}</h1>`);
});

let plane: Plane;
let origin: string;

beforeAll(async () => {
  await once(site.listen(0, '127.0.0.1'), 'listening');
  origin = `http://127.0.0.1:${(site.address() as AddressInfo).port}`;
  const launchOptions = {
    executablePath: '/usr/bin/chromium',
    args: ['--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1'],
  };
  const settings = join(folder, 'playwright.json');
  writeFileSync(settings, JSON.stringify({ browser: { browserName: 'chromium', launchOptions } }));
  const web = stdioServer([PLAYWRIGHT, '--headless', '--no-sandbox', '--config', settings]);
  const tenant = {
    agents: { coder: {} },
    network: { allow_private: ['127.0.0.1'] },
    mcp_servers: { web },
  };
  plane = await startPlane({
    config: { tenants: { acme: tenant, other: tenant } },
    services: [mcpManagerService, supervisorService, boardService],
  });
  await plane.start(mcpManagerService);
  for (const name of ['acme', 'other']) {
    await untilListed(plane.as(name, 'coder'), 'mcp_web__browser_snapshot');
  }
});

afterAll(async () => {
  await plane?.stop();
  site.close().closeAllConnections();
  rmSync(folder, { recursive: true });
});

function browserOf(tenant: string, user_id: string) {
  const call = (tool: string, args = {}) =>
    plane.as(tenant, 'coder', { user_id }).call(`mcp_web__browser_${tool}`, args);
  const look = async (): Promise<string> => (await call('snapshot')).for_llm;
  const visit = async (query = '') => (await call('navigate', { url: origin + query })) && look();
  return { call, look, visit };
}

const [ada, bo, namesake] = [
  browserOf('acme', 'ada'),
  browserOf('acme', 'bo'),
  browserOf('other', 'ada'),
];

const browserCount = () =>
  readdirSync('/proc')
    .map((pid) => linesOf(`/proc/${pid}/cmdline`).join())
    .filter((line) => line.includes(plane.env.TOOLPLANE_WORKSPACE_ROOT))
    .filter((line) => line.includes('--remote-debugging') && !line.includes('--type=')).length;

it("shows nobody another's page or sign-in", async () => {
  expect(await ada.visit('?as=ada')).toContain('Signed in as ada');
  for (const stranger of [bo, namesake]) {
    expect(await stranger.look()).toContain('about:blank');
    expect(await stranger.visit()).toContain('Signed in as nobody');
  }
  expect(await ada.visit()).toContain('Signed in as ada');
});

it('takes a screenshot with no arguments', async () => {
  expect((await ada.call('take_screenshot')).media).toMatchObject([{ mime_type: 'image/png' }]);
});

it("saves a named screenshot where read_file's user finds it, and nobody else", async () => {
  expect((await ada.call('take_screenshot', { filename: 'page.png' })).is_error).toBe(false);
  const filesOf = async (user_id: string) =>
    (await plane.as('acme', 'coder', { user_id }).call('list_files')).for_llm;
  expect(await filesOf('ada')).toContain('page.png');
  expect(await filesOf('bo')).not.toContain('page.png');
});

it("ends an erased user's browser, and removes its profile", async () => {
  expect(browserCount()).toBe(3);
  await plane.http('POST', '/v1/admin/tenants/acme/erasures', { body: { user_id: 'ada' } });
  expect(browserCount()).toBe(2);
  expect(await ada.visit()).toContain('Signed in as nobody');
});

it('says that the page is lost when the server is started again', async () => {
  await bo.visit('?as=bo');
  await plane.apply({ tenants: { acme: { mcp_servers: { web: { scope: 'session' } } } } });
  expect(await bo.look()).toMatch(/started afresh[^]*about:blank/);
});
