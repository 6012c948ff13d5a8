import { afterAll, beforeAll, expect, it } from '@jest/globals';
import { secureCliExecService } from '#services/secure-cli-exec';
import { eventually, type Plane, startPlane } from '#testing';
import { spawnAgent } from './agent-process.ts';
import { type Asked, gate, startModel } from './scripted-model.ts';

const acme = {
  agents: { lead: {}, ada: {}, bo: {} },
  teams: { crew: { lead: 'lead', members: ['ada', 'bo'] } },
};
const gates = { ada: gate(), bo: gate(), sum: gate() };
const stops: (() => unknown)[] = [];
let plane: Plane;

beforeAll(async () => {
  plane = await startPlane({ config: { tenants: { acme } }, services: [secureCliExecService] });
});
afterAll(async () => {
  for (const stop of stops) await stop();
  await plane?.stop();
});

const create = (args): [string, object] => ['team_tasks', { action: 'create', ...args }];

function lead({ prompt, results }: Asked) {
  if (prompt.startsWith('teammate:')) return `Noted: ${prompt.split('\n').at(-1)}`;
  if (results.length === 0) {
    return [
      create({ subject: 'Left', assignee: 'ada' }),
      create({ subject: 'Right', assignee: 'bo' }),
    ];
  }
  if (results.length > 2) return 'The team is on it.';
  const blocked_by = results.map((result) => JSON.parse(result).task_id);
  return [create({ subject: 'Sum', assignee: 'ada', blocked_by })];
}

async function teammate({ agent, prompt, results }: Asked): Promise<string | [string, object][]> {
  if (prompt.startsWith('You are assigned task "Sum"')) {
    if (results.length === 0)
      return [['exec', { command: 'expr $(cat team/ada.txt) + $(cat team/bo.txt)' }]];
    await gates.sum.opened;
    return `sum=${results[0]!.trim()}`;
  }
  const path = `team/${agent}.txt`;
  if (results.length === 0) {
    return [
      ['write_file', { path, content: agent === 'ada' ? '40' : '2', deliver: false }],
      ['exec', { command: `cat ${path}` }],
    ];
  }
  await gates[agent].opened;
  return `${agent}=${results[1]!.trim()}`;
}

it('gives the lead each result once, though the supervisor, the board and a worker are killed', async () => {
  const model = await startModel((asked) =>
    asked.agent === 'lead' ? lead(asked) : teammate(asked),
  );
  const loop = (...words: string[]) => {
    const agent = spawnAgent(plane, plane.keys.acme!.api_key, model.baseUrl, words);
    stops.push(() => agent.kill());
    return agent;
  };
  stops.push(model.stop);
  const list = async (what) =>
    (await plane.http('GET', `/v1/admin/tenants/acme/${what}`)).body.items;
  const waitsAtGate = (agent, subject) =>
    eventually(() => {
      const asked = model.seen.filter((entry) => entry.agent === agent && entry.results.length > 0);
      expect(asked.map(({ prompt }) => prompt.split('"')[1])).toContain(subject);
    });
  const [supervisor, board] = await Promise.all([
    plane.spawn('subagent-supervisor'),
    plane.spawn('team-board'),
  ]);
  const chat = loop('--agent', 'lead', '--only', 'lead');
  loop('--work', '--only', 'ada');
  const doomed = loop('--work', '--only', 'bo', '--lease-ms', '5000');

  chat.type('Add two numbers.');
  await Promise.all([waitsAtGate('ada', 'Left'), waitsAtGate('bo', 'Right')]);
  await eventually(() => expect(chat.stdout).toContain('The team is on it.'));
  expect(model.seen[0]!.system).toContain('<file name="TEAM.md">');

  // Both teammates are in the middle of their tasks. One dies, and one ends with no board to hear.
  await Promise.all([doomed.kill(), board.kill()]);
  gates.ada.open();
  gates.bo.open();
  await eventually(async () => {
    const runs = await list('runs?kind=team');
    expect(runs.map(({ cause }) => cause).sort()).toEqual(['finished', 'lease_expired']);
  });
  loop('--work', '--only', 'bo');
  await plane.spawn('team-board');

  // The last result is ready when there is no supervisor to take it.
  await waitsAtGate('ada', 'Sum');
  await eventually(async () =>
    expect((await list('runs?kind=result&state=completed')).length).toBe(2),
  );
  await supervisor.kill();
  gates.sum.open();
  await plane.spawn('subagent-supervisor');

  await eventually(async () => {
    expect(chat.stdout).toContain('Noted: sum=42');
    expect(await plane.database.query('SELECT * FROM board.errands')).toEqual([]);
    expect((await list('runs?kind=result')).map(({ state }) => state)).toEqual(
      Array(3).fill('completed'),
    );
  });
  expect((await list('tasks')).map(({ status }) => status)).toEqual(Array(3).fill('completed'));
  const heard = model.seen.filter(({ prompt }) => prompt.startsWith('teammate:'));
  const withoutIds = (prompt: string) =>
    prompt.replace(/ \(.*\n+/, ' ').replace(/ \(read_file has .*/, '');
  expect(heard.map(({ prompt }) => withoutIds(prompt)).sort()).toEqual([
    'teammate:ada completed task "Left" ada=40\n\nFiles, in your workspace:\n- team/ada.txt',
    'teammate:ada completed task "Sum" sum=42',
    'teammate:bo completed task "Right" bo=2\n\nFiles, in your workspace:\n- team/bo.txt',
  ]);
}, 180_000);
