// Generated from proto/toolplane/events/v1/calls.proto.
import type { Shape } from '#wire';
import { type Units, unitsShape } from './events-usage.ts';

/** The data of call.started, call.held and call.refused: the event that opens a call's stream. */
export interface CallOpened {
  call_id: string;
  tool: string;
  agent_id: string;
  run_id: string;
  key_id: string;
  /** The configuration that judged the call. */
  revision: number;
  /** allow, ask or deny; empty when the call never reached the judge. */
  verdict: string;
  /** How many secrets were removed from the recorded arguments. */
  argument_redactions: number;
  /** A keyed digest of the tool, the caller and the arguments as they were received. */
  fingerprint?: string;
  /** The gateway process that runs the call. */
  owner?: string;
  /** When a running call is out of time, or a held one expires. */
  deadline?: string;
  /** Why the call was refused: an error code. */
  outcome?: string;
  /** The recorded arguments, or the caller's lists of tools, are only a part of what was sent. */
  is_excerpt?: boolean;
  /** Set for a call of run_code, which another gateway carries on if its own is lost. */
  is_script?: boolean;
  /** The record of the script that made this call. Its call_id is this one's, up to the last "/". */
  script_record_id?: string;
}
export const callOpenedShape: Shape<CallOpened> = {
  name: 'CallOpened',
  fields: [
    ['call_id', 'string'],
    ['tool', 'string'],
    ['agent_id', 'string'],
    ['run_id', 'string'],
    ['key_id', 'string'],
    ['revision', 'uint'],
    ['verdict', 'string'],
    ['argument_redactions', 'uint'],
    ['fingerprint', 'string', 'optional'],
    ['owner', 'string', 'optional'],
    ['deadline', 'string', 'optional'],
    ['outcome', 'string', 'optional'],
    ['is_excerpt', 'bool', 'optional'],
    ['is_script', 'bool', 'optional'],
    ['script_record_id', 'string', 'optional'],
  ],
};

export interface CallApproved {
  call_id: string;
  /** The name and id of the approver's key. */
  by: string;
  key_id: string;
  owner: string;
  deadline: string;
}
export const callApprovedShape: Shape<CallApproved> = {
  name: 'CallApproved',
  fields: [
    ['call_id', 'string'],
    ['by', 'string'],
    ['key_id', 'string'],
    ['owner', 'string'],
    ['deadline', 'string'],
  ],
};

export interface CallFinished {
  call_id: string;
  tool: string;
  agent_id: string;
  /** ok, or an error code. */
  outcome: string;
  duration_ms: number;
  redactions: number;
  /** The name of the key that cancelled or rejected the call. */
  by?: string;
  usage?: Units;
  /** A decimal number, at the prices of the call's start. Missing for a call that cost nothing. */
  cost?: string;
}
export const callFinishedShape: Shape<CallFinished> = {
  name: 'CallFinished',
  fields: [
    ['call_id', 'string'],
    ['tool', 'string'],
    ['agent_id', 'string'],
    ['outcome', 'string'],
    ['duration_ms', 'uint'],
    ['redactions', 'uint'],
    ['by', 'string', 'optional'],
    ['usage', () => unitsShape, 'optional'],
    ['cost', 'string', 'optional'],
  ],
};
