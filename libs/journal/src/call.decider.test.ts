import { describe, expect, it } from '@jest/globals';
import { type CallEvent, type CallState, decide, evolve, EXPIRED } from './call.decider.ts';

const DEADLINE = new Date('2026-01-05T09:00:00Z');
const IN_TIME = new Date(DEADLINE.getTime() - 1);

const started = { type: 'started', data: {} } as CallEvent;
const held = { type: 'held', data: { deadline: DEADLINE.toISOString() } } as CallEvent;
const approved = { type: 'approved', data: {} } as CallEvent;
const noted = { type: 'noted', data: {} } as CallEvent;
const finished = (outcome) => ({ type: 'finished', data: { outcome } }) as CallEvent;

const stateOf = (history: CallEvent[]) => history.reduce<CallState>(evolve, { status: 'running' });

/** A ruling is no event yet: the journal writes that once it knows the owner or the result. */
const given = (...history: CallEvent[]) => ({
  when(command, now = IN_TIME, why = '') {
    const ruling = decide(command, stateOf(history), now, why);
    const thenRuled = (value) => expect(ruling).toEqual({ ok: true, value });
    return {
      thenStarts: () => thenRuled({ action: 'start' }),
      thenNothing: () => thenRuled({ action: 'none' }),
      thenEnds: (code, words) =>
        thenRuled({ action: 'end', error: { code, message: expect.stringContaining(words) } }),
      thenConflicts: (message) =>
        expect(ruling).toEqual({ ok: false, error: { code: 'conflict', message } }),
    };
  },
});

describe('a held call', () => {
  it('starts when it is approved', () => given(held, noted).when('approve').thenStarts());
  it('is denied when it is rejected, with the reason', () =>
    given(held).when('reject', IN_TIME, 'Not today.').thenEnds('denied', ': Not today.'));
  it('is cancelled without having run', () =>
    given(held).when('cancel').thenEnds('cancelled', 'It never ran.'));
  it.each(['approve', 'reject', 'cancel'])(
    'has expired at its deadline, whoever says %s',
    (command) => given(held).when(command, DEADLINE).thenEnds('denied', EXPIRED.message),
  );
});

describe('an approved call', () => {
  it('does not start twice', () => given(held, approved).when('approve').thenNothing());
  it('does not expire', () => given(held, approved).when('approve', DEADLINE).thenNothing());
  it('cannot be rejected', () =>
    given(held, approved).when('reject').thenConflicts('This call is not held.'));
});

describe('a rejected call', () => {
  it('may be rejected again', () => given(held, finished('denied')).when('reject').thenNothing());
  it('cannot be approved', () =>
    given(held, finished('denied')).when('approve').thenConflicts('This call was denied already.'));
});

it('warns that a running call may have done something', () =>
  given(started).when('cancel').thenEnds('cancelled', 'part of its work'));
it('leaves a finished call its outcome', () =>
  given(started, finished('ok')).when('cancel').thenNothing());
