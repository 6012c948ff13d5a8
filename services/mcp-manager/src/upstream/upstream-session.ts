import {
  type CallToolResult,
  Client,
  CLIENT_CAPABILITIES_META_KEY,
  isInputRequiredResult,
  LOG_LEVEL_META_KEY,
  type RequestOptions,
  type Progress,
  ProtocolError,
  SdkError,
  SdkErrorCode,
  SdkHttpError,
  StreamableHTTPClientTransport,
  type Transport,
} from '@modelcontextprotocol/client';
import { randomUUID } from 'node:crypto';
import { setTimeout as delay } from 'node:timers/promises';
import { z } from 'zod';
import {
  capabilitiesOf,
  Fault,
  isFault,
  isJsonObject,
  type JsonObject,
  withMarks,
  withoutMarks,
} from '#contracts';
import { ContentRequests, type Subscriber, withUncheckedEntries } from './content-requests.ts';
import type { Conversation, Counterpart } from './conversation.ts';
import {
  Interrupted,
  reasonOf,
  SessionLost,
  signInDemandOf,
  Undelivered,
} from './delivery-errors.ts';
import type { Endpoint } from './endpoint.ts';
import { withExactChoices } from './exact-choices.ts';
import { httpTransport, STREAM_ENDED } from './http-transport.ts';
import { Switchboard } from './switchboard.ts';
import { StdioTransport } from './stdio-transport.ts';

const PAGE_COUNT_MAX = 1_000;
const BARREN_PAGES_MAX = 50;
const TOOL_COUNT_MAX = 2_000;
const PROBE_SILENCE_MS = 5_000;
const FAREWELL_WAIT_MS = 500;
/** Rounds in a row in which a server asks for nothing but to be called again. */
const IDLE_ROUNDS_MAX = 10;
const IDLE_ROUND_MS = 250;
/** The conversation keeps the time, since the SDK's timer cannot wait for a person. */
const NO_TIMEOUT_MS = 2 ** 31 - 1;
/** Roots are not among them: an older server that is offered roots takes them for its folders. */
const RELAYED = ['elicitation', 'elicitation.url', 'sampling'];
const NOBODY: Counterpart = {
  workspace: '',
  canAnswer: [],
  ask: async () => ({}),
  onLog(): void {},
  onDeclined(): void {},
};

const toolPage = z.object({
  unchecked_tools: z.array(z.unknown()),
  // Careless servers send a page's number, and `false` for none.
  nextCursor: z.union([z.string(), z.number()]).optional().catch(undefined),
});
type Cursor = z.output<typeof toolPage>['nextCursor'];
const silentLogger = { debug(): void {}, info(): void {}, warn(): void {}, error(): void {} };

export interface SessionListener {
  onBroken(reason: string): void;
  onToolsChanged(): void;
}

export interface UpstreamCall {
  name: string;
  /** Sent in place of `tools/call`, with `args` as its params. Its result is `structuredContent`. */
  method?: string;
  counterpart?: Counterpart;
  subscriber?: Subscriber;
  args: JsonObject;
  inputSchema: JsonObject;
  meta?: JsonObject;
  /** Starts again with each report of progress. */
  timeoutMs: number;
  signal: AbortSignal;
  onProgress(progress: Progress): void;
}

/** One connection to a server, from its handshake to its end. */
export class UpstreamSession {
  /** Names this life of the server's state. */
  readonly life = randomUUID();
  brokenBecause?: string;
  readonly content: ContentRequests;
  private readonly switchboard = new Switchboard();
  private readonly client: Client;
  private readonly transport: Transport;
  private readonly calls = new Set<Promise<unknown>>();
  private unfinishedAnswers = 0;
  private isListening = false;
  private closing?: Promise<void>;

  constructor(
    private readonly endpoint: Endpoint,
    listener: SessionListener,
    private readonly timeoutMs: number,
  ) {
    const onBroken = (reason: string): void => {
      if (this.closing || this.brokenBecause) return;
      this.brokenBecause = reason;
      listener.onBroken(reason);
      void this.close();
    };
    const isStdio = endpoint.transport === 'stdio';
    this.transport = transportTo(endpoint, onBroken);
    const probe = { timeoutMs: isStdio ? Math.min(PROBE_SILENCE_MS, timeoutMs / 2) : timeoutMs };
    this.client = new Client(
      { name: 'toolplane', version: '1' },
      {
        versionNegotiation: { mode: 'auto', probe },
        logger: silentLogger,
        capabilities: capabilitiesOf(RELAYED),
      },
    );
    this.content = new ContentRequests(this.client);
    for (const method of ['elicitation/create', 'sampling/createMessage'] as const) {
      this.client.setRequestHandler(
        method,
        ({ params }, { mcpReq }) =>
          this.switchboard.relay({ method, params }, mcpReq.signal) as never,
      );
    }
    this.client.setNotificationHandler(
      'notifications/message',
      ({ params: { level, logger, data } }) => this.switchboard.log({ level, logger, data }),
    );
    this.client.setNotificationHandler('notifications/tools/list_changed', () =>
      listener.onToolsChanged(),
    );
  }

  get protocolVersion(): string {
    return this.client.getNegotiatedProtocolVersion() ?? '';
  }

  /** Only a server that gives no session id has nothing by which to remember a caller. */
  get keepsState(): boolean {
    const { transport, endpoint } = this;
    if (endpoint.transport === 'openapi') return false;
    return !(transport instanceof StreamableHTTPClientTransport) || !!transport.sessionId;
  }

  get isLegacy(): boolean {
    return this.client.getProtocolEra() !== 'modern';
  }

  async open({ skipProbe }: { skipProbe: boolean }): Promise<void> {
    const isLegacy = skipProbe || ['sse', 'openapi'].includes(this.endpoint.transport);
    await this.client.connect(this.transport, {
      timeout: this.timeoutMs,
      ...(isLegacy && { prior: { kind: 'legacy' } }),
    });
    this.inspectResults();
    await this.listen();
  }

  /** Every page, with each entry as the server sent it. Any cursor goes on, even an empty one. */
  async listTools(): Promise<unknown[]> {
    if (!this.client.getServerCapabilities()?.tools) return [];
    // By their JSON, since a server that ignores a cursor sends a page again.
    const tools = new Map<string, unknown>();
    const cursors: Cursor[] = [];
    let cursor: Cursor;
    let barrenCount = 0;
    while (cursors.length < PAGE_COUNT_MAX) {
      const page = await this.listPage(cursor);
      const countBefore = tools.size;
      for (const tool of page.unchecked_tools.slice(0, TOOL_COUNT_MAX + 1)) {
        tools.set(JSON.stringify(tool), tool);
      }
      if (tools.size > TOOL_COUNT_MAX) break;
      cursor = page.nextCursor;
      barrenCount = tools.size === countBefore ? barrenCount + 1 : 0;
      // A cursor that the server keeps the place for may repeat, and still bring new tools.
      const isLooping = barrenCount >= (cursors.includes(cursor) ? 1 : BARREN_PAGES_MAX);
      if (cursor === undefined || isLooping) return [...tools.values()];
      cursors.push(cursor);
    }
    throw new Error(`it lists more than ${TOOL_COUNT_MAX} tools or ${PAGE_COUNT_MAX} pages`);
  }

  /** The 2026 revision has no ping. Any answer, even a refusal, shows that the server lives. */
  async checkHealth(timeout: number): Promise<void> {
    const isModern = this.client.getProtocolEra() === 'modern';
    try {
      await (isModern ? this.client.discover({ timeout }) : this.client.ping({ timeout }));
    } catch (error) {
      if (!isRefusal(error)) throw error;
    }
    await this.listen();
  }

  async call(call: UpstreamCall): Promise<CallToolResult> {
    if (this.closing) throw new Undelivered(this.brokenBecause ?? 'its connection was closed');
    const { unfinishedAnswers } = this;
    const { counterpart = NOBODY, signal, timeoutMs } = call;
    const conversation = this.switchboard.begin(counterpart, signal, timeoutMs);
    const calling = this.converse(call, conversation);
    this.calls.add(calling);
    try {
      return await calling;
    } catch (error) {
      // A call in several rounds has begun, whatever became of its latest request.
      const hadBegun = error instanceof Undelivered && this.unfinishedAnswers > unfinishedAnswers;
      throw hadBegun || isInterruption(error)
        ? new Interrupted(this.brokenBecause ?? reasonOf(error))
        : error;
    } finally {
      this.calls.delete(calling);
      this.switchboard.end(conversation);
    }
  }

  /** Closes once the calls under way have ended, each by its own answer or timeout. */
  async retire(): Promise<void> {
    await Promise.allSettled(this.calls);
    await this.close();
  }

  close(): Promise<void> {
    return (this.closing ??= this.shutDown());
  }

  /** Since 2026 a server asks by ending its answer early, and is called again with the responses. */
  private async converse(call: UpstreamCall, conversation: Conversation): Promise<CallToolResult> {
    const { signal, counterpart } = conversation;
    const options: RequestOptions = {
      signal,
      timeout: NO_TIMEOUT_MS,
      allowInputRequired: true,
      onprogress(progress) {
        conversation.noteLife();
        call.onProgress(progress);
      },
    };
    const _meta = this.isLegacy
      ? call.meta
      : {
          ...call.meta,
          [CLIENT_CAPABILITIES_META_KEY]: capabilitiesOf(counterpart.canAnswer),
          [LOG_LEVEL_META_KEY]: 'debug',
        };
    let round: JsonObject = { _meta };
    for (let idleRounds = 0; idleRounds < IDLE_ROUNDS_MAX;) {
      const result = await this.send(call, round, options);
      if (!isInputRequiredResult(result)) {
        return call.method
          ? { content: [], structuredContent: result }
          : (result as CallToolResult);
      }
      const { inputRequests = {}, requestState } = result;
      idleRounds = Object.keys(inputRequests).length === 0 ? idleRounds + 1 : 0;
      const inputResponses = await (idleRounds > 0
        ? delay(IDLE_ROUND_MS, undefined, { signal })
        : conversation.ask(inputRequests));
      round = { _meta, inputResponses, requestState };
    }
    throw new Fault('tool_failed', `The server put off its answer ${IDLE_ROUNDS_MAX} times.`);
  }

  private send(
    call: UpstreamCall,
    round: JsonObject,
    options: RequestOptions,
  ): Promise<JsonObject> {
    const { name, method, args, inputSchema, subscriber } = call;
    if (method) return this.content.send(method, { ...args, ...round }, options, subscriber);
    return this.client.callTool(
      { name, arguments: withMarks(args), ...round },
      // Without an output schema, so that a result which strays from its own still arrives.
      { ...options, toolDefinition: { name, inputSchema: { ...inputSchema, type: 'object' } } },
    );
  }

  private async listPage(cursor: Cursor): Promise<z.output<typeof toolPage>> {
    const request = { method: 'tools/list', params: { cursor } };
    try {
      return await this.client.request(request, toolPage, { timeout: this.timeoutMs });
    } catch (error) {
      // Some servers mark the last page with an empty cursor, which they then refuse or fail on.
      if (cursor === '' && (isRefusal(error) || error instanceof SdkHttpError))
        return { unchecked_tools: [] };
      throw error;
    }
  }

  private async shutDown(): Promise<void> {
    // Yields, so that `closing` is set before the transport reports its own end.
    await Promise.resolve();
    if (this.transport instanceof StreamableHTTPClientTransport && !this.brokenBecause) {
      const farewell = this.transport.terminateSession().catch(() => undefined);
      await Promise.race([farewell, delay(FAREWELL_WAIT_MS, undefined, { ref: false })]);
    }
    await Promise.allSettled([this.client.close(), this.transport.close()]);
  }

  /** In the 2026 revision, change notices come only on a stream that the client asks for. */
  private async listen(): Promise<void> {
    const announces = this.client.getServerCapabilities()?.tools?.listChanged;
    if (this.isListening || !announces || this.client.getProtocolEra() !== 'modern') return;
    const subscription = await this.client
      .listen({ toolsListChanged: true }, { timeout: this.timeoutMs })
      .catch(() => undefined);
    this.isListening = subscription !== undefined;
    void subscription?.closed.then(() => (this.isListening = false));
  }

  private inspectResults(): void {
    const deliver = this.transport.onmessage;
    this.transport.onmessage = (marked, extra) => {
      if ('result' in marked && Array.isArray(marked.result?.tools)) {
        // The SDK refuses a whole list over one malformed tool. We judge each tool alone.
        const unchecked_tools = withExactChoices(marked.result.tools);
        marked.result = { ...marked.result, unchecked_tools, tools: [] };
      }
      if ('result' in marked && isJsonObject(marked.result))
        marked.result = withUncheckedEntries(marked.result);
      if ('result' in marked && !this.isLegacy && !marked.result?.resultType) {
        // It means that the result is complete, but the SDK would refuse it after the tool has run.
        marked.result = { ...marked.result, resultType: 'complete' };
      }
      const message = withoutMarks(marked);
      if ('result' in message && message.result?.resultType === 'input_required') {
        this.unfinishedAnswers += 1;
      }
      deliver?.(message, extra);
    };
  }
}

function transportTo(endpoint: Endpoint, onBroken: (reason: string) => void): Transport {
  if (endpoint.transport === 'stdio') return new StdioTransport(endpoint, onBroken);
  return endpoint.transport === 'openapi' ? endpoint.open() : httpTransport(endpoint, onBroken);
}

const isRefusal = (error: unknown): boolean =>
  (error instanceof ProtocolError || error instanceof SdkHttpError) && !isInterruption(error);

function isInterruption(error: unknown): boolean {
  if (error instanceof Undelivered || error instanceof SessionLost) return false;
  if (isFault(error, 'tool_failed', 'invalid_arguments', 'overloaded')) return false;
  if (signInDemandOf(error)) return false;
  if (error instanceof ProtocolError) return error.code === STREAM_ENDED;
  if (error instanceof SdkHttpError) return error.status >= 500;
  if (error instanceof SdkError) return error.code === SdkErrorCode.ConnectionClosed;
  return true;
}
