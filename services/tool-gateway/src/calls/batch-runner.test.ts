import { setImmediate as turn } from 'node:timers/promises';
import { expect, it } from '@jest/globals';
import { MESSAGE_BYTES_MAX } from '#contracts';
import { BatchRunner } from './batch-runner.ts';
import { runningResult } from './results.ts';
import { accessOf, contextOf, toolNamed } from './testing/attempts.ts';

/** Each call is `[tool, id, what its result has]`. A call's id is logged as it starts and ends. */
async function runBatch(...given) {
  const log: string[] = [];
  const pipeline = {
    prepare: async (attempt) => ({
      examined: { ...attempt, tool: toolNamed(attempt.toolName), decision: { verdict: 'allow' } },
      isHooked: false,
    }),
    async carryOut({ callId, args }) {
      log.push(`+${callId}`);
      await turn();
      log.push(`-${callId}`);
      return { ...runningResult(callId), state: 'finished', ...args };
    },
  };
  const runner = new BatchRunner(pipeline, { reexamine: async (attempt) => attempt });
  const calls = given.map(([tool, call_id, args = {}]) => ({ tool, call_id, args }));
  const { results } = await runner.run({ calls, context: contextOf() }, accessOf());
  return { results, order: log.join(' ') };
}

it('runs reads side by side, and a write alone in its place', async () => {
  const { order } = await runBatch(
    ['read_file', 'a'],
    ['read_file', 'b'],
    ['write_file', 'c'],
    ['read_file', 'd'],
  );
  expect(order).toBe('+a +b -a -b +c -c +d -d');
});

it('answers a malformed call in its place, and runs the others', async () => {
  const { results } = await runBatch(['read_file', 'a'], ['', 'b'], ['read_file', 'c']);
  expect(results.map(({ call_id, error }) => [call_id, error?.code])).toEqual([
    ['a', undefined],
    ['b', 'bad_request'],
    ['c', undefined],
  ]);
});

it.each([
  ['a', 'Send the batch again.'],
  ['', 'would run twice'],
])('starts nothing behind an unfinished call with the id "%s"', async (callId, advice) => {
  const { results, order } = await runBatch(
    ['write_file', callId, { state: 'running' }],
    ['read_file', 'z'],
  );
  expect(order).not.toContain('+z');
  expect(results[1]).toMatchObject({
    state: 'not_started',
    for_llm: expect.stringContaining(advice),
  });
});

it('cuts the largest results first, until the reply fits in a message', async () => {
  const sized = (share) => ({ for_llm: 'x'.repeat(Math.floor(MESSAGE_BYTES_MAX * share)) });
  const { results } = await runBatch(
    ['read_file', 'a', sized(0.5)],
    ['read_file', 'b', sized(0.6)],
  );
  expect(results.map(({ truncated }) => truncated)).toEqual([false, true]);
  expect(JSON.stringify({ results }).length).toBeLessThan(MESSAGE_BYTES_MAX);
});
