import { describe, expect, it } from '@jest/globals';
import fc from 'fast-check';
import { specify } from '../../../../libs/event-store/src/testing/specify.ts';
import { taskDecider } from './task.decider.ts';
import { errandsOf, isFinished } from './task-state.ts';

const MINUTE = 60_000;
const outcome = (state, cause, result = '') => ({ state, cause, result, error: cause });

/** One task, driven by commands. */
function taskWith({ assignee = 'ada', ...origin } = {} as any) {
  const history: any[] = [];
  let calls = 0;
  const task = {
    nowMs: 0,
    get state(): any {
      return history.reduce((state, event) => taskDecider.evolve(state, event), undefined);
    },
    try(agent_id, change, more = {}): any {
      const record_id = agent_id && `call-${(calls += 1)}`;
      const stamp = {
        agent_id,
        record_id,
        by_operator: false,
        dispatch: 0,
        at_ms: task.nowMs,
        ...more,
      };
      const command = { text: '', runId: '', ...change, stamp, leads: agent_id === 'lead' };
      const decision = taskDecider.decide(command, task.state);
      if (decision.ok) history.push(...decision.value);
      return decision.ok ? decision.value.map(({ type }) => type) : decision.error.code;
    },
    dispatch() {
      task.try('', { type: 'dispatch' });
      const { number } = task.state.dispatch;
      task.try('', { type: 'run_claimed', number, runId: `run-${number}` });
      return (...how: [string, string, string?]) =>
        task.try('', {
          type: 'run_ended',
          number,
          runId: `run-${number}`,
          outcome: outcome(...how),
        });
    },
    wait: (minutes) => {
      task.nowMs += minutes * MINUTE;
      return task.try('', { type: 'lapse' });
    },
    get news() {
      return task.state.notices.map(({ from, kind, text }) => `${from} ${kind} ${text}`.trim());
    },
  };
  task.try('lead', {
    type: 'create',
    assignee,
    brief: { subject: 'Work', description: '', context: {} },
    origin: { lead_id: 'lead', priority: 0, blocked_by: [], waiting_for: [], ...origin },
  });
  return task;
}

describe('a dispatched task', () => {
  it('is completed by the end of its run, once', () => {
    const task = taskWith();
    const end = task.dispatch();
    expect(task.state.status).toBe('in_progress');
    expect(end('completed', 'finished', '42')).toEqual(['completed']);
    expect(end('completed', 'finished', '42')).toEqual([]);
    expect(task.news).toEqual(['ada completed 42']);
  });

  it('is not done again when its worker dies after completing it', () => {
    const task = taskWith();
    const end = task.dispatch();
    task.try('ada', { type: 'complete', text: '42' }, { dispatch: 1 });
    expect(end('failed', 'lease_expired')).toEqual([]);
    expect(errandsOf(task.state).map(({ kind }) => kind)).toEqual(['tell']);
  });

  it('takes the end of a run that it has not heard the start of', () => {
    const task = taskWith();
    task.try('', { type: 'dispatch' });
    const run = { number: 1, runId: 'run-1' };
    task.try('', { type: 'run_ended', ...run, outcome: outcome('completed', 'finished') });
    expect(task.try('', { type: 'run_claimed', ...run })).toEqual([]);
    expect(task.try('', { type: 'note_run', ...run })).toEqual([]);
    expect(task.state.status).toBe('completed');
  });

  it('comes back twice, fails with the third lost worker, and starts afresh on retry', () => {
    const task = taskWith();
    const lose = () => task.dispatch()('failed', 'lease_expired');
    expect([lose(), lose(), lose()]).toEqual([['released'], ['released'], ['failed']]);
    expect(task.news).toEqual(['ada failed Its worker was lost 3 times.']);
    task.try('lead', { type: 'retry' });
    expect(lose()).toEqual(['released']);
  });

  it('does not count a disabled agent as a lost worker', () => {
    const task = taskWith();
    for (let count = 0; count < 5; count += 1) task.dispatch()('cancelled', 'disabled');
    expect(task.state.status).toBe('pending');
  });

  it("ignores the old owner's result after it was assigned to another", () => {
    const task = taskWith();
    const end = task.dispatch();
    task.try('lead', { type: 'assign', assignee: 'bo' });
    expect(errandsOf(task.state).map(({ kind }) => kind)).toEqual(['stop', 'dispatch', 'lapse']);
    expect(end('completed', 'finished', 'late')).toEqual(['run_closed']);
    expect(task.state).toMatchObject({ status: 'pending', owner: 'bo', result: '' });
  });

  it('tells the lead once when review is asked for before the result is known', () => {
    const task = taskWith();
    const end = task.dispatch();
    task.try('ada', { type: 'review' }, { dispatch: 1 });
    end('completed', 'finished', 'draft');
    expect(task.news).toEqual(['ada submitted draft']);
  });

  it('outlasts its run while it waits for the user, and reminds the lead', () => {
    const task = taskWith();
    const end = task.dispatch();
    const question = { type: 'ask_user', text: 'Which?', intervalMs: 30 * MINUTE, remindersMax: 2 };
    task.try('ada', question, { dispatch: 1 });
    end('completed', 'finished', 'I asked.');
    expect([29, 1, 30, 999].map(task.wait)).toEqual([[], ['reminded'], ['reminded'], []]);
    task.try('lead', { type: 'clear_ask_user', text: 'Blue' });
    expect(task.try('', { type: 'dispatch' })).toEqual(['dispatched']);
  });
});

describe('time', () => {
  it('releases a claim after an hour without a sign of life', () => {
    const task = taskWith({ assignee: '' });
    task.try('ada', { type: 'claim' });
    expect(task.wait(59)).toEqual([]);
    task.try('ada', { type: 'progress', percent: 10 });
    expect([59, 1].map(task.wait)).toEqual([[], ['released']]);
    expect(task.state).toMatchObject({ status: 'pending', owner: '' });
    expect(task.news).toEqual(['ada released']);
  });

  it('makes a task stale after two hours pending, or four in review', () => {
    expect([119, 1].map(taskWith().wait)).toEqual([[], ['stalled']]);
    const task = taskWith({ require_approval: true });
    task.try('ada', { type: 'complete', text: 'done' });
    expect([239, 1].map(task.wait)).toEqual([[], ['stalled']]);
    expect(task.try('lead', { type: 'approve' })).toEqual(['approved']);
  });

  it('leaves a blocked task alone', () => {
    expect(taskWith({ waiting_for: ['other'] }).wait(9_999)).toEqual([]);
  });
});

it('releases a task when the run that claimed it dies', () => {
  const task = taskWith({ assignee: '' });
  task.try('ada', { type: 'claim', runId: 'turn' });
  const ending = { type: 'run_ended', number: 0, runId: 'turn' };
  expect(task.try('', { ...ending, outcome: outcome('completed', 'finished') })).toEqual([]);
  expect(task.try('', { ...ending, outcome: outcome('failed', 'error') })).toEqual(['released']);
});

it('gives a resumed call its success, and records nothing', () => {
  const task = taskWith({ assignee: '' });
  const claim = () => task.try('ada', { type: 'claim' }, { record_id: 'same' });
  expect([claim(), claim()]).toEqual([['claimed'], []]);
  expect(task.try('ada', { type: 'claim' })).toBe('tool_failed');
});

it('keeps its rules, whatever is tried in whatever order', () => {
  const types =
    'claim complete review approve reject assign cancel retry block progress clear_ask_user ask_user dispatch lapse run_claimed run_ended close_run unblock';
  const steps = fc.array(
    fc.record({
      agent: fc.constantFrom('lead', 'ada', 'bo'),
      type: fc.constantFrom(...types.split(' ')),
      number: fc.integer({ min: 1, max: 3 }),
      dispatch: fc.integer({ min: 0, max: 2 }),
      outcome: fc.constantFrom(
        outcome('completed', 'finished'),
        outcome('failed', 'lease_expired'),
      ),
    }),
    { maxLength: 30, size: 'max' },
  );
  const check = (list, isBlocked) => {
    const task = taskWith({ waiting_for: isBlocked ? ['other'] : [] });
    for (const { agent, dispatch, ...change } of list) {
      const before = task.state;
      task.nowMs += 45 * MINUTE;
      const byBoard = /dispatch|lapse|run|unblock/.test(change.type);
      const rest = { assignee: 'bo', text: 'x', runId: 'run', taskId: 'other', intervalMs: MINUTE };
      task.try(byBoard ? '' : agent, { ...rest, ...change }, byBoard ? {} : { dispatch });
      const after = task.state;
      const moved = after.status !== before.status;
      const broken = {
        'an end is final': moved && isFinished(before),
        'it waits': after.waitingFor.length > 0 && !/blocked|cancelled/.test(after.status),
        'work has an owner': after.status === 'in_progress' && !after.owner,
        'only the owner completes': moved && change.type === 'complete' && agent !== before.owner,
      };
      expect(Object.keys(broken).filter((rule) => broken[rule])).toEqual([]);
    }
    expect(task.state.notices.filter(({ kind }) => kind === 'completed').length).toBeLessThan(2);
  };
  fc.assert(fc.property(steps, fc.boolean(), check), { seed: 7, numRuns: 300 });
});

describe('a task, by its history', () => {
  const given = specify(taskDecider);
  const stampOf = (record_id) => ({
    agent_id: 'lead',
    record_id,
    by_operator: false,
    dispatch: 0,
    at_ms: 0,
  });
  const origin = { lead_id: 'lead', priority: 0, blocked_by: [], waiting_for: [] };
  const brief = { subject: 'Work', description: '', context: {} };
  const erased = { type: 'created', data: { ...origin, stamp: stampOf('call-1') } };
  const created = { ...erased, payload: brief };
  const create = { type: 'create', origin, brief, assignee: '', stamp: stampOf('call-1') };
  const cancel = { type: 'cancel', text: 'Not needed', stamp: stampOf('call-2'), leads: true };
  const cancelled = expect.objectContaining({ type: 'cancelled', payload: { text: 'Not needed' } });

  it('is created once, and changed only once it exists', () => {
    given([]).when(create).thenEvents([created]);
    given([created]).when(create).thenEvents([]);
    given([]).when(cancel).thenRefused('not_found');
  });

  it('records nothing for a call that it has recorded', () =>
    given([created, { type: 'cancelled', data: { stamp: cancel.stamp } }])
      .when(cancel)
      .thenEvents([]));

  it('takes no more text once it is erased', () => {
    given([created]).when(cancel).thenEvents([cancelled]);
    given([erased])
      .when(cancel)
      .thenEvents([{ type: 'cancelled', data: expect.anything() }]);
  });
});
