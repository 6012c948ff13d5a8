import {
  INVALID_PARAMS,
  McpServer,
  ProtocolError,
  type RequestMethod,
  type RequestTypeMap,
  type ServerContext,
} from '@modelcontextprotocol/server';
import { TasksExtension } from '@modelcontextprotocol/server/ext/tasks';
import { type JsonObject, withMarks, withoutMarks } from '#contracts';
import { handleCall } from './call-handler.ts';
import { ContentHandler } from './content-handler.ts';
import type { McpRequest } from './exchange.ts';
import { taskStoreOf } from './tasks.ts';
import { presentTool } from './tool-presenter.ts';
import type { Visit } from './visitor.ts';

export const SERVER_INFO = { name: 'toolplane', version: '1' };

const PAGE_SIZE_MAX = 500;
const UNCACHED = { ttlMs: 0, cacheScope: 'private' } as const;
const CACHE_HINTS = {
  'tools/list': UNCACHED,
  'prompts/list': UNCACHED,
  'resources/list': UNCACHED,
  'resources/templates/list': UNCACHED,
  'resources/read': UNCACHED,
};
const CAPABILITIES = {
  tools: { listChanged: true },
  resources: { subscribe: true },
  prompts: {},
  completions: {},
  logging: {},
};
const OLDER_TASKS = { tasks: { cancel: {}, requests: { tools: { call: {} } } } };
const MAY_BE_TASK = { execution: { taskSupport: 'optional' } } as const;

/** Serves one request. Nothing is kept between two, so any replica can take the next. */
export class ProtocolServer extends McpServer {
  constructor(
    private readonly visit: Visit,
    private readonly isModern: boolean,
  ) {
    super(SERVER_INFO, {
      cacheHints: CACHE_HINTS,
      extensions: isModern ? [new TasksExtension(taskStoreOf(visit.visitor))] : [],
    });
    const { visitor, sessions, sessionId } = visit;
    this.server.registerCapabilities({ ...CAPABILITIES, ...(!isModern && OLDER_TASKS) });

    this.server.setRequestHandler('tools/list', async ({ params }) => {
      const after = params?.cursor ?? '';
      if (after && !after.startsWith('>'))
        throw new ProtocolError(INVALID_PARAMS, 'Unknown cursor.');
      const rest = (await visitor.listTools()).filter(({ name }) => name > after.slice(1));
      const tools = rest
        .slice(0, PAGE_SIZE_MAX)
        .map((tool) => ({ ...presentTool(tool), ...(!isModern && MAY_BE_TASK) }));
      return { tools, ...(rest.length > tools.length && { nextCursor: `>${tools.at(-1)?.name}` }) };
    });

    this.server.setRequestHandler('tools/call', async ({ params }, context) => {
      const request = this.requestOf(context);
      return withMarks(await handleCall(withoutMarks(params), request, visit)) as never;
    });
    this.serveContent();
    this.server.setRequestHandler('logging/setLevel', ({ params }) => {
      if (sessionId) sessions.setLevel(visitor.scope, sessionId, params.level);
      return {};
    });
  }

  /** The SDK asks for this to compare `Mcp-Param-*` headers with the arguments. */
  override toolInputSchemaJson(): JsonObject | undefined {
    return this.visit.calledSchema;
  }

  private serveContent(): void {
    const serve = <Method extends RequestMethod>(
      method: Method,
      handle: (
        content: ContentHandler,
        params: RequestTypeMap[Method]['params'],
      ) => Promise<JsonObject>,
    ): void =>
      this.server.setRequestHandler(
        method,
        ({ params }, context) =>
          handle(new ContentHandler(this.requestOf(context), this.visit), params) as never,
      );
    serve('resources/list', (it, params) => it.listResources('resources', params?.cursor));
    serve('resources/templates/list', (it, params) =>
      it.listResources('templates', params?.cursor),
    );
    serve('resources/read', (it, { uri }) => it.onResource('read', uri));
    serve('resources/subscribe', (it, { uri }) => it.onResource('subscribe', uri));
    serve('resources/unsubscribe', (it, { uri }) => it.onResource('unsubscribe', uri));
    serve('prompts/list', (it, params) => it.listPrompts(params?.cursor));
    serve('prompts/get', (it, params) => it.getPrompt(params));
    serve('completion/complete', (it, params) => it.complete(params));
  }

  private requestOf({ mcpReq }: ServerContext): McpRequest {
    const { id, signal, envelope, _meta, inputResponses } = mcpReq;
    return {
      id,
      signal,
      isModern: this.isModern,
      meta: withoutMarks({ ..._meta, ...envelope }),
      inputResponses,
      requestState: mcpReq.requestState(),
      // The SDK's own request would wait here for a response that may go to another replica.
      send: async (message) =>
        message.id === undefined
          ? mcpReq.notify(message)
          : this.server.transport?.send({ jsonrpc: '2.0', ...message }, { relatedRequestId: id }),
    };
  }
}
