import type { AnswerRequest, CallContext, CallResult, Question } from './wire/index.ts';

export type Context = Pick<CallContext, 'agent_id'> & Partial<CallContext>;

export interface ToolCall {
  tool: string;
  /** An object, or a string that holds one as JSON. */
  args?: unknown;
  /** Unique in the tenant. A fresh one is made when it is left out. */
  call_id?: string;
}

export interface Traced {
  signal?: AbortSignal;
  /** W3C trace context, which makes the plane's spans children of the caller's. */
  traceparent?: string;
}

/** `action` and a form's `content`, or `responses` for a question of several requests. */
export type Answer = Partial<Pick<AnswerRequest, 'action' | 'content' | 'responses' | 'input_id'>>;

export interface CallOptions extends Traced {
  /** Keeps waiting while a call is held. Otherwise `awaiting_approval` is returned. */
  waitForApproval?: boolean;
  /** Puts a call's question to the person. Without it, `awaiting_input` is returned. */
  onInput?: (question: Question, callId: string) => Answer | Promise<Answer>;
  /** Hears of each result that is not final yet, with its progress or its approval. */
  onPending?: (result: CallResult) => void;
}
