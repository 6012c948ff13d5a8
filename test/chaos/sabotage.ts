import fs from 'node:fs/promises';
import { jetstreamManager } from '@nats-io/jetstream';
import { keepProcess, restartExec, startProcess } from './background.ts';
import { isOk, persist } from './caller.ts';
import type { Promised } from './checker.ts';
import { untilQuiet, type Witnesses } from './evidence.ts';
import { appendTo, type Scene, scriptOf } from './scenarios.ts';
import { LIMITS, PRICES } from './tenants.ts';

async function appended({ caller }: Scene, options = {}) {
  const append = async () => {
    const call = caller.draft('sabotage', 'write_file', appendTo('sabotage'), options);
    return { ...(await caller.send(call)), call };
  };
  return (await persist('an append', append, isOk)).call;
}

const RECORD = '(SELECT record_id FROM gateway.call_ids WHERE call_id = $1)';

/** Takes from the running plane what a promise rests on. Each gives words that the check must say. */
export const SABOTAGE: Record<Promised, (scene: Witnesses) => Promise<string | string[]>> = {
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

  async 'a script is carried on, and told the truth'({ cluster, caller, outside }) {
    const script = (isHeld: boolean) =>
      caller.draft('sabotage', 'run_code', (mark) => scriptOf(mark, isHeld), { marks: false });
    const paid = async () => {
      const call = script(false);
      await caller.send(call);
      return { mark: `${call.id}/4`, state: 'finished' };
    };
    const { mark } = await persist('a script', paid, (it) => outside.marks.includes(it.mark));
    outside.marks.splice(outside.marks.indexOf(mark), 1);

    const held = script(true);
    await caller.send(held, async () => {
      const loseCode = `UPDATE gateway.call_events SET payload = NULL WHERE stream_id = ${RECORD}`;
      await cluster.database.query(loseCode, [held.id]);
      await cluster.admin('acme', `approvals/${held.id}%2F3/approve`, {});
    });
    return [`was told that ${mark} is ok`, `the script ${held.id} was not carried on`];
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

  async 'no budget is passed'({ cluster, caller }) {
    const options = { tenant: 'thrifty', context: { user_id: 'lavish' } };
    const pay = () => caller.call('priced call', 'mcp_bank__pay', (mark) => ({ mark }), options);
    const times = Math.round(Number(PRICES.budget) / Number(PRICES.pay));
    await Promise.all(Array.from({ length: times }, () => persist('a payment', pay, isOk)));
    await untilQuiet(cluster);
    await cluster.database.query("DELETE FROM gateway.budget_accounts WHERE per = 'user'");
    await persist('a payment', pay, isOk);
    return 'lavish spent';
  },

  async 'usage equals the journal'({ cluster }) {
    // Of a day before the journal's first, which no rebuild sums again.
    await cluster.database.query(
      `INSERT INTO gateway.usage_days SELECT 'acme', 'tool', current_date - date '1970-01-03', 'tts',
         1, 7, 0, 0, 0, 0, 0, 0, 0, 0, 0`,
    );
    return "acme's report has 1 calls for 7 under tts";
  },

  async 'a lost process is gone, and its agent is told'(scene) {
    const root = scene.cluster.env.TOOLPLANE_WORKSPACE_ROOT;
    const { id } = await keepProcess(scene, () =>
      restartExec(scene.cluster, async () => {
        const names = await fs.readdir(root, { recursive: true });
        for (const name of names.filter((it) => /\.sandbox\/[^/]+$/.test(it)))
          await fs.truncate(`${root}/${name}`);
      }),
    );
    const survivor = await startProcess(scene);
    return [
      `nobody was told that the process of ${id} was lost`,
      `the process of ${survivor.call.id} lives on`,
    ];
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
