import { isUtf8 } from 'node:buffer';
import { pause } from '#concurrency';
import { type CallContext, type Caller, type CallResult, isFault, type ToolSpec } from '#contracts';
import { inSpan, SpanKind, ATTRIBUTE, type TraceCarrier } from '#telemetry';
import { workspaceOf } from '#tool-kit';
import type { CallOutcomes } from '../../calls/call-outcomes.ts';
import type { CallPipeline } from '../../calls/call-pipeline.ts';
import type { Callers } from '../../calls/callers.ts';
import { failedResult } from '../../calls/results.ts';
import type { Catalogue } from '../../calls/catalogue/catalogue.ts';
import type { Access } from '../../calls/access.ts';
import type { Authenticator } from '../../calls/authenticator.ts';
import type { Visitor, VisitorCall } from './visitor.ts';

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
  workspaceRoot: string;
}

export interface Admission {
  access: Access;
  context: CallContext;
  caller: Caller;
  /** Shows only this server's tools, under the server's own names for them. */
  server?: string;
  trace: TraceCarrier;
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
    const tool = server === undefined ? call.name : (await this.findTool(call.name))?.name;
    if (tool === undefined) {
      const message = `The MCP server "${server}" has no such tool, or has never been reached.`;
      return failedResult(call.callId, { code: 'unknown_tool', message }, access.secrets.scrubber);
    }
    const name = access.secrets.scrubber.text(tool).text;
    const options = {
      kind: SpanKind.SERVER,
      attributes: { [ATTRIBUTE.mcpMethod]: 'tools/call', [ATTRIBUTE.tool]: name },
      parent: call.traceparent ? { traceparent: call.traceparent } : trace,
    };
    return inSpan(`tools/call ${name}`, options, () => this.callToEnd(tool, call));
  }

  async cancel(callId: string): Promise<void> {
    // A cancel can overtake its call, which is then not in the journal yet.
    for (let isRecorded = false; ;) {
      try {
        await this.parts.outcomes.cancel({ call_id: callId }, this.admission.access);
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

  /** MCP has no "still running", so the request stays open through long work and approvals. */
  private async callToEnd(tool: string, call: VisitorCall): Promise<CallResult> {
    const { pipeline, outcomes } = this.parts;
    const { access, context } = this.admission;
    const { args, callId: call_id, signal, onProgress } = call;
    const request = { tool, args, context, call_id, wait_ms: FIRST_WAIT_MS };
    const starting = pipeline.call(request, access, onProgress);
    this.recording = starting;
    let result = await starting;
    let told = '';
    while (result.state !== 'finished') {
      const { approval, progress } = result;
      const news = approval ? { message: `Waiting for approval. ${approval.reason}` } : progress;
      // A held call has no news, but a client that hears nothing gives up on it.
      if (news && (approval || JSON.stringify(news) !== told)) onProgress?.(news);
      told = JSON.stringify(news);
      await pause(POLL_GAP_MS, signal);
      signal.throwIfAborted();
      result = await outcomes.get({ call_id, wait_ms: LATER_WAIT_MS }, await this.freshAccess());
    }
    return result;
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
