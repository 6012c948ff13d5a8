import { describe, expect, it } from '@jest/globals';
import fc from 'fast-check';
import { specify } from '../../../../libs/event-store/src/testing/specify.ts';
import { FREE_OFFERS_MAX, runDecider } from './run.decider.ts';

const given = specify(runDecider);
const order = {
  kind: 'subagent',
  agent_id: 'main',
  reference: '',
  max_retries: 1,
  archive_after_ms: 500,
  at_ms: 0,
};
const queued = (changes = {}): any => ({ type: 'queued', data: { ...order, ...changes } });
const claimed = (attempt, at_ms = 0) => ({
  type: 'claimed',
  data: { attempt, lease_ms: 100, serves: [], at_ms },
});
const requeued = (cause, ready_at_ms) => ({ type: 'requeued', data: { cause, ready_at_ms } });
const ended = (state, cause, at_ms, payload?) => ({
  type: 'ended',
  data: { state, cause, at_ms, kind: 'subagent', agent_id: 'main', reference: '', stopped_by: '' },
  ...(payload && { payload }),
});
const success = { result: 'done', error: '', media: [] };
const failure = { result: '', error: 'the model is down', media: [] };
const finish = (attempt, outcome = success) => ({ type: 'finish', attempt, outcome, nowMs: 50 });
const lapse = (nowMs) => ({ type: 'lapse', nowMs });

describe('a lease', () => {
  it('holds until its last moment', () =>
    given([queued(), claimed(1)])
      .when(lapse(99))
      .thenEvents([]));

  it('is taken back when it expires', () =>
    given([queued(), claimed(1)])
      .when(lapse(100))
      .thenEvents([requeued('lease_expired', 100)]));

  it('counts from its last renewal', () =>
    given([queued(), claimed(1), { type: 'renewed', data: { at_ms: 60 } }])
      .when(lapse(159))
      .thenEvents([]));

  it('fails the run when no retry is left', () =>
    given([queued(), claimed(1), requeued('lease_expired', 100), claimed(2, 100)])
      .when(lapse(200))
      .thenEvents([ended('failed', 'lease_expired', 200)]));

  it('fences off its worker once taken back, and once given to another', () => {
    const takenBack = [queued(), claimed(1), requeued('lease_expired', 100)];
    given(takenBack).when(finish(1)).thenRefused('conflict');
    given([...takenBack, claimed(2)])
      .when(finish(1))
      .thenRefused('conflict');
    given([...takenBack, claimed(2)])
      .when({ type: 'renew', attempt: 1, nowMs: 120 })
      .thenRefused('conflict');
  });
});

describe('a claim that was sent before the run was ready for it', () => {
  const claim = (askedAtMs) => ({ type: 'claim', leaseMs: 100, serves: [], askedAtMs, nowMs: 9 });
  const early = (attempt) => ({ type: 'claimed', data: { ...claimed(attempt).data, early: true } });
  const lapsed = (count) =>
    Array.from({ length: count }, (_, index) => [
      early(index + 1),
      requeued('lease_expired', 0),
    ]).flat();
  const renewed = { type: 'renewed', data: { at_ms: 1 } };
  const once = queued({ max_retries: 0, at_ms: 5 });

  it('is marked', () => {
    given([once])
      .when(claim(4))
      .thenEvents([{ type: 'claimed', data: { ...claimed(1, 9).data, early: true } }]);
    given([once])
      .when(claim(5))
      .thenEvents([claimed(1, 9)]);
  });

  it('takes no retry if nobody answers, up to a bound', () => {
    given([once, ...lapsed(FREE_OFFERS_MAX - 1), early(FREE_OFFERS_MAX)])
      .when(lapse(100))
      .thenEvents([requeued('lease_expired', 100)]);
    given([once, ...lapsed(FREE_OFFERS_MAX), early(FREE_OFFERS_MAX + 1)])
      .when(lapse(100))
      .thenEvents([ended('failed', 'lease_expired', 100)]);
    given([queued({ retry_delay_ms: 10 }), ...lapsed(3), claimed(4)])
      .when(finish(4, failure))
      .thenEvents([requeued('error', 60)]);
  });

  it.each([{ type: 'note_call' }, { type: 'renew', attempt: 1 }])('counts after %j', (sign) => {
    given([once, early(1)])
      .when({ ...sign, nowMs: 1 })
      .thenEvents([renewed]);
    given([once, early(1), renewed])
      .when(lapse(101))
      .thenEvents([ended('failed', 'lease_expired', 101)]);
  });
});

describe('finishing', () => {
  it('records nothing the second time', () =>
    given([queued(), claimed(1), ended('completed', 'finished', 50)])
      .when(finish(1))
      .thenEvents([]));

  it('leaves a cancelled run cancelled', () =>
    given([queued(), claimed(1), ended('cancelled', 'cancelled', 9)])
      .when(finish(1))
      .thenEvents([]));

  it('fails the run on an error', () =>
    given([queued(), claimed(1)])
      .when(finish(1, failure))
      .thenEvents([ended('failed', 'error', 50, failure)]));

  it('retries an error with a doubling delay, when the order asks for it', () =>
    given([
      queued({ retry_delay_ms: 10, max_retries: 2 }),
      claimed(1),
      requeued('error', 10),
      claimed(2),
    ])
      .when(finish(2, failure))
      .thenEvents([requeued('error', 70)]));
});

describe('time', () => {
  it('fails a run at its deadline, claimed or not', () =>
    given([queued({ deadline_ms: 30 })])
      .when(lapse(30))
      .thenEvents([ended('failed', 'timeout', 30)]));

  it('archives an ended run, not before its time and only once', () => {
    const history = [queued(), ended('cancelled', 'cancelled', 10)];
    const archived = { type: 'archived', data: {} };
    given(history).when(lapse(509)).thenEvents([]);
    given(history).when(lapse(510)).thenEvents([archived]);
    given([...history, archived])
      .when(lapse(9_999))
      .thenEvents([]);
  });
});

it('ends at most once and is never handed out again, whatever happens in whatever order', () => {
  const attempt = fc.integer({ min: 1, max: 3 });
  const command = fc.oneof(
    fc.constant({ type: 'claim', leaseMs: 100, serves: [] }),
    fc.constant({ type: 'lapse' }),
    fc.constant({ type: 'cancel', cause: 'cancelled' }),
    attempt.map((held) => ({ type: 'renew', attempt: held })),
    fc
      .tuple(attempt, fc.constantFrom(success, failure))
      .map(([held, outcome]) => finish(held, outcome)),
  );
  const property = fc.property(fc.array(command, { maxLength: 20 }), (commands: any[]) => {
    let state = runDecider.evolve(undefined, queued({ retry_delay_ms: 10 }));
    const types: string[] = [];
    for (const [step, next] of commands.entries()) {
      const decision = runDecider.decide({ ...next, nowMs: step * 60 }, state);
      for (const event of decision.ok ? decision.value : []) {
        types.push(event.type);
        state = runDecider.evolve(state, event);
      }
    }
    expect(types.join(' ')).not.toMatch(/ended (?!archived$)/);
    expect(state!.attempt).toBeLessThanOrEqual(2);
  });
  fc.assert(property, { seed: 6, numRuns: 500 });
});
