import {
  type Agent,
  type FunctionTool,
  getCurrentSpan,
  type RunContext,
  RunToolApprovalItem,
  type ToolOutputImage,
  type ToolOutputText,
} from '@openai/agents';
import type { Context, ToolCall } from '../call.types.ts';
import { dataUrlOf } from '../files/view.ts';
import type { ToolplaneClient } from '../toolplane-client.ts';
import { holdsLargeNumber, type ListedTool, parseExactJson } from '../wire/index.ts';
import { type AdapterOptions, Bridge, type ModelRequest } from './bridge.ts';

type AgentTool = FunctionTool<unknown, FunctionTool['parameters']>;

/** The `tools` of an `Agent`. */
export async function openAiAgentsTools(
  plane: ToolplaneClient,
  context: Context,
  options: AdapterOptions = {},
): Promise<AgentTool[]> {
  const adapter = new Adapter(new Bridge(plane, context, options), Boolean(context.turn_id));
  const listed = await plane.listTools(context, { ...options, strict: true });
  return listed.map((tool) => adapter.toolFor(tool));
}

class Adapter {
  private readonly agents = new WeakMap<RunContext, Agent>();
  /** For a run that resumes with a new context, which `isEnabled` is not shown first. */
  private latestAgent: Agent | undefined;
  /** Lets an execution that is tried again find the call that the first one took over. */
  private readonly calls = new WeakMap<object, ToolCall>();

  constructor(
    private readonly bridge: Bridge,
    private readonly hasTurnId: boolean,
  ) {}

  toolFor({ name: tool, description, parameters, strict = false }: ListedTool): AgentTool {
    return {
      type: 'function',
      name: tool,
      description,
      parameters: parameters as AgentTool['parameters'],
      strict,
      // The SDK tells a tool nothing of a rejection, but it asks this before each turn.
      isEnabled: async (run, agent) => {
        this.agents.set(run, agent);
        this.latestAgent = agent;
        await this.cancelRejected(run);
        return true;
      },
      needsApproval: (run, args, id = '') => this.pauses({ id, tool, args }, run),
      invoke: async (run, input, { toolCall, signal } = {}) => {
        // As `needsApproval` saw them, unless parsing would have lost digits.
        const parsed = parseExactJson(input);
        const args = holdsLargeNumber(parsed) ? input : parsed;
        const request = { id: toolCall?.callId ?? '', tool, args };
        return this.invoke(request, run, toolCall ?? {}, signal);
      },
    };
  }

  private async pauses(request: ModelRequest, run: RunContext): Promise<boolean> {
    const notes = this.notesOf(run);
    if (!notes || !(await this.bridge.wouldBeHeld(request))) return false;
    const key = await this.keyOf(request);
    const call = await this.bridge.identify(request, this.placeOf(run, {}));
    // A run that is resumed with no decision asks again about the same call.
    const call_id = notes.all().get(key) ?? call.call_id;
    notes.add(key, call_id);
    return this.bridge.hold({ ...call, call_id }, { traceparent: traceparentOfRun() });
  }

  private async invoke(
    request: ModelRequest,
    run: RunContext,
    anchor: object,
    signal?: AbortSignal,
  ): Promise<string | (ToolOutputText | ToolOutputImage)[]> {
    await this.cancelRejected(run);
    const key = await this.keyOf(request);
    const notes = this.notesOf(run);
    const fresh = await this.bridge.identify(request, this.placeOf(run, anchor));
    const call = this.calls.get(anchor) ?? {
      ...fresh,
      call_id: notes?.all().get(key) ?? fresh.call_id,
    };
    this.calls.set(anchor, call);

    const execution = { signal, traceparent: traceparentOfRun() };
    const { text, images } = await this.bridge.view(
      await this.bridge.run(call, execution),
      execution,
    );
    notes?.remove(key);
    if (images.length === 0) return text;
    return [
      { type: 'text', text },
      ...images.map((image) => ({ type: 'image' as const, image: dataUrlOf(image) })),
    ];
  }

  private async cancelRejected(run: RunContext): Promise<void> {
    const notes = this.notesOf(run);
    for (const [key, callId] of notes?.all() ?? []) {
      const [toolName, modelId] = JSON.parse(key) as [string, string];
      if (run.isToolApproved({ toolName, callId: modelId }) !== false) continue;
      await this.bridge.cancel(callId);
      notes?.remove(key);
    }
  }

  private notesOf(run: RunContext): HeldNotes | undefined {
    const agent = this.agents.get(run) ?? this.latestAgent;
    return agent && new HeldNotes(run, agent);
  }

  private placeOf(run: RunContext, anchor: object): unknown {
    return this.hasTurnId ? run.usage.requests : this.bridge.placeOf(anchor);
  }

  private async keyOf(request: ModelRequest): Promise<string> {
    const { call_id: digest } = await this.bridge.identify(request, null);
    return JSON.stringify([request.tool, request.id, digest]);
  }
}

/**
 * The ids of a run's held calls, for whichever process resumes it. The run's decisions are the one
 * part of its saved state that a tool may add to, so each id is the message of a decision about a
 * tool that does not exist.
 */
class HeldNotes {
  private static readonly TOOL = 'toolplane_held_calls';

  constructor(
    private readonly run: RunContext,
    private readonly agent: Agent,
  ) {}

  all(): Map<string, string> {
    return new Map(Object.entries(this.run.toJSON().approvals[HeldNotes.TOOL]?.messages ?? {}));
  }

  add(key: string, callId: string): void {
    this.run.rejectTool(this.itemFor(key), { message: callId });
  }

  remove(key: string): void {
    if (this.all().has(key)) this.run.approveTool(this.itemFor(key));
  }

  private itemFor(callId: string): RunToolApprovalItem {
    const call = { type: 'function_call', name: HeldNotes.TOOL, callId, arguments: '{}' } as const;
    return new RunToolApprovalItem(call, this.agent);
  }
}

/** The SDK's own trace, whose ids are hexadecimal too. */
function traceparentOfRun(): string | undefined {
  const span = getCurrentSpan();
  const ids = /^trace_([\da-f]{32}) span_([\da-f]{16})/.exec(`${span?.traceId} ${span?.spanId}`);
  return ids ? `00-${ids[1]}-${ids[2]}-01` : undefined;
}
