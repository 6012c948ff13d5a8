import { afterAll, beforeAll, expect } from '@jest/globals';
import { supervisorService } from '#services/subagent-supervisor';
import { type Plane, startPlane, TestClock } from '#testing';

const CHAT = { channel: 'telegram', chat_id: '100' };
const AGENTS = { main: {}, helper: {}, third: {} };

/** Plays a tenant's agent loops. */
export function loopsOf(plane: Plane, tenant: string, key = plane.keys[tenant]!.api_key) {
  const ask = (subject: string, body = {}) => plane.request(subject, body, key);
  const held = ({ run_id, lease }) => ({ run_id, lease });
  const as = (agent: string, context = {}) => plane.as(tenant, agent, { ...CHAT, ...context }, key);
  return {
    tenant,
    ask,
    as,
    main: as('main'),
    within: (run, changes = {}) => as(run.context.agent_id, { ...run.context, ...changes }),
    /** The run that is ready now, if any. */
    peek: async (body = {}) => (await ask('runs.claim', body)).run,
    claim: async (body = {}) => {
      const reply = await ask('runs.claim', { wait_ms: 30_000, ...body });
      expect(reply).toHaveProperty('run');
      return reply.run;
    },
    renew: (run) => ask('runs.renew', held(run)),
    finish: (run, ending: object = { result: 'done' }) =>
      ask('runs.finish', { ...held(run), ...ending }),
    admin: (method: string, route: string, body?: object) =>
      plane.http(method, `/v1/admin/tenants/${tenant}${route}`, { body }),
    /** A file, as a loop downloads it. */
    download: async ({ path }, { agent_id = 'main', user_id = 'u1' } = {}) => {
      const route = `/v1/files/${encodeURI(path)}?agent_id=${agent_id}&user_id=${user_id}`;
      const { status, body } = await plane.http('GET', route, { key });
      return status === 200 ? body : status;
    },
    /** Claims and acknowledges every delivery that is ready. */
    deliveries: async (body = {}) => {
      const all: any[] = [];
      for (;;) {
        const { delivery, error } = await ask('deliveries.claim', body);
        expect(error).toBeUndefined();
        if (!delivery) return all;
        all.push(delivery);
        expect(await ask('deliveries.ack', delivery)).toEqual({ state: 'delivered' });
      }
    },
  };
}

/** One plane for a file, with two supervisors, and a new tenant for each test that asks. */
export function useStage() {
  let tenants = 0;
  const stage = {
    clock: new TestClock(),
    plane: undefined as unknown as Plane,
    async tenant(config = {}) {
      const name = `tenant${(tenants += 1)}`;
      await stage.plane.apply({ tenants: { [name]: { agents: AGENTS, ...config } } });
      return loopsOf(stage.plane, name);
    },
  };
  beforeAll(async () => {
    const services = [supervisorService, supervisorService];
    stage.plane = await startPlane({ services, clock: stage.clock });
  });
  afterAll(() => stage.plane?.stop());
  return stage;
}

export const failure = (code: string, text = '') => ({
  error: { code, message: expect.stringContaining(text) },
});

/** The path of a kept copy of that file. */
export const copyOf = (path: string) =>
  expect.stringMatching(`^\\.(sent|attached)-[\\w-]+/${path}$`);

export const times = <Value>(count: number, work: (index: number) => Promise<Value>) =>
  Promise.all(Array.from({ length: count }, (_, index) => work(index)));
