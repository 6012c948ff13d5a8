// Generated from proto/toolplane/v1/records.proto.
import type { Shape } from '../shape.ts';
import { type CallContext, callContextShape } from './public-tools.ts';
import { type DecisionStep, decisionStepShape } from './public-tools.ts';
import { type CallResult, callResultShape } from './public-tools.ts';
import { type FileChanges, fileChangesShape } from './public-workspace.ts';

/** A line of the journal, as administrators see it. */
export interface CallSummary {
  /** The journal's own id. Refusals may share a call_id, but never this. */
  record_id: string;
  call_id: string;
  started_at: string;
  agent_id: string;
  tool: string;
  /** running, awaiting_approval, awaiting_input or finished. */
  state: string;
  /** ok or an error code; empty until it has finished. */
  outcome: string;
  duration_ms: number;
  /** The script that made this call. */
  script_call_id?: string;
}
export const callSummaryShape: Shape<CallSummary> = {
  name: 'CallSummary',
  fields: [
    ['record_id', 'string'],
    ['call_id', 'string'],
    ['started_at', 'string'],
    ['agent_id', 'string'],
    ['tool', 'string'],
    ['state', 'string'],
    ['outcome', 'string'],
    ['duration_ms', 'number'],
    ['script_call_id', 'string', 'optional'],
  ],
};

export interface CallSummaryPage {
  items: CallSummary[];
  next_page_token: string;
}
export const callSummaryPageShape: Shape<CallSummaryPage> = {
  name: 'CallSummaryPage',
  fields: [
    ['items', () => callSummaryShape, 'list'],
    ['next_page_token', 'string'],
  ],
};

export interface CallEventView {
  version: number;
  type: string;
  at: string;
  data: Record<string, unknown>;
}
export const callEventViewShape: Shape<CallEventView> = {
  name: 'CallEventView',
  fields: [
    ['version', 'uint'],
    ['type', 'string'],
    ['at', 'string'],
    ['data', 'object'],
  ],
};

export interface CallDetail {
  call: CallSummary;
  /** Missing, like the arguments and the steps, once it has been erased. */
  context?: CallContext;
  /** Scrubbed, and after any hook's rewriting. */
  args?: unknown;
  argument_redactions: number;
  verdict: string;
  steps: DecisionStep[];
  /** The configuration that judged the call. */
  revision: number;
  result: CallResult;
  events: CallEventView[];
  trace_id: string;
  /** `args`, or `context.allow`, holds only a part of what was sent. */
  is_excerpt?: boolean;
  /** The person or workload that made the call, or the name of its key. Empty once it is unknown. */
  asked_by: string;
  /** A script's calls, in order. Those that were refused are among its events. */
  inner_calls?: CallSummary[];
  /** What it changed in its workspace. Missing for a call that had no checkpoint. */
  changes?: FileChanges;
}
export const callDetailShape: Shape<CallDetail> = {
  name: 'CallDetail',
  fields: [
    ['call', () => callSummaryShape],
    ['context', () => callContextShape, 'optional'],
    ['args', 'json', 'optional'],
    ['argument_redactions', 'uint'],
    ['verdict', 'string'],
    ['steps', () => decisionStepShape, 'list'],
    ['revision', 'uint'],
    ['result', () => callResultShape],
    ['events', () => callEventViewShape, 'list'],
    ['trace_id', 'string'],
    ['is_excerpt', 'bool', 'optional'],
    ['asked_by', 'string'],
    ['inner_calls', () => callSummaryShape, 'list', true],
    ['changes', () => fileChangesShape, 'optional'],
  ],
};

export interface CallDetailPage {
  items: CallDetail[];
  next_page_token: string;
}
export const callDetailPageShape: Shape<CallDetailPage> = {
  name: 'CallDetailPage',
  fields: [
    ['items', () => callDetailShape, 'list'],
    ['next_page_token', 'string'],
  ],
};

export interface CancelledCalls {
  call_ids: string[];
}
export const cancelledCallsShape: Shape<CancelledCalls> = {
  name: 'CancelledCalls',
  fields: [
    ['call_ids', 'string', 'list'],
  ],
};
