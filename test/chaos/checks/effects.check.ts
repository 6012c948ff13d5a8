import { withoutUntrustedMark } from '#tool-kit';
import type { Evidence } from '../evidence.ts';
import { repeated, streamsOf } from './tally.ts';

/** Outcomes that admit that the tool may have acted. Every other failure says that it did not. */
const MAY_HAVE_ACTED = ['outcome_unknown', 'timeout', 'cancelled'];

export function* noEffectTwice({ marks, loops, events, runs }: Evidence) {
  for (const mark of repeated(marks)) yield `${mark} took effect more than once`;
  for (const lease of repeated(loops.leases)) yield `two workers were given the lease ${lease}`;
  for (const stream of streamsOf(events, 'schedule')) {
    const fired = stream.filter(({ type }) => type === 'schedule.fired').map(({ data }) => data);
    const id = stream[0]!.stream_id.split('/').at(-1);
    const started = runs.filter(({ reference }) => reference === id).length;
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
    if (error && seen.has(id) && !MAY_HAVE_ACTED.includes(error.code))
      yield `${scenario} ${id} took effect, but is ${error.code}: ${error.message}`;
  }
  for (const { id, outcome } of calls.filter(({ request }) => request.tool === 'run_code')) {
    const { error, for_llm = '' } = outcome;
    // These scripts catch every failure. One may never begin, or be paused past its CPU time.
    const isExcused =
      error?.code === 'timeout' || (error?.code === 'unavailable' && !seen.has(`${id}/1`));
    if (error && !isExcused) yield `the script ${id} was not carried on: ${for_llm}`;
    const told: Record<string, string> = error ? {} : JSON.parse(withoutUntrustedMark(for_llm));
    for (const [mark, code] of Object.entries(told)) {
      if (seen.has(mark) !== (code === 'ok') && !MAY_HAVE_ACTED.includes(code))
        yield `a script was told that ${mark} is ${code}, which its mark belies`;
    }
  }
}
