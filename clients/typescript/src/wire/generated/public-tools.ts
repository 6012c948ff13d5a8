// Generated from proto/toolplane/v1/tools.proto.
import { operation, type Shape } from '../shape.ts';

/** Where a call comes from. Each value is at most 255 bytes. */
export interface CallContext {
  agent_id: string;
  user_id: string;
  session_key: string;
  channel: string;
  chat_id: string;
  peer_kind: string;
  group_id: string;
  provider: string;
  sandbox_key: string;
  turn_id: string;
  run_id: string;
  /** When not empty, only these tools are allowed for this request. */
  allow: string[];
}
export const callContextShape: Shape<CallContext> = {
  name: 'CallContext',
  fields: [
    ['agent_id', 'string'],
    ['user_id', 'string'],
    ['session_key', 'string'],
    ['channel', 'string'],
    ['chat_id', 'string'],
    ['peer_kind', 'string'],
    ['group_id', 'string'],
    ['provider', 'string'],
    ['sandbox_key', 'string'],
    ['turn_id', 'string'],
    ['run_id', 'string'],
    ['allow', 'string', 'list'],
  ],
};

export interface CallError {
  code: string;
  message: string;
  retry_after_ms?: number;
  /** With auth_required: the link at which the user signs in. */
  url?: string;
}
export const callErrorShape: Shape<CallError> = {
  name: 'CallError',
  fields: [
    ['code', 'string'],
    ['message', 'string'],
    ['retry_after_ms', 'uint', 'optional'],
    ['url', 'string', 'optional'],
  ],
};

export interface ListToolsRequest {
  context: CallContext;
  page_token: string;
  /** Asks for the built-in tools' schemas in the form of OpenAI's strict mode. */
  strict?: boolean;
}
export const listToolsRequestShape: Shape<ListToolsRequest> = {
  name: 'ListToolsRequest',
  fields: [
    ['context', () => callContextShape],
    ['page_token', 'string'],
    ['strict', 'bool', 'optional'],
  ],
};

export interface ListedTool {
  name: string;
  description: string;
  /** JSON Schema of the arguments. */
  parameters: Record<string, unknown>;
  capability: string;
  groups: string[];
  /** Whether `parameters` has the form of OpenAI's strict mode. */
  strict?: boolean;
}
export const listedToolShape: Shape<ListedTool> = {
  name: 'ListedTool',
  fields: [
    ['name', 'string'],
    ['description', 'string'],
    ['parameters', 'object'],
    ['capability', 'string'],
    ['groups', 'string', 'list'],
    ['strict', 'bool', 'optional'],
  ],
};

export interface ToolList {
  tools: ListedTool[];
  /** Empty on the last page. */
  next_page_token: string;
}
export const toolListShape: Shape<ToolList> = {
  name: 'ToolList',
  fields: [
    ['tools', () => listedToolShape, 'list'],
    ['next_page_token', 'string'],
  ],
};

export interface CallRequest {
  tool: string;
  /** An object, or a string that holds one as JSON. */
  args: unknown;
  context: CallContext;
  /** Unique in the tenant. Sending it again gives the first call's outcome. */
  call_id: string;
  wait_ms?: number;
}
export const callRequestShape: Shape<CallRequest> = {
  name: 'CallRequest',
  fields: [
    ['tool', 'string'],
    ['args', 'json'],
    ['context', () => callContextShape],
    ['call_id', 'string'],
    ['wait_ms', 'uint', 'optional'],
  ],
};

export interface Media {
  /** Relative to the caller's workspace. */
  path: string;
  mime_type: string;
  size: number;
}
export const mediaShape: Shape<Media> = {
  name: 'Media',
  fields: [
    ['path', 'string'],
    ['mime_type', 'string'],
    ['size', 'number'],
  ],
};

export interface Progress {
  message: string;
  done?: number;
  total?: number;
}
export const progressShape: Shape<Progress> = {
  name: 'Progress',
  fields: [
    ['message', 'string'],
    ['done', 'number', 'optional'],
    ['total', 'number', 'optional'],
  ],
};

export interface Approval {
  reason: string;
  expires_at: string;
  /** For a script: the call of its own that is held, and on which a person rules. */
  call_id?: string;
}
export const approvalShape: Shape<Approval> = {
  name: 'Approval',
  fields: [
    ['reason', 'string'],
    ['expires_at', 'string'],
    ['call_id', 'string', 'optional'],
  ],
};

/** What a running call asks of its caller. */
export interface Question {
  input_id: string;
  /** The words, the form's JSON Schema or the page to open, of the first request that is for a person. */
  message: string;
  schema?: Record<string, unknown>;
  url?: string;
  /** Every request by its key, as MCP has it: `method` and `params`. There is seldom more than one. */
  requests: Record<string, unknown>;
  expires_at: string;
}
export const questionShape: Shape<Question> = {
  name: 'Question',
  fields: [
    ['input_id', 'string'],
    ['message', 'string'],
    ['schema', 'object', 'optional'],
    ['url', 'string', 'optional'],
    ['requests', 'object'],
    ['expires_at', 'string'],
  ],
};

/** What an MCP server logged during a call. */
export interface LogMessage {
  /** From debug to emergency, as in syslog. */
  level: string;
  logger?: string;
  data: unknown;
}
export const logMessageShape: Shape<LogMessage> = {
  name: 'LogMessage',
  fields: [
    ['level', 'string'],
    ['logger', 'string', 'optional'],
    ['data', 'json'],
  ],
};

export interface CallResult {
  call_id: string;
  /** finished, running, awaiting_approval, awaiting_input or not_started. */
  state: string;
  /** What happened and what to try next, written for the model. */
  for_llm: string;
  for_user: string;
  is_error: boolean;
  silent: boolean;
  async: boolean;
  structured?: unknown;
  media: Media[];
  progress?: Progress;
  approval?: Approval;
  /** How many secrets were replaced by [REDACTED]. */
  redactions: number;
  truncated: boolean;
  /** Whether an earlier request started this call. */
  replayed: boolean;
  error?: CallError;
  input?: Question;
  logs?: LogMessage[];
  /** Only in the reply to approving or rejecting a held call. */
  ruling?: RulingReport;
}
export const callResultShape: Shape<CallResult> = {
  name: 'CallResult',
  fields: [
    ['call_id', 'string'],
    ['state', 'string'],
    ['for_llm', 'string'],
    ['for_user', 'string'],
    ['is_error', 'bool'],
    ['silent', 'bool'],
    ['async', 'bool'],
    ['structured', 'json', 'optional'],
    ['media', () => mediaShape, 'list'],
    ['progress', () => progressShape, 'optional'],
    ['approval', () => approvalShape, 'optional'],
    ['redactions', 'uint'],
    ['truncated', 'bool'],
    ['replayed', 'bool'],
    ['error', () => callErrorShape, 'optional'],
    ['input', () => questionShape, 'optional'],
    ['logs', () => logMessageShape, 'list', true],
    ['ruling', () => rulingReportShape, 'optional'],
  ],
};

export interface RulingReport {
  /** False if the call had been settled before, or could not run though it was approved. */
  took_effect: boolean;
  /** Who settled the call. Empty if it expired, or was never held. */
  by: string;
  /** What became of the call, for a person. */
  message: string;
}
export const rulingReportShape: Shape<RulingReport> = {
  name: 'RulingReport',
  fields: [
    ['took_effect', 'bool'],
    ['by', 'string'],
    ['message', 'string'],
  ],
};

export interface BatchedCall {
  tool: string;
  args: unknown;
  call_id: string;
}
export const batchedCallShape: Shape<BatchedCall> = {
  name: 'BatchedCall',
  fields: [
    ['tool', 'string'],
    ['args', 'json'],
    ['call_id', 'string'],
  ],
};

export interface BatchRequest {
  calls: BatchedCall[];
  context: CallContext;
  wait_ms?: number;
}
export const batchRequestShape: Shape<BatchRequest> = {
  name: 'BatchRequest',
  fields: [
    ['calls', () => batchedCallShape, 'list'],
    ['context', () => callContextShape],
    ['wait_ms', 'uint', 'optional'],
  ],
};

export interface BatchResults {
  results: CallResult[];
}
export const batchResultsShape: Shape<BatchResults> = {
  name: 'BatchResults',
  fields: [
    ['results', () => callResultShape, 'list'],
  ],
};

/** One step of a policy decision. */
export interface DecisionStep {
  step: string;
  /** kept, removed, restored, allow, ask or deny. */
  effect: string;
  detail: string;
  /** The path to the configuration that acted; empty for a built-in rule. */
  source: string[];
}
export const decisionStepShape: Shape<DecisionStep> = {
  name: 'DecisionStep',
  fields: [
    ['step', 'string'],
    ['effect', 'string'],
    ['detail', 'string'],
    ['source', 'string', 'list'],
  ],
};

export interface CheckResult {
  /** allow, ask or deny. */
  verdict: string;
  reason: string;
  steps: DecisionStep[];
}
export const checkResultShape: Shape<CheckResult> = {
  name: 'CheckResult',
  fields: [
    ['verdict', 'string'],
    ['reason', 'string'],
    ['steps', () => decisionStepShape, 'list'],
  ],
};

export interface CallReference {
  call_id: string;
  wait_ms?: number;
}
export const callReferenceShape: Shape<CallReference> = {
  name: 'CallReference',
  fields: [
    ['call_id', 'string'],
    ['wait_ms', 'uint', 'optional'],
  ],
};

export interface AnswerRequest {
  call_id: string;
  /** The question that is meant. With it, an answer is safe to send again. */
  input_id: string;
  /** accept, decline or cancel. With content, accept may be left out. */
  action: string;
  /** The form's values. */
  content?: Record<string, unknown>;
  /** For a question of several requests: MCP's result for each, by its key. */
  responses?: Record<string, unknown>;
  wait_ms?: number;
}
export const answerRequestShape: Shape<AnswerRequest> = {
  name: 'AnswerRequest',
  fields: [
    ['call_id', 'string'],
    ['input_id', 'string'],
    ['action', 'string'],
    ['content', 'object', 'optional'],
    ['responses', 'object', 'optional'],
    ['wait_ms', 'uint', 'optional'],
  ],
};

export const Tools = {
  /** The tools that this caller may use, sorted by name. */
  list: operation({
    subject: 'toolplane.v1.tools.list',
    summary: "The tools that this caller may use, sorted by name.",
    owner: "tool-gateway",
    reach: 'public',
    nats: {},
    request: listToolsRequestShape,
    reply: toolListShape,
    routes: [
      {"id":"tools_list","summary":"The tools that this caller may use, sorted by name.","method":"POST","path":"/v1/tools/list","keys":["agent","admin","master"],"inputs":[]},
    ],
  }),
  /** Judges, limits, records, runs and scrubs one call. */
  call: operation({
    subject: 'toolplane.v1.tools.call',
    summary: "Judges, limits, records, runs and scrubs one call.",
    owner: "tool-gateway",
    reach: 'public',
    nats: {},
    request: callRequestShape,
    reply: callResultShape,
    routes: [
      {"id":"tools_call","summary":"Judges, limits, records, runs and scrubs one call.","method":"POST","path":"/v1/tools/call","keys":["agent","admin","master"],"inputs":[]},
    ],
  }),
  /** Runs the calls of one model reply, in order. */
  batch: operation({
    subject: 'toolplane.v1.tools.batch',
    summary: "Runs the calls of one model reply, in order.",
    owner: "tool-gateway",
    reach: 'public',
    nats: {},
    request: batchRequestShape,
    reply: batchResultsShape,
    routes: [
      {"id":"tools_batch","summary":"Runs the calls of one model reply, in order.","method":"POST","path":"/v1/tools/batch","keys":["agent","admin","master"],"inputs":[]},
    ],
  }),
  /** Says what policy would do with a call. Runs, counts and records nothing. */
  check: operation({
    subject: 'toolplane.v1.tools.check',
    summary: "Says what policy would do with a call. Runs, counts and records nothing.",
    owner: "tool-gateway",
    reach: 'public',
    nats: {},
    request: callRequestShape,
    reply: checkResultShape,
    routes: [
      {"id":"tools_check","summary":"Says what policy would do with a call. Runs, counts and records nothing.","method":"POST","path":"/v1/tools/check","keys":["agent","admin","master"],"inputs":[]},
    ],
  }),
};

export const Calls = {
  /** A call's result, waiting for it up to wait_ms. */
  get: operation({
    subject: 'toolplane.v1.calls.get',
    summary: "A call's result, waiting for it up to wait_ms.",
    owner: "tool-gateway",
    reach: 'public',
    nats: {},
    request: callReferenceShape,
    reply: callResultShape,
    routes: [
      {"id":"calls_get","summary":"A call's result, waiting for it up to wait_ms.","method":"POST","path":"/v1/calls/get","keys":["agent","admin","master"],"inputs":[]},
    ],
  }),
  /** Answers the question of a call that is awaiting_input, then waits as Get does. */
  answer: operation({
    subject: 'toolplane.v1.calls.answer',
    summary: "Answers the question of a call that is awaiting_input, then waits as Get does.",
    owner: "tool-gateway",
    reach: 'public',
    nats: {},
    request: answerRequestShape,
    reply: callResultShape,
    routes: [
      {"id":"calls_answer","summary":"Answers the question of a call that is awaiting_input, then waits as Get does.","method":"POST","path":"/v1/calls/answer","keys":["agent","admin","master"],"inputs":[]},
    ],
  }),
  /** Ends a call that is running or held. */
  cancel: operation({
    subject: 'toolplane.v1.calls.cancel',
    summary: "Ends a call that is running or held.",
    owner: "tool-gateway",
    reach: 'public',
    nats: {},
    request: callReferenceShape,
    reply: callResultShape,
    routes: [
      {"id":"calls_cancel","summary":"Ends a call that is running or held.","method":"POST","path":"/v1/calls/cancel","keys":["agent","admin","master"],"inputs":[]},
    ],
  }),
};
