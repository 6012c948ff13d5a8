// Generated from proto/toolplane/internal/v1/hosts.proto.
import { operation, type Shape } from '#wire';
import { type CallContext, callContextShape } from '#wire';
import { type OutputMessage, outputMessageShape } from './internal-tool-output.ts';
import { type Progress, progressShape } from '#wire';
import { type OutputPart, outputPartShape } from './internal-tool-output.ts';
import { type MeterReading, meterReadingShape } from './internal-metering.ts';

/** Who makes a call. Only `context` comes from the request; the rest is looked up. */
export interface Caller {
  tenant: string;
  context: CallContext;
  /** The tenant's key that made the call. Missing for a master key. */
  key_id?: string;
  subagent?: Subagent;
  /** The contexts of the calls that spawned or scheduled this run. Each must allow the tool too. */
  origins?: CallContext[];
  /** What an MCP client can be asked, such as elicitation or sampling. Missing for any other caller. */
  can_answer?: string[];
}
export const callerShape: Shape<Caller> = {
  name: 'Caller',
  fields: [
    ['tenant', 'string'],
    ['context', () => callContextShape],
    ['key_id', 'string', 'optional'],
    ['subagent', () => subagentShape, 'optional'],
    ['origins', () => callContextShape, 'list', true],
    ['can_answer', 'string', 'list', true],
  ],
};

export interface Subagent {
  /** 1 is a child of an ordinary turn. */
  depth: number;
}
export const subagentShape: Shape<Subagent> = {
  name: 'Subagent',
  fields: [
    ['depth', 'uint'],
  ],
};

/** Where a bridged tool comes from. */
export interface ToolUpstream {
  server: string;
  /** The server's own name for it. */
  tool: string;
  /** Whether a pin holds it. */
  held?: boolean;
  /** Sends this request in place of tools/call, with the arguments as its params. */
  method?: string;
  /** It only gives the link at which a user signs in, so an allow list need not name it. */
  signs_in?: boolean;
  /** Whether the server says that it changes nothing. */
  read_only?: boolean;
}
export const toolUpstreamShape: Shape<ToolUpstream> = {
  name: 'ToolUpstream',
  fields: [
    ['server', 'string'],
    ['tool', 'string'],
    ['held', 'bool', 'optional'],
    ['method', 'string', 'optional'],
    ['signs_in', 'bool', 'optional'],
    ['read_only', 'bool', 'optional'],
  ],
};

export interface ToolMessage {
  name: string;
  /** builtin, custom or mcp. */
  source: string;
  upstream?: ToolUpstream;
}
export const toolMessageShape: Shape<ToolMessage> = {
  name: 'ToolMessage',
  fields: [
    ['name', 'string'],
    ['source', 'string'],
    ['upstream', () => toolUpstreamShape, 'optional'],
  ],
};

export interface InvocationMessage {
  record_id: string;
  tool: ToolMessage;
  args: Record<string, unknown>;
  caller: Caller;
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
    ['tool', () => toolMessageShape],
    ['args', 'object'],
    ['caller', () => callerShape],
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
  /** The responses to the tool's question. The reply to this has no news. */
  answer?: Exchange;
}
export const followRequestShape: Shape<FollowRequest> = {
  name: 'FollowRequest',
  fields: [
    ['record_id', 'string'],
    ['cancel', 'bool'],
    ['notes_recorded', 'uint'],
    ['start', () => invocationMessageShape, 'optional'],
    ['answer', () => exchangeShape, 'optional'],
  ],
};

/** A tool's requests to its caller, or the responses to them, by key. */
export interface Exchange {
  number: number;
  entries: Record<string, unknown>;
}
export const exchangeShape: Shape<Exchange> = {
  name: 'Exchange',
  fields: [
    ['number', 'uint'],
    ['entries', 'object'],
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
  result?: OutputMessage;
  /** Values to scrub from this call's result and progress. They are never stored. */
  scrub_values: string[];
  progress?: Progress;
  notes: AuditNote[];
  /** Cut text that the gateway shows in place of the progress's message. */
  progress_part?: OutputPart;
  /** For as long as the tool waits for its answer. */
  question?: Exchange;
  /** What the tool has used. They come with its result. */
  readings?: MeterReading[];
}
export const executionStateShape: Shape<ExecutionState> = {
  name: 'ExecutionState',
  fields: [
    ['instance', 'string'],
    ['result', () => outputMessageShape, 'optional'],
    ['scrub_values', 'string', 'list'],
    ['progress', () => progressShape, 'optional'],
    ['notes', () => auditNoteShape, 'list'],
    ['progress_part', () => outputPartShape, 'optional'],
    ['question', () => exchangeShape, 'optional'],
    ['readings', () => meterReadingShape, 'list', true],
  ],
};

export const Host = {
  /** Starts a tool. */
  run: operation({
    subject: 'toolplane.internal.v1.host.run',
    summary: "Starts a tool.",
    owner: "*",
    reach: 'internal',
    nats: {"listeners":["secure-cli-exec","mcp-manager","media-workers","subagent-supervisor","team-board"],"address":["service"]},
    request: invocationMessageShape,
    reply: executionStateShape,
    routes: [],
  }),
  /** Waits for news of a tool that was started. */
  follow: operation({
    subject: 'toolplane.internal.v1.host.follow',
    summary: "Waits for news of a tool that was started.",
    owner: "*",
    reach: 'internal',
    nats: {"listeners":["secure-cli-exec","mcp-manager","media-workers","subagent-supervisor","team-board"],"address":["service","replica"]},
    request: followRequestShape,
    reply: executionStateShape,
    routes: [],
  }),
};
