import {
  type Approval,
  type CallResult,
  type Failure,
  MESSAGE_BYTES_MAX,
  type Progress,
  type Question,
} from '#contracts';
import type { CallRecord } from '#journal';
import type { Scrubber } from '#scrubber';
import { dropUnsafeTail, failedOutput, fitOutput, type ToolOutput } from '#tool-kit';

/** Leaves room for a result's other fields, also inside a batch's reply. */
const OUTPUT_BYTES_MAX = MESSAGE_BYTES_MAX - 4_096;

const bare = (callId: string, state: string, forLlm: string): CallResult => ({
  call_id: callId,
  state,
  for_llm: forLlm,
  for_user: '',
  is_error: false,
  silent: false,
  async: false,
  media: [],
  redactions: 0,
  truncated: false,
  replayed: false,
});

/** The only way from a tool's output to a result: scrubbed first, and then cut to size. */
export function finishedResult(callId: string, raw: ToolOutput, scrubber: Scrubber): CallResult {
  let redactions = raw.redactions ?? 0;
  const clean = <Value>(value: Value): Value => {
    if (value === undefined) return value;
    const scrubbed = scrubber.json(value);
    redactions += scrubbed.redactions;
    return scrubbed.value;
  };
  const cleanText = (text: string): string => {
    const scrubbed = scrubber.text(text);
    redactions += scrubbed.redactions;
    return dropUnsafeTail(scrubbed.text);
  };
  const scrubbed = {
    forLlm: cleanText(raw.forLlm),
    forUser: raw.forUser && cleanText(raw.forUser),
    structured: clean(raw.structured),
    media: clean(raw.media),
    logs: clean(raw.logs),
    // The message is told to the model too, and was counted there.
    error: raw.error && { ...raw.error, message: scrubber.text(raw.error.message).text },
    truncated: raw.truncated,
  };
  const output = fitOutput(scrubbed, OUTPUT_BYTES_MAX);
  const result = bare(callId, 'finished', output.forLlm || (output.error?.message ?? ''));
  result.for_user = output.forUser ?? '';
  result.is_error = output.error !== undefined;
  result.silent = raw.silent ?? false;
  result.async = raw.async ?? false;
  result.media = output.media ?? [];
  result.redactions = redactions;
  result.truncated = output.truncated ?? false;
  if (output.structured !== undefined) result.structured = output.structured;
  if (output.logs) result.logs = output.logs;
  if (output.error) result.error = output.error;
  return result;
}

export const failedResult = (callId: string, failure: Failure, scrubber: Scrubber): CallResult =>
  finishedResult(callId, failedOutput(failure), scrubber);

/** For a failure that came before the journal was asked about the call. */
export const withDoubt = (failure: Failure): Failure => ({
  ...failure,
  message:
    `${failure.message} This request started nothing, but if the call was sent before, it may ` +
    'have run. Send it again shortly, with the same call_id if it has one.',
});

/** It has no state, since none is known. The failure quotes no caller, so it needs no scrubbing. */
export function shedResult(callId: string, failure: Failure): CallResult {
  const error = withDoubt(failure);
  const result = bare(callId, '', error.message);
  result.is_error = true;
  result.error = error;
  return result;
}

export const isShed = ({ state }: CallResult): boolean => state === '';

export const runningResult = (callId: string, progress?: Progress): CallResult => ({
  ...bare(callId, 'running', 'The call is still running. Ask for it again by its call_id.'),
  ...(progress && { progress }),
});

export const askingResult = (callId: string, input: Question): CallResult => ({
  ...bare(callId, 'awaiting_input', 'The call waits for a person to answer its question.'),
  input,
});

/** For a call whose record the journal has yet to confirm. It may still be refused, or be lost unrun. */
export const unconfirmedResult = (callId: string): CallResult => ({
  ...bare(callId, 'running', 'The call is waiting to start. Send it again with the same call_id.'),
  progress: { message: 'Waiting to be recorded.' },
});

export const heldResult = (callId: string, approval: Approval): CallResult => ({
  ...bare(
    callId,
    'awaiting_approval',
    `The call has not run: a person must approve it first. ${approval.reason}`,
  ),
  approval,
});

export const suspendedResult = (callId: string, approval: Approval): CallResult => ({
  ...bare(
    callId,
    'awaiting_approval',
    `The script waits: a person must approve its call ${approval.call_id} first. ${approval.reason}`,
  ),
  approval,
});

/** A batch can be sent again only if the calls ahead have ids, since those without would run twice. */
export function notStartedResult(callId: string, canResend: boolean): CallResult {
  const advice = canResend
    ? 'Send the batch again.'
    : 'Send it again once that has, without the calls ahead: they have no call_id, and would run twice.';
  return bare(callId, 'not_started', `The call waits behind one that has not finished. ${advice}`);
}

export function resultOfRecord(record: CallRecord): CallResult {
  const { state, progress, question } = record;
  const { call_id } = record.opened;
  if (record.awaited?.approval) return suspendedResult(call_id, record.awaited.approval);
  if (state.status === 'running' && question) return askingResult(call_id, question);
  if (state.status === 'running') return runningResult(call_id, progress);
  if (state.status === 'held') return heldResult(call_id, state.approval);
  if (state.result) return state.result;
  const erased = bare(
    call_id,
    'finished',
    'The call finished, and its result has since been erased.',
  );
  const error = { code: state.outcome, message: erased.for_llm };
  return state.outcome === 'ok' ? erased : { ...erased, is_error: true, error };
}
