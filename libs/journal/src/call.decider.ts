import {
  type Approval,
  type CallApproved,
  type Caller,
  type CallFinished,
  type CallOpened,
  type CallResult,
  type DecisionStep,
  type Failure,
  type FileChanges,
  ok,
  refuse,
  type Result,
} from '#contracts';
import type { ScriptNote } from './script-note.ts';

/** What the judge saw and said. The arguments are scrubbed. */
export interface OpeningPayload {
  caller: Caller;
  /** The person or workload whose token made the call. */
  by?: string;
  args: unknown;
  steps: DecisionStep[];
  /** Why the call is held. */
  reason?: string;
  /** The real arguments of a held call or a script, encrypted. */
  sealed?: string;
  /** A refused call's answer. */
  result?: CallResult;
}

interface EndingPayload {
  result: CallResult;
  changes?: FileChanges;
}

/** A payload is missing once it has been erased. */
export type CallEvent =
  | { type: 'started' | 'held' | 'refused'; data: CallOpened; payload?: OpeningPayload }
  | { type: 'approved'; data: CallApproved; payload?: undefined }
  | { type: 'noted'; data: { call_id: string; note: string }; payload?: undefined }
  | ScriptNote
  | { type: 'finished'; data: CallFinished; payload?: EndingPayload };

export type CallState =
  | { status: 'running' }
  | { status: 'held'; approval: Approval; payload?: OpeningPayload }
  | { status: 'finished'; outcome: string; result?: CallResult; changes?: FileChanges };

export type CallCommand = 'approve' | 'reject' | 'cancel';

export function evolve(state: CallState, event: CallEvent): CallState {
  switch (event.type) {
    case 'started':
    case 'approved':
      return { status: 'running' };
    case 'held': {
      const approval = {
        reason: event.payload?.reason ?? '',
        expires_at: event.data.deadline ?? '',
      };
      return { status: 'held', approval, payload: event.payload };
    }
    case 'refused':
      return {
        status: 'finished',
        outcome: event.data.outcome ?? '',
        result: event.payload?.result,
      };
    case 'finished':
      return { status: 'finished', outcome: event.data.outcome ?? '', ...event.payload };
    case 'noted':
      return state;
  }
}

/** What a person's command does to a call: start it, end it with an error, or nothing. */
export type Ruling = { action: 'start' | 'none' } | { action: 'end'; error: Failure };

export function decide(
  command: CallCommand,
  state: CallState,
  now: Date,
  why = '',
): Result<Ruling> {
  const end = (code: Failure['code'], message: string): Result<Ruling> =>
    ok({ action: 'end', error: { code, message } });
  if (state.status === 'held' && now >= new Date(state.approval.expires_at)) {
    return ok({ action: 'end', error: EXPIRED });
  }
  if (command === 'cancel') {
    if (state.status === 'finished') return ok({ action: 'none' });
    const effect = state.status === 'held' ? 'It never ran.' : 'It may have done part of its work.';
    return end('cancelled', `The call was cancelled. ${effect}`);
  }
  if (state.status === 'held') {
    if (command === 'approve') return ok({ action: 'start' });
    return end('denied', `A person rejected this call${why ? `: ${why}` : '.'}`);
  }
  // Commands get repeated, so one that agrees with what has happened succeeds and does nothing.
  const neverRan = state.status === 'finished' && state.outcome === 'denied';
  if (neverRan === (command === 'reject')) return ok({ action: 'none' });
  return refuse('conflict', neverRan ? 'This call was denied already.' : 'This call is not held.');
}

export const EXPIRED: Failure = {
  code: 'denied',
  message: 'Nobody approved this call before it expired, so it never ran.',
};
