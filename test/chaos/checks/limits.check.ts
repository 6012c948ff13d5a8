import { isOk } from '../caller.ts';
import type { Event, Evidence } from '../evidence.ts';
import { LIMITS } from '../tenants.ts';
import { acceptedIn, groupBy, peakOf, repeated, streamsOf } from './tally.ts';

const HOUR_MS = 3_600_000;

type Span = [from: number, to: number];

function* over(limit: number, what: string, entries: { key: string; span: Span }[]) {
  if (entries.length === 0) yield `the evidence holds no ${what}, so that limit went unchecked`;
  for (const [key, group] of groupBy(entries, (entry) => entry.key)) {
    const peak = peakOf(group.map(({ span }) => span));
    if (peak > limit) yield `${key} had ${peak} ${what}, and the limit is ${limit}`;
  }
}

/** From each claim to whatever took the run from its worker. */
const leasesOf = (stream: Event[]) =>
  stream
    .filter(({ type }) => /claimed|requeued|ended/.test(type))
    .flatMap(({ type, at }, index, all): Span[] =>
      type === 'run.claimed' ? [[+at, +(all[index + 1]?.at ?? Infinity)]] : [],
    );

export function* noLimitExceeded({ calls, events }: Evidence) {
  const requests = new Map<string, any>(calls.map(({ id, request }) => [id, request]));
  const accepted = groupBy(acceptedIn(events), ([first]) => first!.tenant);
  yield* over(
    LIMITS.callsPerHour,
    'calls in an hour',
    accepted.get('limited')!.map(([{ at, data }]) => ({
      key: requests.get(data.call_id).context.session_key,
      span: [+at, +at + HOUR_MS],
    })),
  );
  // A call that was ended from elsewhere may have left its slot long before.
  const worked = accepted.get('narrow')!.filter((stream) => stream.at(-1)!.data.outcome === 'ok');
  yield* over(
    LIMITS.concurrentCalls,
    'calls at work',
    worked.map((stream) => ({
      key: `gateway ${stream[0]!.data.owner}`,
      span: [+stream[0]!.at, +stream.at(-1)!.at],
    })),
  );

  const runs = streamsOf(events, 'run');
  yield* over(
    LIMITS.subagents,
    'open subagents',
    runs
      .filter(([first]) => first!.data.kind === 'subagent')
      .map((stream) => ({ key: 'acme', span: [+stream[0]!.at, +stream.at(-1)!.at] })),
  );
  yield* over(
    1,
    'running runs',
    runs.flatMap((stream) => {
      // One key is another session under each agent and user.
      const { session, agent_id, owner } = stream[0]!.data;
      return leasesOf(stream).map((span) => ({
        key: `session ${session} ${agent_id} ${owner}`,
        span,
      }));
    }),
  );

  const won = calls.filter(({ scenario, outcome }) => scenario === 'claim' && isOk(outcome));
  for (const id of repeated(won.map(({ request }) => (request.args as any).task_id)))
    yield `two claims won task ${id}`;
}
