import type { IncomingMessage, ServerResponse } from 'node:http';
import type { Socket } from 'node:net';
import {
  classifyInboundRequest,
  INTERNAL_ERROR,
  isJsonContentType,
  PROTOCOL_VERSION_META_KEY,
  ProtocolError,
  ProtocolErrorCode,
  SERVER_INFO_META_KEY,
  SUPPORTED_PROTOCOL_VERSIONS,
} from '@modelcontextprotocol/server';
import { isFault, isJsonObject, type JsonObject } from '#contracts';
import { handleCall } from './call-handler.ts';
import type { McpRequest } from './exchange.ts';
import { SERVER_INFO } from './protocol-server.ts';
import { ReplyStream } from './reply-stream.ts';
import { handleOlderTask, OLDER_TASK_METHODS } from './tasks.ts';
import type { Visit } from './visitor.ts';

const MODERN_VERSION = '2026-07-28';
const mirrorsHeadersBySchema = new WeakMap<JsonObject, boolean>();
const closings = new WeakMap<Socket, AbortSignal>();

interface PlainCall extends Pick<McpRequest, 'id' | 'meta' | 'isModern'> {
  handle(request: McpRequest, visit: Visit): Promise<JsonObject>;
}

/**
 * Recognises a well-formed call that wants no progress, which is nearly all traffic. It is answered
 * without building an SDK server, a Request and a Response. The SDK gets whatever is in doubt.
 * This second path is kept because it served 2.9 times as many calls a second as the SDK's, on two
 * busy cores: `npm run bench -- mcp paths`.
 */
export function asPlainCall(
  request: IncomingMessage,
  body: JsonObject,
  schema?: JsonObject,
): PlainCall | undefined {
  const { id, method, params } = body;
  if (method !== 'tools/call' || !isJsonObject(params)) return asOlderTask(body);
  const { name, arguments: args = {}, _meta: meta = {}, task, ...others } = params;
  const isWellFormed = typeof name === 'string' && isJsonObject(args) && isJsonObject(meta);
  if (!isWellFormed || (typeof id !== 'string' && typeof id !== 'number')) return undefined;
  if (('progressToken' in meta && task === undefined) || Object.keys(others).length > 0)
    return undefined;
  if (!isJsonContentType(header(request, 'content-type') ?? '')) return undefined;

  const version = header(request, 'mcp-protocol-version');
  const kind = isPlainlyLegacy(body, params, version)
    ? 'legacy'
    : classifyInboundRequest({ httpMethod: 'POST', protocolVersionHeader: version, body }).kind;
  const isModern =
    kind === 'modern' &&
    version === MODERN_VERSION &&
    header(request, 'mcp-method') === 'tools/call' &&
    header(request, 'mcp-name') === name &&
    !(schema && mirrorsHeaders(schema));
  const isLegacy = kind === 'legacy' && (!version || SUPPORTED_PROTOCOL_VERSIONS.includes(version));
  if (!isModern && !isLegacy) return undefined;
  const handle: PlainCall['handle'] = (mcpRequest, visit) =>
    handleCall({ name, arguments: args, task }, mcpRequest, visit);
  return { id, isModern, meta, handle };
}

/** Spares the commonest request the SDK's three trial parses. */
const isPlainlyLegacy = (body: JsonObject, params: JsonObject, version = ''): boolean =>
  version < MODERN_VERSION &&
  params._meta === undefined &&
  body.jsonrpc === '2.0' &&
  (typeof body.id === 'string' || Number.isSafeInteger(body.id)) &&
  Object.keys(body).length === 4;

function asOlderTask({ id, method, params }: JsonObject): PlainCall | undefined {
  if (typeof method !== 'string' || !OLDER_TASK_METHODS.includes(method)) return undefined;
  if (!isJsonObject(params) || (typeof id !== 'string' && typeof id !== 'number')) return undefined;
  const meta = isJsonObject(params._meta) ? params._meta : {};
  if (PROTOCOL_VERSION_META_KEY in meta) return undefined;
  const handle: PlainCall['handle'] = (request, visit) =>
    handleOlderTask(method, params.taskId, request, visit);
  return { id, isModern: false, meta, handle };
}

export async function servePlainCall(
  call: PlainCall,
  visit: Visit,
  response: ServerResponse,
): Promise<void> {
  const { id, isModern, meta } = call;
  const reply = new ReplyStream(response);
  const signal = closingOf(response.req.socket);
  try {
    const send = async (message: object): Promise<void> => reply.send(message);
    const result = await call.handle({ id, isModern, meta, signal, send }, visit);
    if (!isModern) return reply.end({ id, result });
    const _meta = { ...(result._meta as JsonObject), [SERVER_INFO_META_KEY]: SERVER_INFO };
    reply.end({ id, result: { resultType: 'complete', ...result, _meta } });
  } catch (error) {
    if (signal.aborted) return;
    if (error instanceof ProtocolError) {
      const { code, message, data } = error;
      const lacksCapability = code === Number(ProtocolErrorCode.MissingRequiredClientCapability);
      return reply.end({ id, error: { code, message, data } }, lacksCapability ? 400 : 200);
    }
    const message = isFault(error) ? error.message : 'Internal error.';
    reply.end({ id, error: { code: INTERNAL_ERROR, message } });
    if (!isFault(error)) throw error;
  }
}

/** One for each connection, since a signal is dear to make. */
function closingOf(socket: Socket): AbortSignal {
  if (socket.destroyed) return AbortSignal.abort();
  let signal = closings.get(socket);
  if (!signal) {
    const closing = new AbortController();
    socket.once('close', () => closing.abort());
    closings.set(socket, (signal = closing.signal));
  }
  return signal;
}

export function header({ headers }: IncomingMessage, name: string): string | undefined {
  const value = headers[name];
  return Array.isArray(value) ? value[0] : value;
}

function mirrorsHeaders(schema: JsonObject): boolean {
  const mirrors =
    mirrorsHeadersBySchema.get(schema) ?? JSON.stringify(schema).includes('"x-mcp-header"');
  mirrorsHeadersBySchema.set(schema, mirrors);
  return mirrors;
}
