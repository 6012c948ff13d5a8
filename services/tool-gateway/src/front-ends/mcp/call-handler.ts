import { randomUUID } from 'node:crypto';
import {
  type CallToolResult,
  CLIENT_CAPABILITIES_META_KEY,
  INVALID_PARAMS,
  MissingRequiredClientCapabilityError,
  type Notification,
  ProtocolError,
  type RequestId,
} from '@modelcontextprotocol/server';
import { type CallResult, isJsonObject, type JsonObject, type Progress } from '#contracts';
import type { Cancellations } from './cancellations.ts';
import { presentResult } from './result-presenter.ts';
import type { Visitor } from './visitor.ts';

/** There is no standard name for it, so the usual spellings are taken, under any prefix. */
const IDEMPOTENCY_KEY = /(^|[/.])idempotency[-_]?key$/i;
const PROGRESS_STEP_MIN = 0.001;

export interface McpCall {
  id: RequestId;
  params: { name: string; arguments?: JsonObject; _meta?: JsonObject };
  isModern: boolean;
  sessionId?: string;
  /** Aborts when the client's connection closes. */
  signal: AbortSignal;
  notify?: (notification: Notification) => Promise<void>;
}

export async function handleCall(
  { id, params, isModern, sessionId, signal, notify }: McpCall,
  visitor: Visitor,
  cancellations: Cancellations,
): Promise<CallToolResult> {
  signal.throwIfAborted();
  const { name, arguments: args = {}, _meta: meta = {} } = params;
  const key = idempotencyKeyOf(meta);
  const callId = key ?? randomUUID();
  const cancel = (): void => void visitor.cancel(callId).catch(() => undefined);

  // Since 2026, closing the stream cancels. A client that gave a key means to come back for the result.
  const cancelsOnClose = isModern && key === undefined;
  if (cancelsOnClose) signal.addEventListener('abort', cancel);
  const forget = sessionId && cancellations.expect([visitor.scope, sessionId, id], cancel);

  const traceparent = typeof meta.traceparent === 'string' ? meta.traceparent : undefined;
  const onProgress = notify && progressNotifier(meta.progressToken, notify);
  try {
    const result = await visitor.call({ name, args, callId, traceparent, signal, onProgress });
    const isBridged = (await visitor.findTool(name))?.source === 'mcp';
    // Every other failure is a result, which the model can read and act on.
    const { error } = result;
    if (error?.code === 'unknown_tool') throw new ProtocolError(INVALID_PARAMS, error.message);
    if (isModern && isBridged) throwIfCapabilityLacks(result, meta);
    return await presentResult(result, { isModern, isBridged, visitor });
  } finally {
    signal.removeEventListener('abort', cancel);
    // After a closed connection the call goes on, and its cancel notice may still be on the way.
    if (forget) forget(signal.aborted);
  }
}

function idempotencyKeyOf(meta: JsonObject): string | undefined {
  const name = Object.keys(meta).find((candidate) => IDEMPOTENCY_KEY.test(candidate));
  if (name === undefined) return undefined;
  const key = meta[name];
  if (typeof key === 'string' && key !== '') return key;
  // A larger number has lost digits, and could be another call's key.
  if (typeof key === 'number' && Math.abs(key) <= Number.MAX_SAFE_INTEGER) return String(key);
  throw new ProtocolError(INVALID_PARAMS, 'The idempotency key in _meta must be text.');
}

function progressNotifier(
  progressToken: unknown,
  notify: (notification: Notification) => Promise<void>,
): ((progress: Progress) => void) | undefined {
  if (typeof progressToken !== 'string' && typeof progressToken !== 'number') return undefined;
  let last = -PROGRESS_STEP_MIN;
  return ({ message, done = 0, total }) => {
    // The protocol wants a number that always grows, even when only the message is new.
    last = Math.max(done, last + PROGRESS_STEP_MIN);
    const params = { progressToken, progress: last, total, message: message || undefined };
    notify({ method: 'notifications/progress', params }).catch(() => undefined);
  };
}

/** A server that needs a capability which this client lacks too is heard as it would be directly. */
function throwIfCapabilityLacks({ error, structured }: CallResult, envelope: JsonObject): void {
  const required = isJsonObject(structured) && structured.missing_client_capabilities;
  const offered = envelope[CLIENT_CAPABILITIES_META_KEY];
  if (!error || !isJsonObject(required) || !isJsonObject(offered)) return;
  if (Object.keys(required).every((name) => name in offered)) return;
  throw new MissingRequiredClientCapabilityError({ requiredCapabilities: required }, error.message);
}
