import type { IncomingMessage, ServerResponse } from 'node:http';
import { toNodeHandler } from '@modelcontextprotocol/node';
import {
  createMcpHandler,
  type McpHttpHandler,
  PARSE_ERROR,
  ProtocolError,
} from '@modelcontextprotocol/server';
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
import { ContentHandler } from './content-handler.ts';
import type { ListWatchers } from './list-watchers.ts';
import { newSessionId, type OlderSessions } from './older-sessions.ts';
import { foreignness } from './origin.check.ts';
import { asPlainCall, header, servePlainCall } from './plain-call.ts';
import { ProtocolServer } from './protocol-server.ts';
import { ReplyStream, sendJson } from './reply-stream.ts';
import type { Visit, Visitor } from './visitor.ts';

const REFUSED = -32_000;
const SESSION_ID_LENGTH_MAX = 128;
const REASON_LENGTH_MAX = 200;
const SUBSCRIPTION_COUNT_MAX = 100;
/** The requests that are new work, though they make no call. */
const BROWSING = /^(initialize|server\/discover|tools\/list)$/;
const NEVER_ABORTED = new AbortController().signal;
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
  admit(request: IncomingMessage, bytes: number): Promise<Visitor>;
  /** The `WWW-Authenticate` of a 401. */
  challenge(request: IncomingMessage): Promise<string>;
  allowedHosts: readonly string[];
  cancellations: Cancellations;
  sessions: OlderSessions;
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
      const visitor = await this.parts.admit(request, bytes.length);
      if (request.method === 'POST') return await this.post(request, response, bytes, visitor);
      if (wantsNotices(request)) return await this.streamNotices(response, visitor);
      response.setHeader('Allow', 'POST');
      sendError(response, 405, REFUSED, 'Send JSON-RPC messages with POST.');
    } catch (error) {
      if (!isFault(error) || response.headersSent) throw error;
      if (error.code === 'unauthenticated') {
        response.setHeader('WWW-Authenticate', await this.parts.challenge(request));
      }
      if (error.retryAfterMs) {
        response.setHeader('Retry-After', Math.ceil(error.retryAfterMs / 1000));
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
    const { cancellations, sessions } = this.parts;
    if (typeof message.id === 'string' && ('result' in message || 'error' in message)) {
      const result = isJsonObject(message.result) ? message.result : undefined;
      sessions.respond(visitor.scope, message.id, result);
      return void response.writeHead(202).end();
    }
    const sessionId = header(request, 'mcp-session-id')?.slice(0, SESSION_ID_LENGTH_MAX);
    const called =
      message.method === 'tools/call' && typeof params.name === 'string'
        ? await visitor.findTool(params.name)
        : undefined;
    const visit: Visit = {
      visitor,
      cancellations,
      sessions,
      sessionId,
      calledSchema: called?.parameters,
    };

    const plainCall = asPlainCall(request, message, visit.calledSchema);
    if (plainCall) return servePlainCall(plainCall, visit, response);

    if (typeof message.method === 'string' && BROWSING.test(message.method)) {
      await visitor.awaitTurn();
    }
    const handler = createMcpHandler(({ era }) => new ProtocolServer(visit, era === 'modern'));
    const { requestId } = params;
    const isRequestId = typeof requestId === 'string' || typeof requestId === 'number';
    if (message.method === 'notifications/cancelled' && sessionId && isRequestId) {
      const reason = typeof params.reason === 'string' ? params.reason : '';
      cancellations.request(
        [visitor.scope, sessionId, requestId],
        reason.slice(0, REASON_LENGTH_MAX),
      );
    }
    if (message.method === 'initialize')
      response.setHeader('Mcp-Session-Id', newSessionId(params.capabilities));
    const stopWatching =
      message.method === 'subscriptions/listen' && (await this.watchFor(handler, params, visit));
    try {
      await toNodeHandler(withExactIntegers(handler))(request, response, withMarks(body));
    } finally {
      if (stopWatching) stopWatching();
    }
  }

  private async watchFor(
    handler: McpHttpHandler,
    { notifications }: JsonObject,
    visit: Visit,
  ): Promise<() => void> {
    const uris = isJsonObject(notifications) && notifications.resourceSubscriptions;
    if (Array.isArray(uris)) await subscribe(uris, visit);
    return this.parts.watchers.watch(visit.visitor, {
      onResourceChanged: (uri) => handler.notify.resourceUpdated(uri),
      onChanged: () => handler.notify.toolsChanged(),
      onEnd: () => void handler.close(),
    });
  }

  /** The stream on which an older client hears that its tools or resources have changed. */
  private async streamNotices(response: ServerResponse, visitor: Visitor): Promise<void> {
    const stream = new ReplyStream(response);
    const stopWatching = await this.parts.watchers.watch(visitor, {
      onChanged: () => stream.send({ method: 'notifications/tools/list_changed' }),
      onResourceChanged: (uri) =>
        stream.send({ method: 'notifications/resources/updated', params: { uri } }),
      onEnd: () => stream.end(),
    });
    stream.open();
    response.once('close', stopWatching);
    if (response.destroyed) stopWatching();
  }
}

async function subscribe(uris: unknown[], visit: Visit): Promise<void> {
  if (uris.length > SUBSCRIPTION_COUNT_MAX) {
    throw new Fault('too_large', `A stream may follow ${SUBSCRIPTION_COUNT_MAX} resources.`);
  }
  const request = {
    id: '',
    isModern: true,
    meta: {},
    signal: NEVER_ABORTED,
    send: async () => undefined,
  };
  for (const uri of uris) {
    await new ContentHandler(request, visit)
      .onResource('subscribe', String(uri))
      .catch((error: unknown) => {
        throw error instanceof ProtocolError ? new Fault('bad_request', error.message) : error;
      });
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
