import type { AnswerRequest, CallResult, JsonObject, Progress, ToolSpec } from '#contracts';
import type { Cancellations } from './cancellations.ts';
import type { OlderSessions } from './older-sessions.ts';

export interface Following {
  /** Aborts when nobody waits for the result any more. The call goes on unless it is cancelled. */
  signal: AbortSignal;
  onProgress?: (progress: Progress) => void;
  /** Hears each state of the call that is not final. */
  onPending?: (result: CallResult) => void;
  /** How long to wait for an approval. Left out, it is less than clients wait for a reply. */
  heldMs?: number;
  /** Gives the first state, whatever it is. */
  isTask?: boolean;
}

export interface VisitorCall {
  following: Following;
  name: string;
  /** The name is Toolplane's, even where the client is shown one server's. */
  isOwnName?: boolean;
  args: JsonObject;
  callId: string;
  /** Whether the client chose the id. */
  isNamed: boolean;
  canAnswer: string[];
  traceparent?: string;
}

/** An authenticated MCP client, and what the gateway does for it. Names are as the client sees them. */
export interface Visitor {
  readonly tenant: string;
  /** The same on every replica, for the same key. */
  readonly scope: string;
  /** The same for all clients of one agent, user and session. */
  readonly subscriber: string;
  /** The only server that the client is shown, if so. */
  readonly server?: string;
  /** For a request that makes no call. Throws `overloaded` if it is shed. */
  awaitTurn(): Promise<void>;
  /** Checks the key again, since a stream may outlive it. */
  listTools(): Promise<ToolSpec[]>;
  findTool(name: string): Promise<ToolSpec | undefined>;
  /** Where it may use `mcp_resources` or `mcp_prompts`, and how each server's names begin. */
  serversFor(tool: string): { server: string; prefix: string }[];
  /** Resolves when the call has ended, asks a question, or has been held for long enough. */
  call(call: VisitorCall): Promise<CallResult>;
  /** As `call`, from a state that it has reached. */
  follow(result: CallResult, following: Following): Promise<CallResult>;
  get(callId: string): Promise<CallResult>;
  answer(answer: Pick<AnswerRequest, 'call_id' | 'input_id' | 'responses'>): Promise<CallResult>;
  cancel(callId: string): Promise<void>;
  /** Notes that the client has a held call's outcome. Returns how long ago the call ended. */
  collect(callId: string): Promise<number>;
  /** A keyed digest that holds for this agent, user and session alone. */
  sign(text: string): string;
  /** A file of a result, scrubbed if it is text. */
  readMedia(path: string, bytesMax: number): Promise<Buffer>;
}

/** One HTTP request. */
export interface Visit {
  visitor: Visitor;
  cancellations: Cancellations;
  sessions: OlderSessions;
  sessionId?: string;
  /** The schema of the tool that the request calls, if it calls one. */
  calledSchema?: JsonObject;
}
