import type { CallResult, JsonObject, Progress, ToolSpec } from '#contracts';

export interface VisitorCall {
  name: string;
  args: JsonObject;
  callId: string;
  traceparent?: string;
  /** Aborts when nobody waits for the result any more. The call goes on unless it is cancelled. */
  signal: AbortSignal;
  onProgress?: (progress: Progress) => void;
}

/** An authenticated MCP client, and what the gateway does for it. Names are as the client sees them. */
export interface Visitor {
  readonly tenant: string;
  /** The same on every replica, for the same key. */
  readonly scope: string;
  /** Checks the key again, since a stream may outlive it. */
  listTools(): Promise<ToolSpec[]>;
  findTool(name: string): Promise<ToolSpec | undefined>;
  call(call: VisitorCall): Promise<CallResult>;
  cancel(callId: string): Promise<void>;
  /** A file of a result, scrubbed if it is text. */
  readMedia(path: string, bytesMax: number): Promise<Buffer>;
}
