import { expect, it } from '@jest/globals';
import { contextOf } from '../testing/attempts.ts';
import { callerOfRun } from './run-caller.ts';

const run = contextOf({ user_id: 'ada', channel: 'chat', turn_id: 't', allow: ['read_file'] });
const callerOf = (claimed, identity = {}) =>
  callerOfRun(
    { tenant: 'acme', context: contextOf(claimed) },
    { context: run, depth: 0, origins: [], attempt: 1, ...identity },
  );

it('takes who and where from the run', () => {
  expect(callerOf({ channel: 'other' }, { depth: 2 })).toEqual({
    tenant: 'acme',
    context: run,
    subagent: { depth: 2 },
  });
});

it("keeps the run's list as a bound on the request's own", () => {
  expect(callerOf({ allow: ['exec'] })).toMatchObject({
    context: { allow: ['exec'] },
    origins: [run],
  });
});

it('counts every attempt at a run as one turn', () => {
  expect(callerOf({ turn_id: 't/2' }, { attempt: 2 }).context.turn_id).toBe('t');
});

it.each([
  [{ agent_id: 'writer' }, {}, 'belongs to another'],
  [{ user_id: 'bo' }, {}, 'belongs to another'],
  [{ turn_id: 't' }, { attempt: 2 }, 'gone to another worker'],
  [{}, { refusal: { code: 'denied', message: 'It has ended.' } }, 'It has ended.'],
])('refuses %j for a run with %j', (claimed, identity, message) => {
  expect(() => callerOf(claimed, identity)).toThrow(message);
});
