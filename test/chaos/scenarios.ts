import { type Caller, isOk, isSettled, persist } from './caller.ts';
import type { Cluster } from './cluster.ts';
import type { Random } from './random.ts';
import { TEAMMATES } from './tenants.ts';

export interface Scene {
  cluster: Cluster;
  caller: Caller;
  random: Random;
}

const times = <Value>(count: number, work: (index: number) => Promise<Value>) =>
  Promise.all(Array.from({ length: count }, (_, index) => work(index)));

export const appendTo = (name: string) => (mark: string) => ({
  path: `${name}.marks`,
  content: `${mark}\n`,
  append: true,
  deliver: false,
});
const echo = (mark: string) => ({ command: `echo ${mark} >> exec.marks; sleep 0.3` });
const someSession = ({ random }: Scene) => ({ session_key: `chat-${random.between(1, 20)}` });

/** Two people rule on one held call at the same moment. */
const ruled = (scenario: string, verbs: string[]) =>
  async function ({ cluster, caller }: Scene) {
    const call = caller.draft(scenario, 'write_file', appendTo('held'));
    if ((await caller.send(call, 'awaiting_approval')).state === 'finished') return;
    await times(verbs.length, (index) => {
      const route = `approvals/${call.id}/${verbs[index]}`;
      return persist(route, () => cluster.admin(call.tenant, route, {}), isSettled);
    });
    await caller.send(call);
  };

/** Its arguments depend on its clock and its random numbers, so a faulty replay diverges. */
const scriptOf = (mark: string, isHeld: boolean) => ({
  code: `
    const file = () => (Date.now() + Math.floor(Math.random() * 100)) % 5 + '.marks';
    const append = (path, mark) =>
      tools.write_file({ path, content: mark + '\\n', append: true, deliver: false });
    const steps = [
      (mark) => append(file(), mark),
      (mark) => tools.exec({ command: 'echo ' + mark + ' >> exec.marks; sleep 0.3' }),
      (mark) => append(${isHeld} ? 'held.marks' : file(), mark),
      (mark) => tools.mcp_bank__pay({ mark }),
    ];
    const outcomes = {};
    for (const [index, step] of steps.entries()) {
      const mark = '${mark}/' + (index + 1);
      outcomes[mark] = await step(mark).then(() => 'ok', (error) => error.code);
    }
    return outcomes;`,
});

const scripted = (scenario: string, isHeld: boolean) =>
  async function ({ cluster, caller }: Scene) {
    const args = (mark: string) => scriptOf(mark, isHeld);
    const call = caller.draft(scenario, 'run_code', args, { marks: false });
    if ((await caller.send(call, 'awaiting_approval')).state === 'finished') return;
    const route = `approvals/${call.id}%2F3/approve`;
    await persist(route, () => cluster.admin(call.tenant, route, {}), isSettled);
    await caller.send(call);
  };

async function claimRace({ caller }: Scene) {
  const create = (subject: string) => ({ action: 'create', subject });
  const task_id = (await caller.call('open task', 'team_tasks', create)).structured?.task_id;
  if (!task_id) return;
  await times(4, async (index) => {
    const options = { context: { agent_id: TEAMMATES[index % 2] }, marks: false };
    const act = (action: string, more = {}) =>
      caller.call(action, 'team_tasks', () => ({ action, task_id, ...more }), options);
    if (isOk(await act('claim'))) await act('complete', { result: 'done' });
  });
}

/** What is done, and how often against the others. */
export const SCENARIOS: [weight: number, play: (scene: Scene) => Promise<unknown>][] = [
  [
    60,
    ({ caller, random }) =>
      caller.call('append', 'write_file', appendTo(`${random.between(1, 9)}`)),
  ],
  [
    20,
    ({ caller }) => {
      const call = caller.draft('sent thrice at once', 'write_file', appendTo('thrice'));
      return times(3, () => caller.send(call));
    },
  ],
  [12, ({ caller }) => caller.call('exec', 'exec', echo)],
  [20, ({ caller }) => caller.call('MCP', 'mcp_bank__pay', (mark) => ({ mark }))],
  [5, ({ caller }) => caller.call('image', 'create_image', (prompt) => ({ prompt }))],
  [6, ruled('approved twice', ['approve', 'approve'])],
  [4, ruled('approved and rejected', ['approve', 'reject'])],
  [
    12,
    (scene) => {
      const context = { session_key: `chat-${Math.floor(scene.caller.calls.length / 800)}` };
      const options = { tenant: 'limited', context };
      return scene.caller.call('rate-limited', 'write_file', appendTo('limited'), options);
    },
  ],
  [1, ({ caller }) => times(6, () => caller.call('crowded', 'exec', echo, { tenant: 'narrow' }))],
  [
    2,
    (scene) => {
      const context = someSession(scene);
      return times(4, () => scene.caller.call('spawn', 'spawn', (task) => ({ task }), { context }));
    },
  ],
  [
    4,
    ({ caller }) => {
      const context = { channel: 'web', chat_id: '1' };
      return caller.call('message', 'message', (message) => ({ action: 'send', message }), {
        context,
      });
    },
  ],
  [
    2,
    (scene) => {
      const assignee = scene.random.pick(TEAMMATES);
      const create = (subject: string) => ({ action: 'create', subject, assignee });
      return scene.caller.call('assigned task', 'team_tasks', create, {
        context: someSession(scene),
      });
    },
  ],
  [2, claimRace],
  [3, scripted('script', false)],
  [2, scripted('held script', true)],
  [
    3,
    ({ caller }) =>
      caller.call('cron job', 'cron', (message) => {
        const schedule = { kind: 'at', atMs: Date.now() + 8_000 };
        return { action: 'add', job: { name: 'once', message, schedule } };
      }),
  ],
];
