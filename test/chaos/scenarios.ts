import { keepProcess } from './background.ts';
import { type Caller, isOk } from './caller.ts';
import type { Cluster } from './cluster.ts';
import type { Random } from './random.ts';
import { CUSTOMERS, TEAMMATES } from './tenants.ts';

export interface Scene {
  cluster: Cluster;
  caller: Caller;
  random: Random;
  /** How many files an agent reads at once. */
  reads: number;
}

const times = <Value>(count: number, work: (index: number) => Promise<Value>) =>
  Promise.all(Array.from({ length: count }, (_, index) => work(index)));

export const appendTo = (name: string) => (mark: string) => ({
  path: `${name}.marks`,
  content: `${mark}\n`,
  append: true,
  deliver: false,
});
/** Lines of one width never cross a block, so a full disk takes all of a mark or none. */
const SHELL_APPEND = 'printf "%-31s\\n" MARK >> exec.marks && sleep 0.3';
const echo = (mark: string) => ({ command: SHELL_APPEND.replace('MARK', mark) });
const uses = new Map<string, number>();
/** A name that changes after so many uses, so that no workspace or limit lasts the whole run. */
function passing(name: string, usesMax: number) {
  const used = uses.get(name) ?? 0;
  uses.set(name, used + 1);
  return `${name}-${Math.floor(used / usesMax)}`;
}
const someone = (scene: Scene) => ({
  tenant: scene.random.pick(CUSTOMERS),
  context: { user_id: passing(`user${scene.random.between(1, 2)}`, 1_500) },
});
const someMarks = ({ random }: Scene) => `${random.between(1, 3)}`;
const spending = (name: string, calls: number) => ({
  tenant: 'thrifty',
  context: { user_id: passing(name, calls) },
});
const someSession = ({ random }: Scene) => ({ session_key: `chat-${random.between(1, 20)}` });

/** Two people rule on one held call at the same moment. */
const ruled = (scenario: string, verbs: string[]) =>
  function (scene: Scene) {
    const { cluster, caller } = scene;
    const call = caller.draft(scenario, 'write_file', appendTo('held'), someone(scene));
    const rule = (verb: string) => cluster.admin(call.tenant, `approvals/${call.id}/${verb}`, {});
    return caller.send(call, () => Promise.all(verbs.map(rule)));
  };

/** Its arguments depend on its clock and its random numbers, so a faulty replay diverges. */
export const scriptOf = (mark: string, isHeld: boolean) => ({
  code: `
    const file = () => (Date.now() + Math.floor(Math.random() * 100)) % 5 + '.marks';
    const append = (path, mark) =>
      tools.write_file({ path, content: mark + '\\n', append: true, deliver: false });
    const steps = [
      (mark) => append(file(), mark),
      (mark) => tools.exec({ command: ${JSON.stringify(SHELL_APPEND)}.replace('MARK', mark) }),
      (mark) => append(${isHeld} ? 'held.marks' : file(), mark),
      (mark) => tools.mcp_bank__pay({ mark }),
    ];
    const outcomes = {};
    for (const [index, step] of steps.entries()) {
      const mark = '${mark}/' + (index + 1);
      outcomes[mark] = await step(mark).then(() => ({}), ({ code, message }) => ({ code, message }));
    }
    return outcomes;`,
});

const scripted = (scenario: string, isHeld: boolean) =>
  function (scene: Scene) {
    const { cluster, caller } = scene;
    const args = (mark: string) => scriptOf(mark, isHeld);
    const call = caller.draft(scenario, 'run_code', args, { marks: false, ...someone(scene) });
    return caller.send(call, () =>
      cluster.admin(call.tenant, `approvals/${call.id}%2F3/approve`, {}),
    );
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
    16,
    (scene) => {
      const args = () => ({ path: `${someMarks(scene)}.marks`, limit: 3 });
      const options = { marks: false, ...someone(scene) };
      return times(scene.reads, () => scene.caller.call('read', 'read_file', args, options));
    },
  ],
  [
    60,
    (scene) =>
      scene.caller.call('append', 'write_file', appendTo(someMarks(scene)), someone(scene)),
  ],
  [
    12,
    (scene) => {
      const { caller } = scene;
      const call = caller.draft(
        'sent thrice at once',
        'write_file',
        appendTo('thrice'),
        someone(scene),
      );
      return times(3, () => caller.send(call));
    },
  ],
  [6, (scene) => scene.caller.call('exec', 'exec', echo, someone(scene))],
  [1, (scene) => keepProcess(scene)],
  [
    10,
    (scene) =>
      times(4, () =>
        scene.caller.call('MCP', 'mcp_bank__pay', (mark) => ({ mark }), {
          tenant: scene.random.pick(CUSTOMERS),
        }),
      ),
  ],
  [
    2,
    (scene) => scene.caller.call('image', 'create_image', (prompt) => ({ prompt }), someone(scene)),
  ],
  [
    3,
    (scene) =>
      times(4, () =>
        scene.caller.call(
          'priced call',
          'mcp_bank__pay',
          (mark) => ({ mark }),
          spending('payer', 16),
        ),
      ),
  ],
  [
    1,
    (scene) =>
      times(3, () =>
        scene.caller.call(
          'priced unit',
          'create_image',
          (prompt) => ({ prompt }),
          spending('painter', 6),
        ),
      ),
  ],
  [6, ruled('approved twice', ['approve', 'approve'])],
  [4, ruled('approved and rejected', ['approve', 'reject'])],
  [
    12,
    (scene) => {
      const context = { session_key: passing('chat', 36) };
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
  [2, scripted('script', false)],
  [1, scripted('held script', true)],
  [
    3,
    ({ caller }) =>
      caller.call('cron job', 'cron', (message) => {
        const schedule = { kind: 'at', atMs: Date.now() + 8_000 };
        return { action: 'add', job: { name: 'once', message, schedule } };
      }),
  ],
];
