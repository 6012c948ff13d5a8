import { isOk, type Reply } from '../caller.ts';
import type { Evidence } from '../evidence.ts';
import { acceptedIn, groupBy, repeated, streamsOf } from './tally.ts';

/** Other errors may be refusals, which leave the id free for another try. */
const RECORDED_ERRORS = ['outcome_unknown', 'tool_failed'];

const isOutcome = (reply: Reply) =>
  reply.state === 'finished' &&
  (isOk(reply) || reply.replayed || RECORDED_ERRORS.includes(reply.error!.code));
const isRunning = ({ state, progress }: Reply) =>
  state === 'running' && progress?.message !== 'Waiting to be recorded.';
const isAccepted = (reply: Reply) =>
  isOutcome(reply) || isRunning(reply) || reply.state === 'awaiting_approval';
const gistOf = ({ error, for_llm }: Reply) => `${error?.code ?? 'ok'} (${for_llm})`;

export function* noOutcomeLost({ calls, runs, loops }: Evidence) {
  for (const { id, replies, outcome } of calls) {
    for (const told of new Set(replies.filter(isOutcome).map(gistOf))) {
      if (told !== gistOf(outcome)) yield `${id} was answered ${told}, but is ${gistOf(outcome)}`;
    }
  }
  const results = new Map(runs.map(({ run_id, result }) => [run_id, result]));
  for (const [id, result] of loops.finished) {
    if (results.get(id) !== result) yield `run ${id} has lost its acknowledged result`;
  }
}

export function* oneOutcomeEach({ calls, events, runs, tasks }: Evidence) {
  const accepted = groupBy(acceptedIn(events), ([first]) => first!.data.call_id);
  for (const { id, replies } of calls) {
    if (replies.some(isAccepted) && !accepted.has(id)) yield `${id} is not in the journal`;
  }
  for (const [id, streams] of accepted) {
    const ends = streams.flat().filter(({ type }) => type === 'call.finished').length;
    if (streams.length !== 1 || ends !== 1)
      yield `${id} has ${streams.length} records and ${ends} outcomes`;
  }
  for (const stream of [...streamsOf(events, 'run'), ...streamsOf(events, 'delivery')]) {
    const ends = stream.filter(({ type }) => type.endsWith('.ended')).length;
    if (ends !== 1) yield `${stream[0]!.stream_id} ended ${ends} times`;
  }

  const news = runs
    .filter(({ kind }) => kind === 'result')
    .map(({ reference }) => reference.replace(/^task\/|\/notice.*/g, ''));
  const dispatched = new Set(runs.map(({ reference }) => /^task\/(.+)\/disp/.exec(reference)?.[1]));
  const owed = [
    ...runs.filter(({ kind }) => kind === 'subagent').map(({ run_id }) => run_id),
    ...tasks
      .filter(({ task_id, status }) => dispatched.has(task_id) || status === 'completed')
      .map(({ task_id }) => task_id),
  ];
  const told = new Set(news);
  for (const id of owed) if (!told.has(id)) yield `nobody was told how ${id} ended`;
  for (const id of repeated(news)) yield `the end of ${id} was reported twice`;
}
