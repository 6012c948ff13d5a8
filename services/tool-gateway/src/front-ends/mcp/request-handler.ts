import { randomUUID } from 'node:crypto';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { toNodeHandler } from '@modelcontextprotocol/node';
import { createMcpHandler, type McpHttpHandler, PARSE_ERROR } from '@modelcontextprotocol/server';
import {
  type ErrorCode,
  Fault,
  isFault,
  isJsonObject,
  type JsonObject,
  parseJson,
  rewriteBody,
  unmarkIntegers,
  withMarks,
} from '#contracts';
import type { Cancellations } from './cancellations.ts';
import type { ListWatchers } from './list-watchers.ts';
import { foreignness } from './origin.check.ts';
import { asPlainCall, header, servePlainCall } from './plain-call.ts';
import { ProtocolServer, type Visit } from './protocol-server.ts';
import { ReplyStream, sendJson } from './reply-stream.ts';
import type { Visitor } from './visitor.ts';

const REFUSED = -32_000;
const SESSION_ID_LENGTH_MAX = 128;
const STATUSES: Partial<Record<ErrorCode, number>> = {
  unauthenticated: 401,
  denied: 403,
  rate_limited: 429,
  too_large: 413,
  overloaded: 503,
  unavailable: 503,
};

export interface RequestHandlerParts {
  /** Throws a `Fault` when the key or the context will not do. */
  admit(request: IncomingMessage): Promise<Visitor>;
  /** The `WWW-Authenticate` of a 401. */
  challenge(request: IncomingMessage): Promise<string>;
  allowedHosts: readonly string[];
  cancellations: Cancellations;
  watchers: ListWatchers;
}

/** `/mcp`: streamable HTTP for clients of both eras. */
export class RequestHandler {
  constructor(private readonly parts: RequestHandlerParts) {}

  async serve(
    request: IncomingMessage,
    response: ServerResponse,
    bytes: Uint8Array,
  ): Promise<void> {
    try {
      const refusal = foreignness(request, this.parts.allowedHosts);
      if (refusal) throw new Fault('denied', refusal);
      const visitor = await this.parts.admit(request);
      if (request.method === 'POST') return await this.post(request, response, bytes, visitor);
      if (wantsNotices(request)) return await this.streamNotices(response, visitor);
      response.setHeader('Allow', 'POST');
      sendError(response, 405, REFUSED, 'Send JSON-RPC messages with POST.');
    } catch (error) {
      if (!isFault(error) || response.headersSent) throw error;
      if (error.code === 'unauthenticated') {
        response.setHeader('WWW-Authenticate', await this.parts.challenge(request));
      }
      sendError(response, STATUSES[error.code] ?? 400, REFUSED, error.message, error.failure);
    }
  }

  private async post(
    request: IncomingMessage,
    response: ServerResponse,
    bytes: Uint8Array,
    visitor: Visitor,
  ): Promise<void> {
    let body: unknown;
    try {
      body = parseJson(bytes);
    } catch (error) {
      return sendError(response, 400, PARSE_ERROR, (error as Fault).message);
    }
    const message = isJsonObject(body) ? body : {};
    const params: JsonObject = isJsonObject(message.params) ? message.params : {};
    const { cancellations } = this.parts;
    const sessionId = header(request, 'mcp-session-id')?.slice(0, SESSION_ID_LENGTH_MAX);
    const called =
      typeof params.name === 'string' ? await visitor.findTool(params.name) : undefined;
    const visit: Visit = { visitor, cancellations, sessionId, calledSchema: called?.parameters };

    const plainCall = asPlainCall(request, message, visit.calledSchema);
    if (plainCall) return servePlainCall(plainCall, visit, response);

    const handler = createMcpHandler(({ era }) => new ProtocolServer(visit, era === 'modern'));
    const { requestId } = params;
    const isRequestId = typeof requestId === 'string' || typeof requestId === 'number';
    if (message.method === 'notifications/cancelled' && sessionId && isRequestId) {
      cancellations.request([visitor.scope, sessionId, requestId]);
    }
    // The id is never stored. It only tells this client's request ids from another's.
    if (message.method === 'initialize') response.setHeader('Mcp-Session-Id', randomUUID());
    const stopWatching =
      message.method === 'subscriptions/listen' && (await this.watchFor(handler, visitor));
    try {
      await toNodeHandler(withExactIntegers(handler))(request, response, withMarks(body));
    } finally {
      if (stopWatching) stopWatching();
    }
  }

  private watchFor(handler: McpHttpHandler, visitor: Visitor): Promise<() => void> {
    return this.parts.watchers.watch(visitor, {
      onChanged: () => handler.notify.toolsChanged(),
      onEnd: () => void handler.close(),
    });
  }

  /** The stream on which an older client hears that its tools have changed. */
  private async streamNotices(response: ServerResponse, visitor: Visitor): Promise<void> {
    const stream = new ReplyStream(response);
    const stopWatching = await this.parts.watchers.watch(visitor, {
      onChanged: () => stream.send({ method: 'notifications/tools/list_changed' }),
      onEnd: () => stream.end(),
    });
    stream.open();
    response.once('close', stopWatching);
    if (response.destroyed) stopWatching();
  }
}

/** The SDK writes its replies with `JSON.stringify`. */
const withExactIntegers = (handler: McpHttpHandler): Pick<McpHttpHandler, 'fetch'> => ({
  fetch: async (...given) => rewriteBody(await handler.fetch(...given), unmarkIntegers),
});

const wantsNotices = (request: IncomingMessage): boolean =>
  request.method === 'GET' &&
  header(request, 'mcp-session-id') !== undefined &&
  (header(request, 'accept') ?? '').includes('text/event-stream');

function sendError(
  response: ServerResponse,
  status: number,
  code: number,
  message: string,
  data?: unknown,
): void {
  sendJson(response, status, { jsonrpc: '2.0', id: null, error: { code, message, data } });
}
