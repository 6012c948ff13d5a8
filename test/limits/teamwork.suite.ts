import { KIB, limitsOf, list, text } from './limit.ts';
import type { Stage } from './stage.ts';

const INVALID = /^invalid_arguments/;
const TEN_YEARS_MS = 3_650 * 86_400_000;

export function teamworkLimits(stage: Stage) {
  runLimits(stage);
  scheduleLimits(stage);
  boardLimits(stage);
}

function runLimits(stage: Stage) {
  const { atMost, atLeast, cutAt } = limitsOf('runs.md');
  const begin = (lease_ms: number) => stage.fresh().ask('runs.begin', { lease_ms });
  atLeast('1 s to 10 min', 1_000, /lease_ms/, begin);
  atMost('1 s to 10 min', 600_000, /lease_ms/, begin);
  // It is counted as JSON, with its quotes.
  atMost('512 KiB', 512 * KIB, /^too_large/, (n) => stage.call('spawn', { task: text(n - 2) }));
  const endedWith = async (ending: object) => {
    const lead = stage.fresh();
    const { run_id, lease } = (await lead.ask('runs.begin')).run;
    await lead.ask('runs.finish', { run_id, lease, ...ending });
    return JSON.stringify(await stage.admin('GET', `runs/${run_id}`)).match(/é/g)!.length;
  };
  cutAt('cut at 4,000 characters', 4_000, (n) => endedWith({ error: 'é'.repeat(n) }));
  cutAt('The newest 1,000 messages', 1_000, async (n) => {
    const lead = stage.fresh();
    const count = async () =>
      (await stage.plane.database.query('SELECT FROM supervisor.session_messages')).length;
    const before = await count();
    await lead.ask('sessions.append', {
      messages: list(n, () => ({ role: 'user', content: 'a' })),
    });
    return (await count()) - before;
  });
  atMost('3,600 s at most', 3_600, INVALID, (timeout) =>
    stage.check('spawn', { task: 'a', timeout }),
  );
  atMost('600 s for async and at most', 600, INVALID, (timeout) =>
    stage.check('delegate', { agent_key: 'coder', task: 'a', timeout }),
  );
  atMost('200 messages', 200, INVALID, (limit) =>
    stage.check('sessions_history', { session_key: 'a', limit }),
  );
  cutAt('4,000 characters each', 4_000, async (n) => {
    const caller = stage.fresh();
    await caller.ask('sessions.append', { messages: [{ role: 'user', content: 'é'.repeat(n) }] });
    const { structured } = await caller.call('sessions_history', {
      session_key: caller.context.session_key,
    });
    return structured.messages[0].content.match(/é/g).length;
  });
  const send = (message: string) => stage.check('message', { action: 'send', message });
  atMost('64,000 characters', 64_000, INVALID, (n) => send(text(n)));
  atMost('64,000 characters; 20', 20, INVALID, (n) =>
    stage.check('send_file', { attachments: list(n, (index) => ({ path: `${index}` })) }),
  );
}

function scheduleLimits(stage: Stage) {
  const { atMost, atLeast } = limitsOf('runs.md');
  const add = (changes: object) => ({
    action: 'add',
    job: { name: 'job', message: 'a', schedule: { kind: 'every', everyMs: 1e9 }, ...changes },
  });
  atMost('100 for an agent and user', 100, /You have 100 jobs/, async (n) => {
    const calls = list(n, (index) => ({ tool: 'cron', args: add({ name: `job-${index}` }) }));
    return (await stage.fresh().ask('tools.batch', { calls })).results.find((it) => it.error);
  });
  atMost('Message, prompt | 16,000', 16_000, INVALID, (n) =>
    stage.call('cron', add({ message: text(n) })),
  );
  atMost('prompt | 16,000', 16_000, INVALID, (n) =>
    stage.call('heartbeat', { action: 'set', prompt: text(n) }),
  );
  atMost('Checklist | 64 KiB', 64 * KIB, /65536/, (n) =>
    stage.call('heartbeat', { action: 'set_checklist', content: text(n) }),
  );
  atMost('Interval | 10 years', TEN_YEARS_MS, INVALID, (everyMs) =>
    stage.call('cron', add({ schedule: { kind: 'every', everyMs } })),
  );
  atLeast('at least 300', 300, INVALID, (interval) =>
    stage.call('heartbeat', { action: 'set', interval }),
  );
  atMost('100 entries', 100, INVALID, (limit) =>
    stage.check('heartbeat', { action: 'logs', limit }),
  );
}

function boardLimits(stage: Stage) {
  const { atMost } = limitsOf('teams.md');
  const create = { action: 'create', subject: 'a' };
  /** Acts on a new task that the lead has claimed, and gives the first failure. */
  async function onTask(steps: object[], lead = stage.fresh()) {
    const task_id = (await lead.call('team_tasks', create)).structured.task_id;
    const calls = [{ action: 'claim' }, ...steps].map((step) => ({
      tool: 'team_tasks',
      args: { task_id, ...step },
    }));
    return (await lead.ask('tools.batch', { calls })).results.find((it) => it.error);
  }
  const LENGTHS = '500, 32,000, 64,000 and 10,000 characters';
  atMost(LENGTHS, 500, INVALID, (n) => stage.call('team_tasks', { ...create, subject: text(n) }));
  atMost(LENGTHS, 32_000, INVALID, (n) =>
    stage.call('team_tasks', { ...create, description: text(n) }),
  );
  atMost(LENGTHS, 64_000, INVALID, (n) => onTask([{ action: 'complete', result: text(n) }]));
  atMost(LENGTHS, 10_000, INVALID, (n) => onTask([{ action: 'comment', text: text(n) }]));
  atMost('`blocked_by`, attachments | 50 each', 50, INVALID, (n) =>
    stage.check('team_tasks', { ...create, blocked_by: list(n, String) }),
  );
  atMost('attachments | 50 each', 50, /50 attachments/, async (n) => {
    const [lead, paths] = [stage.fresh(), list(n, (index) => `team/${index}`)];
    for (const path of paths) await stage.upload(lead, path, 'a');
    return onTask(
      paths.map((path) => ({ action: 'attach', path })),
      lead,
    );
  });
}
