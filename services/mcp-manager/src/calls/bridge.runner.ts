import type { CallToolResult } from '@modelcontextprotocol/client';
import { Fault, type JsonObject, type McpTool, ok, type Result } from '#contracts';
import {
  ATTRIBUTE,
  boundedLabel,
  currentTrace,
  histogram,
  inSpan,
  markFailed,
  SpanKind,
  TOOL_DURATION_BUCKETS,
} from '#telemetry';
import {
  markUntrusted,
  type ToolContext,
  type ToolOutput,
  type ToolReference,
  type ToolRunner,
} from '#tool-kit';
import type { BridgedServer } from '../servers/bridged.server.ts';
import type { ServerConnection } from '../servers/server.connection.ts';
import type { ServerPool } from '../servers/server.pool.ts';
import { Undelivered } from '../upstream/delivery.errors.ts';
import type { UpstreamCall } from '../upstream/upstream.session.ts';
import { faultOf, missingCapabilitiesOf } from './call-failure.ts';
import { convertResult } from './result.converter.ts';

const ERROR_LENGTH_MAX = 1_000;
const SERVER_LABELS_MAX = 500;

const serverLabel = boundedLabel(SERVER_LABELS_MAX);
const recordDuration = histogram(
  'mcp.client.operation.duration',
  'How long an MCP server took over a call.',
  TOOL_DURATION_BUCKETS,
);

interface BridgedCall {
  server: BridgedServer;
  connection: ServerConnection;
  /** The server's own name for the tool, and the name that policy judged. */
  tool: string;
  name: string;
  args: JsonObject;
  context: ToolContext;
}

/** Runs the calls that the gateway has allowed, on the servers that own their tools. */
export class BridgeRunner implements ToolRunner {
  constructor(private readonly pool: ServerPool) {}

  runs({ source }: ToolReference): boolean {
    return source === 'mcp';
  }

  async run(
    { name, upstream }: ToolReference,
    args: JsonObject,
    context: ToolContext,
  ): Promise<Result<ToolOutput>> {
    if (!upstream) throw new Fault('unknown_tool', `${name} names no MCP server.`);
    const server = await this.pool.serverOf(context.snapshot, upstream.server);
    const connection = await server.connectionFor(context.caller.context.user_id);
    const call = { server, connection, tool: upstream.tool, name, args, context };
    connection.callCount += 1;
    try {
      return ok(await outputOf(await traced(call), call));
    } catch (error) {
      return ok(failureOf(error, call));
    } finally {
      connection.callCount -= 1;
      connection.lastUsedAtMs = Date.now();
      for (const value of connection.secretValues) context.scrub(value);
    }
  }
}

function traced(call: BridgedCall): Promise<CallToolResult> {
  const attributes = {
    [ATTRIBUTE.mcpMethod]: 'tools/call',
    [ATTRIBUTE.mcpServer]: call.server.name,
    [ATTRIBUTE.networkTransport]: call.connection.access.transport === 'stdio' ? 'pipe' : 'tcp',
  };
  const options = {
    kind: SpanKind.CLIENT,
    attributes: { ...attributes, [ATTRIBUTE.tool]: call.tool },
  };
  return inSpan(`tools/call ${call.tool}`, options, async (span) => {
    const startedAtMs = performance.now();
    try {
      const result = await send(call);
      if (result.isError) markFailed(span, 'tool_error');
      return result;
    } finally {
      recordDuration((performance.now() - startedAtMs) / 1_000, {
        ...attributes,
        [ATTRIBUTE.mcpServer]: serverLabel(call.server.name),
      });
    }
  });
}

function send(call: BridgedCall): Promise<CallToolResult> {
  const { server, connection, tool, args, context } = call;
  return connection.link.call(async (): Promise<UpstreamCall> => {
    const { definition } = await offeredTool(call);
    return {
      name: tool,
      args,
      inputSchema: definition.parameters,
      meta: { ...currentTrace() },
      timeoutMs: server.settings.config.timeout_sec * 1_000,
      signal: context.signal,
      onProgress({ progress, total, message = '' }) {
        for (const value of connection.secretValues) context.scrub(value);
        context.progress({ message, done: progress, total });
      },
    };
  });
}

/** The gateway's copy of the catalogue may be a moment behind, so a pin is enforced here too. */
async function offeredTool({ server, tool, name }: BridgedCall): Promise<McpTool> {
  const isOffered = (known?: McpTool): known is McpTool =>
    known?.status === 'offered' && known.name === name;
  // Another replica may have recorded the tool, or its acceptance.
  if (!isOffered(server.catalogue.get(tool))) await server.reloadCatalogue();
  const known = server.catalogue.get(tool);
  if (known?.status === 'held') {
    throw new Fault(
      'denied',
      `${name} has changed, and is held until an administrator accepts that.`,
    );
  }
  if (isOffered(known)) return known;
  throw new Fault(
    'unknown_tool',
    `The MCP server "${server.name}" does not offer ${name}. List the tools again.`,
  );
}

const fromServer = (text: string, { name }: BridgedServer): string =>
  markUntrusted(text, `MCP server ${name}`);

async function outputOf(
  result: CallToolResult,
  { server, connection, context }: BridgedCall,
): Promise<ToolOutput> {
  const output = await convertResult(result, {
    workspace: () => context.workspace,
    folder: `mcp/${context.recordId}`,
    scrubber: () => connection.secretsWith(server.settings.scrubber).scrubber,
  });
  const marked = { ...output, forLlm: fromServer(output.forLlm, server) };
  if (!result.isError) return marked;
  // Cutting a long text here could split a secret that the gateway has yet to scrub.
  const isShort = output.forLlm.length <= ERROR_LENGTH_MAX;
  const message = isShort ? output.forLlm : 'The tool failed; for_llm has its message.';
  return { ...marked, error: { code: 'tool_failed', message } };
}

function failureOf(error: unknown, { server, connection, context }: BridgedCall): ToolOutput {
  context.signal.throwIfAborted();
  const cause =
    error instanceof Undelivered
      ? new Undelivered(server.reasonOf(connection) || error.message)
      : error;
  const { code, message } = faultOf(cause, server.name, server.settings.config.timeout_sec);
  const missing = missingCapabilitiesOf(error);
  const structured = missing === undefined ? undefined : { missing_client_capabilities: missing };
  const quotesServer = code === 'tool_failed' || code === 'invalid_arguments';
  const forLlm = quotesServer ? fromServer(message, server) : message;
  return { forLlm, structured, error: { code, message } };
}
