import { afterAll, afterEach, beforeAll, expect } from '@jest/globals';
import type { Browser, BrowserContextOptions, Page } from 'playwright-core';
import { type Plane, startPlane } from '#testing';
import { loadServices } from '../../apps/cli/src/services.ts';
import { loopsOf } from '../runs/stage.ts';
import { launch, show, type Visit, visit } from './browser.ts';

const PLATFORM = {
  sandbox: { backend: 'host' },
  prices: { calls: { exec: 0.25, write_file: 0.02, list_files: 0.001 } },
  tools: { rate_limit_per_hour: 0, shell_deny_groups: { network_recon: false } },
};

export type Stage = ReturnType<typeof useStage>;
export type Tenant = ReturnType<typeof tenantAt>;

/** All seven services and one browser, for every suite. After each test, no page may have leaked. */
export function useStage() {
  const visits: (Visit & { key: string })[] = [];
  let browser: Browser;
  let tenants = 0;
  const stage = {
    plane: undefined as unknown as Plane,
    origin: '',
    /** Opens any address in a new browser profile, which must never store or send `key` in a URL. */
    async visit(url: string, key: string, options: BrowserContextOptions = {}): Promise<Visit> {
      const it = await visit(browser, url, options);
      visits.push({ ...it, key });
      return it;
    },
    /** A new tenant. It has the agent `coder`, unless `config` lists others. */
    async tenant(config: object = {}, name = `tenant${(tenants += 1)}`): Promise<Tenant> {
      await stage.plane.apply({ tenants: { [name]: { agents: { coder: {} }, ...config } } });
      return tenantAt(stage, name);
    },
  };
  beforeAll(async () => {
    browser = await launch();
    stage.plane = await startPlane({
      config: { ...PLATFORM, tenants: { other: {} } },
      services: (await loadServices()).filter(({ name }) => !/^(policy|tool-gateway)$/.test(name)),
      env: { TOOLPLANE_TRACE_URL: 'https://traces.acme.example/trace/{trace_id}' },
    });
    stage.origin = stage.plane.gateway.httpUrl!;
  });
  afterAll(async () => {
    await browser?.close();
    await stage.plane?.stop();
  });
  afterEach(() => expectNothingLeaked(visits.splice(0), stage.origin));
  return stage;
}

function tenantAt(stage: Stage, name: string) {
  const { plane, origin } = stage;
  const loops = loopsOf(plane, name);
  const adminKey = plane.keys[name]!.admin_key;
  return {
    name,
    loops,
    coder: loops.as('coder'),
    adminKey,
    /** A view under this tenant, in a new browser profile. */
    async open(view: string, key = adminKey, options: BrowserContextOptions = {}): Promise<Page> {
      return (await stage.visit(`${origin}/console/${name}/${view}#key=${key}`, key, options)).page;
    },
    go: (page: Page, view: string) => show(page, `/console/${name}/${view}`),
    /** What the API answers at a route under this tenant. */
    stored: async (route: string) => (await loops.admin('GET', route)).body,
    async newKey(kind: string, keyName = kind) {
      const { body } = await loops.admin('POST', '/keys', { name: keyName, kind });
      await plane.settle();
      return body;
    },
  };
}

async function expectNothingLeaked(ended: (Visit & { key: string })[], origin: string) {
  const stored = await Promise.all(ended.map(({ context }) => context.storageState()));
  await Promise.all(ended.map(({ context }) => context.close()));
  for (const { key, requests, complaints } of ended) {
    const strays = requests.filter((url) => !url.startsWith(`${origin}/`) || url.includes(key));
    expect({ complaints, strays }).toEqual({ complaints: [], strays: [] });
    expect(JSON.stringify(stored)).not.toContain(key);
  }
}
