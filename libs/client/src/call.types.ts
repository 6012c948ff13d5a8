import type { CallContext, CallResult } from '#contracts';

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

export interface CallOptions extends Traced {
  /** Keeps waiting while a call is held. Otherwise `awaiting_approval` is returned. */
  waitForApproval?: boolean;
  /** Hears of each result that is not final yet, with its progress or its approval. */
  onPending?: (result: CallResult) => void;
}
