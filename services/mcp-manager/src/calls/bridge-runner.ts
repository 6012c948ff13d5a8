import type { CallToolResult } from '@modelcontextprotocol/client';
import type { Bus } from '#bus';
import {
  Fault,
  isFault,
  type JsonObject,
  McpNotices,
  type McpTool,
  ok,
  type Result,
  subscriberOf,
} from '#contracts';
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
  failedOutput,
  markUntrusted,
  type ToolContext,
  type ToolOutput,
  type ToolReference,
  type ToolRunner,
} from '#tool-kit';
import { HeldElsewhere, type Lease } from '../scopes/owned-connections.ts';
import { type Owners, ownersOf } from '../scopes/owner.ts';
import type { Visits } from '../scopes/visits.ts';
import type { BridgedServer } from '../servers/bridged-server.ts';
import type { ServerConnection } from '../servers/server-connection.ts';
import type { ServerPool } from '../servers/server-pool.ts';
import type { Subscriber } from '../upstream/content-requests.ts';
import { Undelivered } from '../upstream/delivery-errors.ts';
import type { UpstreamCall } from '../upstream/upstream-session.ts';
import { CallCounterpart } from './call-counterpart.ts';
import { convertContent } from './content-converter.ts';
import { faultOf, missingCapabilitiesOf } from './call-failure.ts';
import { convertResult, type Destination } from './result-converter.ts';

const ERROR_LENGTH_MAX = 1_000;
const SERVER_LABELS_MAX = 500;
/** How the official SDKs begin a result that refuses the arguments. */
const REFUSED_ARGUMENTS = /^(MCP error -32602|Input validation error):/;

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
  /** For a request that is about resources or prompts. */
  method?: string;
  subscriber?: Subscriber;
  counterpart: CallCounterpart;
  args: JsonObject;
  context: ToolContext;
  owners: Owners;
  /** Of the process or session that the call was sent to, if that keeps state. */
  life?: string;
}

/** Runs the calls that the gateway has allowed, on the servers that own their tools. */
export class BridgeRunner implements ToolRunner {
  constructor(
    private readonly pool: ServerPool,
    private readonly visits: Visits,
    private readonly bus: Bus,
  ) {}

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
    const { snapshot, caller, signal, goneInstance } = context;
    const owners = ownersOf(snapshot, server.name, caller.context);
    const { method } = upstream;
    // A list that is sure to be empty is not worth starting the caller's own process for.
    if (method?.endsWith('/list') && server.shared.link.current?.content.offers(method) === false) {
      return ok({ forLlm: '', structured: { entries: [] } });
    }
    let lease: Lease;
    try {
      const { user_id: userId, agent_id: agentId } = caller.context;
      lease = await server.leaseFor({ userId, agentId, owners, signal, goneInstance });
    } catch (error) {
      if (isFault(error)) throw error;
      return ok(failureOf(error, { server, connection: server.shared, context }));
    }
    const { connection } = lease;
    const counterpart = new CallCounterpart(owners.user, context, connection);
    const subscriber = method ? this.subscriberFor(context) : undefined;
    const { tool } = upstream;
    const call = {
      server,
      connection,
      tool,
      name,
      method,
      subscriber,
      counterpart,
      args,
      context,
      owners,
    };
    const { ownTools } = connection;
    try {
      const output = await traced(call)
        .then((result) => outputOf(result, call))
        .catch((error: unknown) => failureOf(error, call));
      if (connection.ownTools !== ownTools) output.changedTools = true;
      return ok(await this.withNewsOfLoss(counterpart.addTo(output), call));
    } finally {
      lease.release();
      for (const value of connection.secretValues) context.scrub(value);
    }
  }

  private subscriberFor({ caller }: ToolContext): Subscriber {
    const id = subscriberOf(caller.tenant, caller.context);
    return {
      id,
      onUpdated: (uri) => this.bus.notify(McpNotices.noteResource, { subscriber: id, uri }),
    };
  }

  private async withNewsOfLoss(output: ToolOutput, call: BridgedCall): Promise<ToolOutput> {
    const { server, owners, life, context } = call;
    if (life === undefined || context.signal.aborted) return output;
    // The tool has run, so its result must arrive. The next call then brings the news.
    const wasLost = await this.visits.record(server.tenant, owners, life).catch(() => false);
    if (!wasLost) return output;
    const news =
      `[The MCP server "${server.name}" was started afresh before this call. What earlier ` +
      'calls left in its memory, such as open pages or unsaved work, is lost.]';
    return { ...output, forLlm: `${news}\n${output.forLlm}` };
  }
}

function traced(call: BridgedCall): Promise<CallToolResult> {
  const { method = 'tools/call' } = call;
  const attributes = {
    [ATTRIBUTE.mcpMethod]: method,
    [ATTRIBUTE.mcpServer]: call.server.name,
    [ATTRIBUTE.networkTransport]: call.connection.access.transport === 'stdio' ? 'pipe' : 'tcp',
  };
  const options = {
    kind: SpanKind.CLIENT,
    attributes: { ...attributes, [ATTRIBUTE.tool]: call.tool },
  };
  return inSpan(call.method ?? `${method} ${call.tool}`, options, async (span) => {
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
  const { server, connection, tool, method, subscriber, counterpart, args, context } = call;
  return connection.link.call(async (session): Promise<UpstreamCall> => {
    if (session.keepsState) server.requireOwned(connection);
    call.life = session.keepsState && !method ? session.life : undefined;
    const inputSchema = method ? {} : (await offeredTool(call)).definition.parameters;
    return {
      name: tool,
      args,
      method,
      subscriber,
      counterpart,
      inputSchema,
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
async function offeredTool({ server, connection, tool, name }: BridgedCall): Promise<McpTool> {
  const own = connection.ownTools.find((known) => known.tool === tool && known.name === name);
  if (own) return own;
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
  { server, connection, context, method }: BridgedCall,
): Promise<ToolOutput> {
  const { config, scrubber } = server.settings;
  const destination: Destination = {
    workspace: () => context.workspace,
    folder: `mcp/${context.recordId}`,
    scrubber: () => connection.secretsWith(scrubber).scrubber.keeping(config.keep_fields),
    findSecrets: (content) => server.findSecrets(content),
  };
  const output = await (method
    ? convertContent(method, result.structuredContent as JsonObject, destination)
    : convertResult(result, destination));
  const marked = { ...output, forLlm: fromServer(output.forLlm, server) };
  if (!result.isError) return marked;
  // Cutting a long text here could split a secret that the gateway has yet to scrub.
  const isShort = output.forLlm.length <= ERROR_LENGTH_MAX;
  const message = isShort ? output.forLlm : 'The tool failed; for_llm has its message.';
  const code = REFUSED_ARGUMENTS.test(output.forLlm) ? 'invalid_arguments' : 'tool_failed';
  return { ...marked, error: { code, message } };
}

function failureOf(
  error: unknown,
  { server, connection, context }: Pick<BridgedCall, 'server' | 'connection' | 'context'>,
): ToolOutput {
  context.signal.throwIfAborted();
  if (isFault(error, 'auth_required')) return failedOutput(error.failure);
  if (error instanceof HeldElsewhere) {
    const message = `Another replica holds the connection to "${server.name}". Nothing was run. Retry.`;
    return { ...failedOutput({ code: 'unavailable', message }), heldBy: error.holder };
  }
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
