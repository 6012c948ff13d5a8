import { isUtf8 } from 'node:buffer';
import { pause } from '#concurrency';
import {
  type AnswerRequest,
  builtinTools,
  subscriberOf,
  type CallContext,
  type Caller,
  type CallResult,
  Fault,
  isFault,
  type ToolSpec,
} from '#contracts';
import { asToolOf, availability, serversOpenTo } from '#policy-engine';
import { inSpan, isTracing, SpanKind, ATTRIBUTE, type TraceCarrier } from '#telemetry';
import { workspaceOf } from '#tool-kit';
import type { CallOutcomes } from '../../calls/call-outcomes.ts';
import type { CallPipeline } from '../../calls/call-pipeline.ts';
import type { Callers } from '../../calls/callers.ts';
import type { Door } from '../../calls/door.ts';
import type { HeldCalls } from '../../calls/held/held-calls.ts';
import type { Answers } from '../../calls/questions/answers.ts';
import { failedResult, isShed, shedResult } from '../../calls/results.ts';
import type { Catalogue } from '../../calls/catalogue/catalogue.ts';
import type { Access } from '../../calls/access.ts';
import type { Authenticator } from '../../calls/authenticator.ts';
import type { Following, Visitor, VisitorCall } from './visitor.ts';

const FIRST_WAIT_MS = 60_000;
/** Short, since the progress of a call on another replica is read only between two waits. */
const LATER_WAIT_MS = 1_000;
const POLL_GAP_MS = 100;

export interface VisitorParts {
  authenticator: Authenticator;
  callers: Callers;
  catalogue: Catalogue;
  pipeline: CallPipeline;
  outcomes: CallOutcomes;
  answers: Answers;
  held: HeldCalls;
  door: Door;
  workspaceRoot: string;
  heldWaitMs: number;
}

export interface Admission {
  access: Access;
  context: CallContext;
  caller: Caller;
  /** Shows only this server's tools, under the server's own names for them. */
  server?: string;
  trace: TraceCarrier;
  /** The size of the request's body. */
  bytes: number;
}

/** Takes an MCP client's requests down the same path as any other caller's. */
export class GatewayVisitor implements Visitor {
  private recording?: Promise<unknown>;
  private found?: { name: string; tool: Promise<ToolSpec | undefined> };

  constructor(
    private readonly admission: Admission,
    private readonly parts: VisitorParts,
  ) {}

  get tenant(): string {
    return this.admission.access.tenant;
  }

  get scope(): string {
    return `${this.tenant}/${this.admission.access.principal.id}`;
  }

  get subscriber(): string {
    return subscriberOf(this.tenant, this.admission.caller.context);
  }

  get server(): string | undefined {
    return this.admission.server;
  }

  serversFor(name: string): { server: string; prefix: string }[] {
    const { access, caller, server: only } = this.admission;
    const { snapshot } = access;
    const tool = builtinTools().find((it) => it.name === name);
    if (!tool || availability(caller, tool, snapshot).removal) return [];
    return serversOpenTo(caller, name, snapshot)
      .filter((server) => (only ?? server) === server)
      .map((server) => ({
        server,
        prefix: only ? '' : asToolOf(server, name, snapshot).name.slice(0, -name.length),
      }));
  }

  async awaitTurn(): Promise<void> {
    const { access, bytes } = this.admission;
    const shed = await this.parts.door.pass<Fault | undefined>(
      { access, bytes },
      () => undefined,
      (failure) => Fault.from(failure),
    );
    if (shed) throw shed;
  }

  async listTools(): Promise<ToolSpec[]> {
    const { catalogue, callers } = this.parts;
    const { context, server } = this.admission;
    const access = await this.freshAccess();
    // This ends a stream of notices. A call that is under way goes on.
    this.parts.authenticator.requireUnexpired(access.principal);
    const caller = await callers.resolve(context, access);
    if (server === undefined) return catalogue.listed(access.snapshot, caller);
    return (await catalogue.allowed(access.snapshot, caller))
      .flatMap((tool) =>
        tool.upstream?.server === server ? [{ ...tool, name: tool.upstream.tool }] : [],
      )
      .sort((one, other) => (one.name < other.name ? -1 : 1));
  }

  findTool(name: string): Promise<ToolSpec | undefined> {
    if (this.found?.name !== name) this.found = { name, tool: this.lookUp(name) };
    return this.found.tool;
  }

  async call(call: VisitorCall): Promise<CallResult> {
    const { access, server, trace } = this.admission;
    const tool =
      server === undefined || call.isOwnName ? call.name : (await this.findTool(call.name))?.name;
    if (tool === undefined) {
      const message = `The MCP server "${server}" has no such tool, or has never been reached.`;
      return failedResult(call.callId, { code: 'unknown_tool', message }, access.secrets.scrubber);
    }
    if (!isTracing()) return this.start(tool, call);
    const name = access.secrets.scrubber.text(tool).text;
    const options = {
      kind: SpanKind.SERVER,
      attributes: { [ATTRIBUTE.mcpMethod]: 'tools/call', [ATTRIBUTE.tool]: name },
      parent: call.traceparent ? { traceparent: call.traceparent } : trace,
    };
    return inSpan(`tools/call ${name}`, options, () => this.start(tool, call));
  }

  /** MCP has no "still running", so the request stays open through long work. */
  async follow(first: CallResult, following: Following): Promise<CallResult> {
    if (first.state === 'finished') return first;
    const { signal, onProgress, onPending, heldMs = this.parts.heldWaitMs } = following;
    const heldUntilMs = performance.now() + heldMs;
    let told = '';
    for (let result = first; ;) {
      const { state, approval, progress, call_id } = result;
      if (state === 'finished') return result;
      onPending?.(result);
      const waitMs = approval ? Math.ceil(heldUntilMs - performance.now()) : LATER_WAIT_MS;
      if (state === 'awaiting_input' || following.isTask || waitMs <= 0) return result;
      const news = approval ? { message: `Waiting for approval. ${approval.reason}` } : progress;
      // A held call has no news, but a client that hears nothing gives up on it.
      if (news && (approval || JSON.stringify(news) !== told)) onProgress?.(news);
      told = JSON.stringify(news);
      await pause(POLL_GAP_MS, signal);
      signal.throwIfAborted();
      result = await this.get(call_id, Math.min(waitMs, LATER_WAIT_MS));
    }
  }

  async get(call_id: string, wait_ms = 0): Promise<CallResult> {
    return this.parts.outcomes.get({ call_id, wait_ms }, await this.clientAccess());
  }

  async answer(
    answer: Pick<AnswerRequest, 'call_id' | 'input_id' | 'responses'>,
  ): Promise<CallResult> {
    const request = { ...answer, action: '', wait_ms: LATER_WAIT_MS };
    return this.parts.answers.give(request, await this.clientAccess());
  }

  collect(callId: string): Promise<number> {
    return this.parts.held.forget(this.tenant, callId);
  }

  sign(text: string): string {
    return this.admission.access.secrets.cipher.digest('mcp', `${this.subscriber} ${text}`);
  }

  async cancel(callId: string): Promise<void> {
    // A cancel can overtake its call, which is then not in the journal yet.
    for (let isRecorded = false; ;) {
      try {
        await this.parts.outcomes.cancel({ call_id: callId }, this.admission.access);
        // The same request, sent again, is then a new call.
        await this.collect(callId);
        return;
      } catch (error) {
        if (isRecorded || !isFault(error, 'not_found')) throw error;
      }
      isRecorded = await Promise.race([
        Promise.allSettled([this.recording]).then(() => true),
        pause(POLL_GAP_MS).then(() => false),
      ]);
    }
  }

  async readMedia(path: string, bytesMax: number): Promise<Buffer> {
    const { access, context } = this.admission;
    const { workspaceRoot } = this.parts;
    const workspace = workspaceOf(
      workspaceRoot,
      access.snapshot,
      context.agent_id,
      context.user_id,
    );
    const bytes = await workspace.readBytes(path, bytesMax);
    if (!isUtf8(bytes)) return bytes;
    return Buffer.from(access.secrets.scrubber.text(bytes.toString()).text);
  }

  private async start(tool: string, call: VisitorCall): Promise<CallResult> {
    const { access, context, bytes } = this.admission;
    const { args, callId: call_id, canAnswer, isNamed, following } = call;
    const { isTask, onProgress } = following;
    const client = { canAnswer, repeatsByContent: !isNamed };
    const request = {
      tool,
      args,
      context,
      call_id,
      wait_ms: isTask ? LATER_WAIT_MS : FIRST_WAIT_MS,
    };
    const starting = this.parts.door.pass(
      { access, bytes, calls: 1, callId: call_id },
      (admitted) => this.parts.pipeline.call(request, { ...admitted, client }, onProgress),
      (failure) => shedResult(call_id, failure),
    );
    this.recording = starting;
    const first = await starting;
    // There is no call to follow. The request ends here, and its text says what is not known.
    return isShed(first) ? { ...first, state: 'finished' } : this.follow(first, following);
  }

  /** Marked as a client's, so that reading an outcome does not count as having delivered it. */
  private async clientAccess(): Promise<Access> {
    return { ...(await this.freshAccess()), client: { canAnswer: [], repeatsByContent: false } };
  }

  private async lookUp(name: string): Promise<ToolSpec | undefined> {
    const { access, caller, server } = this.admission;
    if (server === undefined) return this.parts.catalogue.resolve(access.snapshot, caller, name);
    const tools = await this.parts.catalogue.all(access.snapshot, caller);
    return tools.find(({ upstream }) => upstream?.server === server && upstream.tool === name);
  }

  private freshAccess(): Promise<Access> {
    const { tenant, principal, traceparent } = this.admission.access;
    return this.parts.authenticator.reenter(tenant, principal, traceparent);
  }
}
