import { type Media, ok, refuse, type Result, type RunQueued } from '#contracts';
import type { Decider } from '#event-store';
import type {
  Brief,
  CancelCause,
  Canceller,
  Ending,
  Outcome,
  RunEvent,
  RunState,
} from './run.types.ts';

export const RUN_FILES_MAX = 50;
/** A run that kills each worker at once looks like one whose claims had no caller. */
export const FREE_OFFERS_MAX = 10;
const RETRY_DELAY_MS_MAX = 30_000;
/** A renewal that would add less than this share of the lease is not worth an event. */
const RENEWAL_SHARE_MIN = 0.1;

export type RunChange =
  | { type: 'queue'; order: RunQueued; brief: Brief }
  | { type: 'claim'; leaseMs: number; serves: string[]; askedAtMs?: number }
  | { type: 'note_call' }
  | { type: 'renew'; attempt: number }
  | { type: 'give_back'; attempt: number }
  | { type: 'finish'; attempt: number; outcome: Outcome }
  | { type: 'note_files'; files: Media[] }
  | { type: 'cancel'; cause: CancelCause; by?: Canceller }
  | { type: 'lapse' };

type RunCommand = RunChange & { nowMs: number };

type Decision = Result<RunEvent[]>;

const LEASE_LOST = refuse(
  'conflict',
  'This lease is not the current one: it has expired, or was never given. Stop working on the run.',
);

export const isOpen = ({ state }: Pick<RunState, 'state'>): boolean =>
  state === 'queued' || state === 'running';

export const leaseEndMs = ({ heardAtMs, claim }: RunState): number =>
  heardAtMs + (claim?.lease_ms ?? 0);

/** When time alone will next change the run. */
export function dueAtMs(run: RunState): number {
  const { order, ending } = run;
  if (ending) {
    const awaitsArchive = order.archive_after_ms > 0 && !run.archived;
    return awaitsArchive ? ending.at_ms + order.archive_after_ms : Infinity;
  }
  const leaseEnd = run.state === 'running' ? leaseEndMs(run) : Infinity;
  return Math.min(leaseEnd, order.deadline_ms ?? Infinity);
}

export const holdsLease = (run: RunState, attempt: number): boolean =>
  attempt === run.attempt && run.cause !== 'lease_expired' && run.cause !== 'unheard';

export const attemptsSpent = ({ attempt, freeOffers }: RunState): number => attempt - freeOffers;

function decide(command: RunCommand, run: RunState | undefined): Decision {
  if (command.type === 'queue') {
    return ok(run ? [] : [{ type: 'queued', data: command.order, payload: command.brief }]);
  }
  if (!run) return refuse('not_found', 'There is no such run.');
  const { nowMs } = command;
  switch (command.type) {
    case 'claim': {
      if (run.state !== 'queued') return refuse('conflict', `This run is ${run.state}.`);
      const claim = { attempt: run.attempt + 1, lease_ms: command.leaseMs, serves: command.serves };
      const early = (command.askedAtMs ?? Infinity) < run.heardAtMs;
      return ok([{ type: 'claimed', data: { ...claim, at_ms: nowMs, ...(early && { early }) } }]);
    }
    case 'note_call':
      return ok(run.isInDoubt ? renew(run, nowMs) : []);
    case 'renew':
      return holdsLease(run, command.attempt) ? ok(renew(run, nowMs)) : LEASE_LOST;
    case 'give_back':
      if (run.state !== 'running' || run.attempt !== command.attempt) return ok([]);
      return ok([{ type: 'requeued', data: { cause: 'unheard', ready_at_ms: nowMs } }]);
    case 'finish':
      return holdsLease(run, command.attempt)
        ? ok(finish(run, command.outcome, nowMs))
        : LEASE_LOST;
    case 'note_files':
      return ok(noteFiles(run, command.files));
    case 'cancel': {
      const how = { state: 'cancelled', cause: command.cause } as const;
      return ok(isOpen(run) ? [ended(run, { ...how, ...command.by }, nowMs)] : []);
    }
    case 'lapse':
      return ok(nowMs < dueAtMs(run) ? [] : [lapse(run, nowMs)]);
  }
}

function renew(run: RunState, nowMs: number): RunEvent[] {
  if (run.state !== 'running' || !run.claim) return [];
  const addsLittle = nowMs - run.heardAtMs < run.claim.lease_ms * RENEWAL_SHARE_MIN;
  return addsLittle && !run.isInDoubt ? [] : [{ type: 'renewed', data: { at_ms: nowMs } }];
}

function finish(run: RunState, outcome: Outcome, nowMs: number): RunEvent[] {
  if (run.state !== 'running') return [];
  if (!outcome.error)
    return [ended(run, { state: 'completed', cause: 'finished' }, nowMs, outcome)];
  const { retry_delay_ms, max_retries } = run.order;
  if (retry_delay_ms === undefined || attemptsSpent(run) > max_retries) {
    return [ended(run, { state: 'failed', cause: 'error' }, nowMs, outcome)];
  }
  const delayMs = Math.min(retry_delay_ms * 2 ** (attemptsSpent(run) - 1), RETRY_DELAY_MS_MAX);
  return [{ type: 'requeued', data: { cause: 'error', ready_at_ms: nowMs + delayMs } }];
}

function noteFiles(run: RunState, offered: Media[]): RunEvent[] {
  const files = offered
    .filter(({ path }) => !run.files.some((noted) => noted.path === path))
    .slice(0, RUN_FILES_MAX - run.files.length);
  if (!isOpen(run) || files.length === 0) return [];
  return [{ type: 'files_noted', data: { count: files.length }, payload: { files } }];
}

function lapse(run: RunState, nowMs: number): RunEvent {
  if (!isOpen(run)) return { type: 'archived', data: {} };
  if (nowMs >= (run.order.deadline_ms ?? Infinity)) {
    return ended(run, { state: 'failed', cause: 'timeout' }, nowMs);
  }
  if (!run.isInDoubt && attemptsSpent(run) > run.order.max_retries) {
    return ended(run, { state: 'failed', cause: 'lease_expired' }, nowMs);
  }
  return { type: 'requeued', data: { cause: 'lease_expired', ready_at_ms: nowMs } };
}

function ended(
  { order: { kind, agent_id, reference } }: RunState,
  how: Pick<Ending, 'state' | 'cause'> & Canceller,
  nowMs: number,
  payload?: Outcome,
): RunEvent {
  const data = { stopped_by: '', ...how, kind, agent_id, reference, at_ms: nowMs };
  return { type: 'ended', data, ...(payload && { payload }) };
}

function evolve(run: RunState | undefined, event: RunEvent): RunState | undefined {
  if (event.type === 'queued') {
    const { data: order, payload: brief } = event;
    const times = { readyAtMs: order.at_ms, heardAtMs: order.at_ms };
    const counts = { attempt: 0, freeOffers: 0 };
    return { order, brief, state: 'queued', files: [], archived: false, ...counts, ...times };
  }
  if (!run) return run;
  switch (event.type) {
    case 'claimed': {
      const { attempt, at_ms: heardAtMs, early } = event.data;
      const isInDoubt = early && run.freeOffers < FREE_OFFERS_MAX;
      const offer = { claim: event.data, attempt, heardAtMs, isInDoubt };
      return { ...run, state: 'running', cause: undefined, ...offer };
    }
    case 'renewed':
      return { ...run, heardAtMs: event.data.at_ms, isInDoubt: false };
    case 'files_noted':
      return { ...run, files: [...run.files, ...(event.payload?.files ?? [])] };
    case 'requeued':
      return {
        ...run,
        state: 'queued',
        cause: event.data.cause,
        attempt: run.attempt - (event.data.cause === 'unheard' ? 1 : 0),
        freeOffers:
          run.freeOffers + (event.data.cause === 'lease_expired' && run.isInDoubt ? 1 : 0),
        readyAtMs: event.data.ready_at_ms,
      };
    case 'ended': {
      const { data: ending, payload: outcome } = event;
      return { ...run, state: ending.state, cause: ending.cause, ending, outcome };
    }
    case 'archived':
      return { ...run, archived: true };
  }
}

export const runDecider: Decider<RunState | undefined, RunCommand, RunEvent> = {
  streamType: 'run',
  initial: undefined,
  decide,
  evolve,
  userOf: (run) => run?.brief?.context.user_id,
};
