// Generated from proto/toolplane/internal/v1/hosts.proto.
import { operation, type Shape } from '../shape.ts';
import { type Progress, progressShape } from './public-tools.ts';

export interface InvocationMessage {
  record_id: string;
  tool: Record<string, unknown>;
  args: Record<string, unknown>;
  caller: Record<string, unknown>;
  /** The configuration that judged the call. The host uses none older. */
  revision: number;
  /** Unix milliseconds. */
  deadline_ms: number;
  /** The instance that was named as the holder of the call's state, and that takes no calls. */
  gone_instance: string;
}
export const invocationMessageShape: Shape<InvocationMessage> = {
  name: 'InvocationMessage',
  fields: [
    ['record_id', 'string'],
    ['tool', 'object'],
    ['args', 'object'],
    ['caller', 'object'],
    ['revision', 'uint'],
    ['deadline_ms', 'number'],
    ['gone_instance', 'string'],
  ],
};

export interface FollowRequest {
  record_id: string;
  cancel: boolean;
  /** How many of the tool's audit notes the journal now has. */
  notes_recorded: number;
  /** Starts the tool first, as Run does, on this instance: another has named it as the holder. */
  start?: InvocationMessage;
}
export const followRequestShape: Shape<FollowRequest> = {
  name: 'FollowRequest',
  fields: [
    ['record_id', 'string'],
    ['cancel', 'bool'],
    ['notes_recorded', 'uint'],
    ['start', () => invocationMessageShape, 'optional'],
  ],
};

export interface AuditNote {
  type: string;
  data: Record<string, unknown>;
}
export const auditNoteShape: Shape<AuditNote> = {
  name: 'AuditNote',
  fields: [
    ['type', 'string'],
    ['data', 'object'],
  ],
};

export interface ExecutionState {
  instance: string;
  /** Set once the tool has ended. */
  result?: Record<string, unknown>;
  /** Values to scrub from this call's result and progress. They are never stored. */
  scrub_values: string[];
  progress?: Progress;
  notes: AuditNote[];
}
export const executionStateShape: Shape<ExecutionState> = {
  name: 'ExecutionState',
  fields: [
    ['instance', 'string'],
    ['result', 'object', 'optional'],
    ['scrub_values', 'string', 'list'],
    ['progress', () => progressShape, 'optional'],
    ['notes', () => auditNoteShape, 'list'],
  ],
};

export const Host = {
  /** Starts a tool. The subject ends with the service's name. */
  run: operation({
    subject: 'toolplane.internal.v1.host.run',
    summary: "Starts a tool. The subject ends with the service's name.",
    owner: '*',
    reach: 'internal',
    request: invocationMessageShape,
    reply: executionStateShape,
    routes: [],
  }),
  /** Waits for news of a tool that was started. The subject ends with the service and the instance. */
  follow: operation({
    subject: 'toolplane.internal.v1.host.follow',
    summary: "Waits for news of a tool that was started. The subject ends with the service and the instance.",
    owner: '*',
    reach: 'internal',
    request: followRequestShape,
    reply: executionStateShape,
    routes: [],
  }),
};
