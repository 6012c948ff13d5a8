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

/** The SDK drops them in silence for Chat Completions, and a tool is not told which API is in use. */
const IMAGES_FOLLOW = '[Its images follow, unless your API takes none from a tool.]';

const UNROUTED = Symbol.for('toolplane.isToolApproved');
type Routed = RunContext & { [UNROUTED]?: RunContext['isToolApproved'] };

/**
 * The SDK answers a rejection itself, with "not approved", though an approver may have run the
 * call. No hook comes before that, so the rejection of a held call is let through to its tool,
 * which cancels it and gives the true outcome. Every other call keeps its decision.
 */
function routeRejections(run: RunContext): void {
  // The run's own class, since a program may load the SDK's other build.
  const shared = Object.getPrototypeOf(run) as Routed;
  if (shared[UNROUTED]) return;
  // oxlint-disable-next-line typescript/unbound-method -- it stays a method of the same class
  shared[UNROUTED] = shared.isToolApproved;
  shared.isToolApproved = function (this: Routed, asked) {
    const decision = this[UNROUTED]?.(asked);
    return decision === false && HeldNotes.hasCall(this, asked.callId) ? true : decision;
  };
}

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
      isEnabled: async (run, agent) => {
        this.agents.set(run, agent);
        this.latestAgent = agent;
        routeRejections(run);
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
    run: Routed,
    anchor: object,
    signal?: AbortSignal,
  ): Promise<string | (ToolOutputText | ToolOutputImage)[]> {
    const key = await this.keyOf(request);
    const notes = this.notesOf(run);
    const fresh = await this.bridge.identify(request, this.placeOf(run, anchor));
    const call = this.calls.get(anchor) ?? {
      ...fresh,
      call_id: notes?.all().get(key) ?? fresh.call_id,
    };
    this.calls.set(anchor, call);

    const execution = { signal, traceparent: traceparentOfRun() };
    const { tool: toolName, id: callId } = request;
    const result = await (run[UNROUTED]?.({ toolName, callId }) === false
      ? this.bridge.reject(call.call_id, run.getRejectionMessage(toolName, callId))
      : this.bridge.run(call, execution));
    const { text, images } = await this.bridge.view(result, execution);
    notes?.remove(key);
    if (images.length === 0) return text;
    return [
      { type: 'text', text: `${text}\n${IMAGES_FOLLOW}` },
      ...images.map((image) => ({ type: 'image' as const, image: dataUrlOf(image) })),
    ];
  }

  private agentOf(run: RunContext): Agent | undefined {
    return this.agents.get(run) ?? this.latestAgent;
  }

  private notesOf(run: RunContext): HeldNotes | undefined {
    const agent = this.agentOf(run);
    return agent && new HeldNotes(run, agent);
  }

  private placeOf(run: RunContext, anchor: object): unknown {
    if (!this.hasTurnId) return this.bridge.placeOf(anchor);
    return [this.agentOf(run)?.name ?? '', run.usage.requests];
  }

  private async keyOf(request: ModelRequest): Promise<string> {
    const { call_id: digest } = await this.bridge.identify(request, null);
    return JSON.stringify([request.id, digest]);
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

  static hasCall(run: RunContext, modelId: string): boolean {
    return [...HeldNotes.in(run).keys()].some(
      (key) => (JSON.parse(key) as string[])[0] === modelId,
    );
  }

  private static in(run: RunContext): Map<string, string> {
    return new Map(Object.entries(run.toJSON().approvals[HeldNotes.TOOL]?.messages ?? {}));
  }

  all(): Map<string, string> {
    return HeldNotes.in(this.run);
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
