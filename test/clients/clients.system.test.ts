import { afterAll, afterEach, beforeAll, describe, it } from '@jest/globals';
import { gatewayService } from '#services/tool-gateway';
import { describeAdapters } from './adapters.suite.ts';
import { type Driver, DRIVERS, startDriver } from './drivers.ts';
import { startFaultProxy } from './fault-proxy.ts';
import { describePython } from './python.suite.ts';
import { outliveGateway, type Scene, SCENARIOS } from './scenarios.suite.ts';
import { SPARE_AGENTS, useStage } from './stage.ts';
import { describeTypeScriptPackage } from './typescript-package.suite.ts';

/* oxlint-disable jest/expect-expect -- the scenarios hold the assertions */

/** A slow machine is no silence. A scenario that loses replies sets a timeout of its own. */
const PATIENT = {
  timeout_ms: 100_000,
  retry: { attempts_max: 1_000, window_ms: 100_000, pause_ms: 10, pause_max_ms: 250 },
};
/** A gateway judges another lost only after a whole lease of its own, so both get this one. */
const SHORT_LEASE = { TOOLPLANE_OWNER_LEASE_MS: '4000' };
const WAYS = Object.keys(DRIVERS).flatMap((name) => [
  [name, 'HTTP'] as const,
  [name, 'NATS'] as const,
]);

const stage = useStage();
const drivers = new Map<string, Driver>();
const spareAgents = [...SPARE_AGENTS];
const endings: (() => unknown)[] = [];

beforeAll(() => Object.keys(DRIVERS).forEach((name) => drivers.set(name, startDriver(name))));
afterAll(() => Promise.all([...drivers.values()].map((driver) => driver.stop())));

async function openScene(name: string, transport: string): Promise<Scene> {
  const { ask } = drivers.get(name)!;
  const { url: natsUrl, client: login } = stage.plane.servers.nats;
  const proxy = await startFaultProxy({ httpUrl: () => stage.httpUrl, natsUrl });
  endings.push(proxy.stop);
  const context = stage.newContext();
  const nats = { servers: proxy.natsUrl, user: login.user, pass: login.password };
  const where = { url: proxy.httpUrl, ...(transport === 'NATS' && { nats }) };
  return {
    stage,
    proxy,
    context,
    marks: (file) => stage.marks(context, file),
    takeAgent: () => [(context.agent_id = spareAgents.pop()!)],
    async connect(options) {
      const connecting = ask('connect', { ...where, key: stage.key, ...PATIENT, ...options });
      await connecting;
      endings.push(() => ask('close', {}, connecting.id));
      return (method, params) => ask(method, { context, ...params }, connecting.id);
    },
  };
}

async function closeScenes() {
  for (const end of endings.splice(0).reverse()) await end();
}

describe('scenarios', () => {
  afterAll(closeScenes);
  const plays = Object.keys(SCENARIOS).flatMap((title) => WAYS.map((way) => [...way, title]));
  it.concurrent.each(plays)('%s over %s: %s', async (name, transport, title) =>
    SCENARIOS[title]!(await openScene(name, transport)),
  );
});

describe('adapters', () => {
  describeAdapters(stage);
});

describe('@toolplane/client', () => {
  describeTypeScriptPackage(stage);
});

describePython(stage);

describe('every client', () => {
  afterEach(closeScenes);
  it('outlives a gateway that is killed', async () => {
    const { plane } = stage;
    const doomed = await plane.spawn('tool-gateway', SHORT_LEASE);
    stage.httpUrl = doomed.httpUrl;
    await plane.gateway.stop();
    const scenes = await Promise.all(WAYS.map(([name, transport]) => openScene(name, transport)));
    await outliveGateway(scenes, async () => {
      await doomed.kill();
      stage.httpUrl = (await plane.start(gatewayService, SHORT_LEASE)).httpUrl!;
    });
  });
});
