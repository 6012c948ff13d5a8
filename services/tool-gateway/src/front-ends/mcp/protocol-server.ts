import { INVALID_PARAMS, McpServer, ProtocolError } from '@modelcontextprotocol/server';
import { type JsonObject, withMarks, withoutMarks } from '#contracts';
import { handleCall } from './call-handler.ts';
import type { Cancellations } from './cancellations.ts';
import { presentTool } from './tool-presenter.ts';
import type { Visitor } from './visitor.ts';

export const SERVER_INFO = { name: 'toolplane', version: '1' };

const PAGE_SIZE_MAX = 500;

export interface Visit {
  visitor: Visitor;
  cancellations: Cancellations;
  sessionId?: string;
  /** The schema of the tool that the request calls, if it calls one. */
  calledSchema?: JsonObject;
}

/** Serves one request. Nothing is kept between two, so any replica can take the next. */
export class ProtocolServer extends McpServer {
  constructor(
    private readonly visit: Visit,
    isModern: boolean,
  ) {
    super(SERVER_INFO, { cacheHints: { 'tools/list': { ttlMs: 0, cacheScope: 'private' } } });
    const { visitor, cancellations, sessionId } = visit;
    this.server.registerCapabilities({ tools: { listChanged: true } });

    this.server.setRequestHandler('tools/list', async ({ params }) => {
      const after = params?.cursor ?? '';
      if (after && !after.startsWith('>'))
        throw new ProtocolError(INVALID_PARAMS, 'Unknown cursor.');
      const rest = (await visitor.listTools()).filter(({ name }) => name > after.slice(1));
      const tools = rest.slice(0, PAGE_SIZE_MAX).map(presentTool);
      return { tools, ...(rest.length > tools.length && { nextCursor: `>${tools.at(-1)?.name}` }) };
    });

    this.server.setRequestHandler('tools/call', async (request, { mcpReq }) => {
      const { id, signal, notify, envelope } = mcpReq;
      const params = {
        ...withoutMarks(request.params),
        _meta: { ...request.params._meta, ...envelope },
      };
      const call = { id, params, isModern, sessionId, signal, notify };
      return withMarks(await handleCall(call, visitor, cancellations));
    });
  }

  /** The SDK asks for this to compare `Mcp-Param-*` headers with the arguments. */
  override toolInputSchemaJson(): JsonObject | undefined {
    return this.visit.calledSchema;
  }
}
