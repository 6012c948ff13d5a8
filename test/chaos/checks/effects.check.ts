import { withoutUntrustedMark } from '#tool-kit';
import { isInDoubt, type Reply } from '../caller.ts';
import type { Evidence } from '../evidence.ts';
import { groupBy, repeated, streamsOf } from './tally.ts';

/** A failure that a full disk has caused half way says what was done. */
const mayHaveActed = ({ code, message = '' }: Partial<NonNullable<Reply['error']>>) =>
  isInDoubt(code) ||
  (code === 'quota_exceeded' && /command was cut short|was made by/.test(message));

export function* noEffectTwice({ marks, loops, events, runs }: Evidence) {
  for (const mark of repeated(marks)) yield `${mark} took effect more than once`;
  for (const lease of repeated(loops.leases)) yield `two workers were given the lease ${lease}`;
  const runsBySource = groupBy(runs, ({ reference }) => reference);
  for (const stream of streamsOf(events, 'schedule')) {
    const fired = stream.filter(({ type }) => type === 'schedule.fired').map(({ data }) => data);
    const id = stream[0]!.stream_id.split('/').at(-1)!;
    const started = runsBySource.get(id)?.length ?? 0;
    if (started !== fired.length) yield `${id} fired ${fired.length} times, with ${started} runs`;
    for (const [index, { at_ms }] of fired.slice(1).entries()) {
      if (!(at_ms >= fired[index].next_at_ms)) yield `${id} fired twice for one due time`;
    }
  }
}

export function* outcomesAreTrue({ calls, marks }: Evidence) {
  const seen = new Set(marks);
  for (const { id, scenario, outcome } of calls.filter((call) => call.marks)) {
    const { error } = outcome;
    if (!error && !seen.has(id)) yield `${scenario} ${id} succeeded, and had no effect`;
    if (error && seen.has(id) && !mayHaveActed(error))
      yield `${scenario} ${id} took effect, but is ${error.code}: ${error.message}`;
  }
}

export function* scriptsAreCarriedOn({ calls, marks }: Evidence) {
  const seen = new Set(marks);
  for (const { id, outcome } of calls.filter(({ request }) => request.tool === 'run_code')) {
    const { error, for_llm = '' } = outcome;
    // These scripts catch every failure. One may never begin, or be paused past its CPU time.
    const isExcused =
      error?.code === 'timeout' || (error?.code === 'unavailable' && !seen.has(`${id}/1`));
    if (error && !isExcused) yield `the script ${id} was not carried on: ${for_llm}`;
    const told: Record<string, { code?: string }> = error
      ? {}
      : JSON.parse(withoutUntrustedMark(for_llm));
    for (const [mark, failure] of Object.entries(told)) {
      const { code = 'ok' } = failure;
      if (seen.has(mark) !== (code === 'ok') && !mayHaveActed(failure))
        yield `a script was told that ${mark} is ${code}, which its mark belies`;
    }
  }
}
