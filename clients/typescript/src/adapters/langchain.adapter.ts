import { AIMessage, ToolMessage } from '@langchain/core/messages';
import { type StructuredToolInterface, tool, type ToolRunnableConfig } from '@langchain/core/tools';
import { getWriter, interrupt } from '@langchain/langgraph';
import type { Context } from '../call.types.ts';
import { dataUrlOf, type View } from '../files/view.ts';
import type { ToolplaneClient } from '../toolplane-client.ts';
import type { Approval, CallResult, ListedTool } from '../wire/index.ts';
import { type AdapterOptions, Bridge, type ModelRequest, NOT_SHOWN } from './bridge.ts';

const TAKES_IMAGES = /anthropic|bedrock|google/;

/** An interrupt's value: that of LangChain's own human-in-the-loop middleware, and the held call. */
export interface HeldCall {
  actionRequests: { name: string; args: unknown; description: string }[];
  reviewConfigs: { actionName: string; allowedDecisions: string[] }[];
  call_id: string;
  approval?: Approval;
}

interface Decision {
  type?: string;
  message?: string;
}

/** One execution of a graph's node. */
interface Task {
  /** The arguments of the calls that it has made, by the id that the first of their kind got. */
  calls: Map<string, unknown[]>;
  decision?: Decision;
}

/** The `tools` of `createAgent` or a `ToolNode`. */
export async function langChainTools(
  plane: ToolplaneClient,
  context: Context,
  options: AdapterOptions = {},
): Promise<StructuredToolInterface[]> {
  const adapter = new Adapter(new Bridge(plane, context, options));
  return (await plane.listTools(context, options)).map((listed) => adapter.toolFor(listed));
}

class Adapter {
  private readonly tasks = new WeakMap<object, Task>();

  constructor(private readonly bridge: Bridge) {}

  toolFor({ name, description, parameters }: ListedTool): StructuredToolInterface {
    return tool(
      (args: unknown, config: ToolRunnableConfig) =>
        this.invoke({ id: config.toolCall?.id ?? '', tool: name, args }, config),
      { name, description, schema: parameters, verboseParsingErrors: true },
    );
  }

  private async invoke(request: ModelRequest, config: ToolRunnableConfig): Promise<unknown> {
    const task = this.taskOf(config);
    const call = await this.bridge.identify(request, await this.placeOf(request, config, task));
    const execution = { signal: config.signal, onPending: getWriter(config) };
    const canPause = Boolean(config.configurable?.__pregel_checkpointer);
    let result = await this.bridge.run(call, { ...execution, waitForApproval: !canPause });

    if (task && result.state === 'awaiting_approval') {
      // A node's interrupts are matched by order, which parallel calls lack. So it has only one.
      task.decision ??= decisionOn(request, result);
      const { type, message } = task.decision;
      result = await (type === 'approve'
        ? this.bridge.run(call, execution)
        : this.bridge.reject(call.call_id, message));
    }

    const content = contentOf(await this.bridge.view(result, execution), config);
    if (!request.id) return content;
    const status = result.is_error ? 'error' : 'success';
    const artifact = { call_id: result.call_id, for_user: result.for_user, media: result.media };
    return new ToolMessage({
      name: request.tool,
      tool_call_id: request.id,
      content,
      status,
      artifact,
    });
  }

  private taskOf({ configurable }: ToolRunnableConfig): Task | undefined {
    const scratchpad = configurable?.__pregel_scratchpad as object | undefined;
    if (!scratchpad) return undefined;
    const task = this.tasks.get(scratchpad) ?? { calls: new Map() };
    this.tasks.set(scratchpad, task);
    return task;
  }

  /** The namespace ends in the task's id, which is new for each step and kept by a retry or a resume. */
  private async placeOf(
    request: ModelRequest,
    config: ToolRunnableConfig,
    task?: Task,
  ): Promise<unknown> {
    if (!task) return this.bridge.placeOf(config.toolCall ?? {});
    const place: unknown[] = [config.configurable?.thread_id, config.configurable?.checkpoint_ns];
    // A node that asks a model in a loop may get one call twice. A retry brings the same object.
    const { call_id } = await this.bridge.identify(request, place);
    const equals = task.calls.get(call_id) ?? [];
    task.calls.set(call_id, equals);
    if (!equals.includes(request.args)) equals.push(request.args);
    return [...place, equals.indexOf(request.args)];
  }
}

/** Pauses the graph, or gives the decision that it was resumed with. */
function decisionOn({ tool: name, args }: Omit<ModelRequest, 'id'>, held: CallResult): Decision {
  const { call_id, approval, for_llm } = held;
  const resumed = interrupt<HeldCall, { decisions?: Decision[] } | undefined>({
    actionRequests: [{ name, args, description: approval?.reason ?? for_llm }],
    reviewConfigs: [{ actionName: name, allowedDecisions: ['approve', 'reject'] }],
    call_id,
    approval,
  });
  const decision = resumed?.decisions?.[0];
  if (decision?.type === 'approve' || decision?.type === 'reject') return decision;
  // Asking again is safer than guessing what another value means.
  return decisionOn({ tool: name, args }, held);
}

/** Other models refuse a tool's blocks, or pass them on untranslated or as text, base64 and all. */
function contentOf({ text, images }: View, config: ToolRunnableConfig): ToolMessage['content'] {
  if (images.length === 0) return text;
  const urls = images.map(dataUrlOf);
  const { state } = config as { state?: { messages?: unknown[] } };
  const reply = state?.messages?.findLast((message) => AIMessage.isInstance(message));
  const { model_provider, object } = reply?.response_metadata ?? {};
  if (!model_provider || TAKES_IMAGES.test(model_provider)) {
    return [
      { type: 'text', text },
      ...urls.map((url) => ({ type: 'image_url', image_url: { url } })),
    ];
  }
  if (object !== 'response') return `${text}\n${NOT_SHOWN}`;
  return [
    { type: 'input_text', text },
    ...urls.map((image_url) => ({ type: 'input_image', image_url })),
  ];
}
