import { jetstreamManager } from '@nats-io/jetstream';
import { isOk, persist } from './caller.ts';
import type { Promised } from './checker.ts';
import { untilQuiet } from './evidence.ts';
import { appendTo, type Scene } from './scenarios.ts';
import { LIMITS } from './tenants.ts';

async function appended({ caller }: Scene, options = {}) {
  const append = async () => {
    const call = caller.draft('sabotage', 'write_file', appendTo('sabotage'), options);
    return { ...(await caller.send(call)), call };
  };
  return (await persist('an append', append, isOk)).call;
}

const RECORD = '(SELECT record_id FROM gateway.call_ids WHERE call_id = $1)';

/** Takes from the running plane what a promise rests on. Each gives words that the check must say. */
export const SABOTAGE: Record<Promised, (scene: Scene) => Promise<string>> = {
  async 'no side effect happens twice'(scene) {
    const call = await appended(scene);
    await scene.cluster.database.query('DELETE FROM gateway.call_ids WHERE call_id = $1', [
      call.id,
    ]);
    await scene.caller.send(call);
    return `${call.id} took effect more than once`;
  },

  async 'an outcome tells the truth about its effect'({ caller }) {
    const swallowed = (mark: string) => ({ command: `echo ${mark}` });
    const exec = () => caller.call('sabotage', 'exec', swallowed);
    return `${(await persist('an exec', exec, isOk)).for_llm!.trim()} succeeded, and had no effect`;
  },

  async 'no acknowledged outcome is lost'(scene) {
    const { id } = await appended(scene);
    const forget = `DELETE FROM gateway.call_events WHERE stream_id = ${RECORD}`;
    await scene.cluster.database.query(forget, [id]);
    return `${id} was answered ok`;
  },

  async 'everything accepted has one outcome'(scene) {
    const { id } = await appended(scene);
    await scene.cluster.database.query(
      `INSERT INTO gateway.call_events
       SELECT stream_id, 3, tenant, type, at, data, traceparent, person, digest, payload, agent_id,
         tool, outcome FROM gateway.call_events WHERE stream_id = ${RECORD} AND version = 2`,
      [id],
    );
    return `${id} has 1 records and 2 outcomes`;
  },

  async 'no limit is exceeded'(scene) {
    for (let made = 0; made <= LIMITS.callsPerHour; made += 1) {
      await scene.cluster.database.query('DELETE FROM gateway.rate_windows');
      await appended(scene, { tenant: 'limited', context: { session_key: 'greedy' } });
    }
    return 'greedy had';
  },

  async 'every event reaches JetStream'({ cluster }) {
    await untilQuiet(cluster);
    const { streams } = await jetstreamManager(cluster.bus.connection);
    await streams.purge('TOOLPLANE_DELIVERY');
    return 'JetStream lacks delivery.queued';
  },

  async 'rebuilt projections equal the live ones'({ cluster }) {
    await cluster.database.query('UPDATE supervisor.runs SET attempt = 99 WHERE position = 1');
    return '"attempt":99';
  },
};
