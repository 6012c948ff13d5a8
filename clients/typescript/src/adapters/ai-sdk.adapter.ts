import {
  jsonSchema,
  type LanguageModel,
  type ModelMessage,
  type Tool,
  type ToolCallPart,
  type ToolResultPart,
} from 'ai';
import type { Context, ToolCall } from '../call.types.ts';
import type { View } from '../files/view.ts';
import type { ToolplaneClient } from '../toolplane-client.ts';
import type { CallResult, ListedTool } from '../wire/index.ts';
import {
  type AdapterOptions,
  Bridge,
  FORGOTTEN,
  type ModelRequest,
  NOT_SHOWN,
  REJECTED,
} from './bridge.ts';

/** How many equal calls, made to equal prompts, can be told apart by a process that resumes one. */
const SLOT_COUNT = 16;
const EARLIER_DENIAL = `${REJECTED}. It ran only if an approver had come first.`;

/** A preliminary output is one whose `state` is not `finished`. */
export type ToolOutput = View &
  Pick<CallResult, 'call_id' | 'state' | 'is_error' | 'for_user' | 'progress' | 'approval'>;

export interface AiSdkTools {
  tools: Record<string, Tool<unknown, ToolOutput>>;
  /** Settles denied calls, and fits images to the model. One of your own must await this one. */
  prepareStep: (step: { messages: ModelMessage[]; model: LanguageModel }) => Promise<undefined>;
}

/** Spread this into `generateText`, `streamText` or a `ToolLoopAgent`. */
export async function aiSdkTools(
  plane: ToolplaneClient,
  context: Context,
  options: AdapterOptions = {},
): Promise<AiSdkTools> {
  const adapter = new Adapter(new Bridge(plane, context, options), Boolean(context.turn_id));
  const listed = await plane.listTools(context, options);
  const tools = Object.fromEntries(listed.map((tool) => [tool.name, adapter.toolFor(tool)]));
  const isOurs = (tool: string): boolean => Object.hasOwn(tools, tool);
  return {
    tools,
    async prepareStep({ messages, model }) {
      await adapter.settleDenied(messages, isOurs);
      if (!takesImages(model)) leaveImagesOut(messages, isOurs);
    },
  };
}

class Adapter {
  /** The calls of each step that were sent to be held, by the model's id. */
  private readonly held = new WeakMap<ModelMessage[], Map<string, ToolCall>>();

  constructor(
    private readonly bridge: Bridge,
    private readonly hasTurnId: boolean,
  ) {}

  toolFor({ name: tool, description, parameters }: ListedTool): Tool<unknown, ToolOutput> {
    return {
      description,
      inputSchema: jsonSchema(parameters),
      needsApproval: (args, { toolCallId: id, messages }) =>
        this.pauses({ id, tool, args }, messages),
      execute: (args, { toolCallId: id, messages, abortSignal }) =>
        this.execute({ id, tool, args }, messages, abortSignal),
      toModelOutput: ({ output }) => forModel(output),
    };
  }

  /** The SDK tells a tool nothing of a denial, and tells the model that nothing ran. */
  async settleDenied(messages: ModelMessage[], isOurs: (tool: string) => boolean): Promise<void> {
    for (const exchange of exchangesIn(messages)) {
      for (const { call, approved, reason } of decisionsIn(exchange)) {
        const told = resultIn(exchange, call.toolCallId);
        if (approved || !told || !isOurs(call.toolName)) continue;
        if (JSON.stringify(told.output).includes(REJECTED)) continue;
        if (exchange.at(-1) === messages.at(-1) && messages.at(-1)?.role === 'tool') {
          const request = { id: call.toolCallId, tool: call.toolName, args: call.input };
          const held = await this.resumed(request, messages);
          const outcome = await this.bridge.reject(held?.call_id, reason);
          told.output = forModel(outputOf(outcome, await this.bridge.view(outcome)));
        } else {
          // A chat UI keeps only the denial, and by now an equal call may have taken its place.
          told.output = { type: 'error-text', value: `${EARLIER_DENIAL} ${reason ?? ''}`.trim() };
        }
      }
    }
  }

  private async pauses(request: ModelRequest, messages: ModelMessage[]): Promise<boolean> {
    const resuming = isResuming(request, messages);
    const call = await (resuming
      ? this.resumed(request, messages)
      : this.toHold(request, messages));
    if (!call) return resuming;
    const held = this.held.get(messages) ?? new Map<string, ToolCall>();
    this.held.set(messages, held.set(request.id, call));
    // The SDK asks again on resuming, and denies the call unless the answer is still yes.
    return resuming || this.bridge.hold(call);
  }

  private async toHold(
    request: ModelRequest,
    messages: ModelMessage[],
  ): Promise<ToolCall | undefined> {
    if (!(await this.bridge.wouldBeHeld(request))) return undefined;
    const { slots, last, state } = await this.slotsOf(request, messages);
    // An equal call that is still held comes from an earlier try at this very step.
    return slots[state === 'awaiting_approval' ? last : last + 1];
  }

  private async *execute(
    request: ModelRequest,
    messages: ModelMessage[],
    signal?: AbortSignal,
  ): AsyncGenerator<ToolOutput> {
    const call =
      this.held.get(messages)?.get(request.id) ?? (await this.callFor(request, messages));
    let next = nextPending();
    const onPending = (result: CallResult): void => next.resolve(result);
    const running = this.bridge.run(call, { signal, onPending });
    for (;;) {
      const result = await Promise.race([running, next.promise]);
      if (result.state === 'finished') {
        return yield outputOf(result, await this.bridge.view(result, { signal }));
      }
      next = nextPending();
      yield outputOf(result, { text: result.for_llm, images: [] });
    }
  }

  private async callFor(request: ModelRequest, messages: ModelMessage[]): Promise<ToolCall> {
    if (isResuming(request, messages)) {
      const held = await this.resumed(request, messages);
      if (held) return held;
      throw new Error(FORGOTTEN);
    }
    const place = this.hasTurnId ? stepOf(messages) : this.bridge.placeOf(messages);
    return this.bridge.identify(request, place);
  }

  private async resumed(request: ModelRequest, messages: ModelMessage[]) {
    const reply = messages.findLastIndex(({ role }) => role === 'assistant');
    const { slots, last } = await this.slotsOf(request, messages.slice(0, reply));
    return slots[last];
  }

  /**
   * The SDK's messages have no room for a nonce, so another process must find a held call from
   * them alone. Equal calls take numbered slots, and the last that is taken is the one meant.
   */
  private async slotsOf(request: ModelRequest, before: ModelMessage[]) {
    const call = await this.bridge.identify(request, stepOf(before));
    const slots = this.hasTurnId
      ? [call]
      : Array.from({ length: SLOT_COUNT }, (_, slot) => ({
          ...call,
          call_id: `${call.call_id}-${slot}`,
        }));
    const known = await Promise.all(slots.map(({ call_id }) => this.bridge.find(call_id)));
    const last = known.findLastIndex(Boolean);
    return { slots, last, state: known[last]?.state };
  }
}

function nextPending(): { promise: Promise<CallResult>; resolve: (result: CallResult) => void } {
  let resolve: (result: CallResult) => void = () => undefined;
  const promise = new Promise<CallResult>((settle) => (resolve = settle));
  return { promise, resolve };
}

type Part = Exclude<ModelMessage['content'], string>[number];

const partsOf = (messages: ModelMessage[]): Part[] =>
  messages.flatMap(({ content }): Part[] =>
    typeof content === 'string' ? [{ type: 'text', text: content }] : content,
  );

/** The prompt, and how many calls have followed it. Both survive a round trip through a chat UI. */
function stepOf(messages: ModelMessage[]): unknown {
  const turn = messages.slice(
    Math.max(
      0,
      messages.findLastIndex(({ role }) => role === 'user'),
    ),
  );
  const prompt = partsOf(turn.slice(0, 1)).map((part) => (part.type === 'text' ? part.text : ''));
  return [prompt.join(''), partsOf(turn).filter(({ type }) => type === 'tool-call').length];
}

/** The model's last reply, and what has followed it. */
const latestParts = (messages: ModelMessage[]): Part[] =>
  partsOf(messages.slice(messages.findLastIndex(({ role }) => role === 'assistant')));

/** Each reply of the model, with what followed it before the next. */
function exchangesIn(messages: ModelMessage[]): ModelMessage[][] {
  const starts = messages.flatMap(({ role }, index) => (role === 'assistant' ? [index] : []));
  return starts.map((start, index) => messages.slice(start, starts[index + 1]));
}

interface Decision {
  call: ToolCallPart;
  approved: boolean;
  reason?: string;
}

function decisionsIn(messages: ModelMessage[]): Decision[] {
  const parts = latestParts(messages);
  const responses = parts.filter((part) => part.type === 'tool-approval-response');
  const calls = parts.filter((part) => part.type === 'tool-call');
  return parts
    .filter((part) => part.type === 'tool-approval-request')
    .flatMap(({ approvalId, toolCallId }) => {
      const response = responses.find((part) => part.approvalId === approvalId);
      const call = calls.find((part) => part.toolCallId === toolCallId);
      return call && response ? [{ ...response, call }] : [];
    });
}

const resultIn = (messages: ModelMessage[], id: string): ToolResultPart | undefined =>
  latestParts(messages)
    .filter((part) => part.type === 'tool-result')
    .find(({ toolCallId }) => toolCallId === id);

/** Once the decided call has a result, its id can only come from a model that repeats ids. */
const isResuming = ({ id }: ModelRequest, messages: ModelMessage[]): boolean =>
  messages.at(-1)?.role === 'tool' &&
  decisionsIn(messages).some(({ call }) => call.toolCallId === id) &&
  !resultIn(messages, id);

function outputOf(result: CallResult, view: View): ToolOutput {
  const { call_id, state, is_error, for_user, progress, approval } = result;
  return { ...view, call_id, state, is_error, for_user, progress, approval };
}

function forModel({ text, images, is_error }: ToolOutput): ToolResultPart['output'] {
  if (images.length === 0) return { type: is_error ? 'error-text' : 'text', value: text };
  const shown = images.map(({ data, mime_type }) => ({
    type: 'image-data' as const,
    data,
    mediaType: mime_type,
  }));
  return { type: 'content', value: [{ type: 'text', text }, ...shown] };
}

/** The providers for Chat Completions and its likes would send an image as text, in base64. */
const takesImages = (model: LanguageModel): boolean =>
  typeof model === 'string' || !/^(?!google).*\.chat$/.test(model.provider);

/** The list is this step's own, and its messages are the history's, which keeps its images. */
function leaveImagesOut(messages: ModelMessage[], isOurs: (tool: string) => boolean): void {
  for (const [index, message] of messages.entries()) {
    if (message.role !== 'tool') continue;
    const content = message.content.map((part) => {
      if (part.type !== 'tool-result' || part.output.type !== 'content') return part;
      if (!isOurs(part.toolName)) return part;
      const texts = part.output.value.flatMap((item) => (item.type === 'text' ? [item.text] : []));
      return {
        ...part,
        output: { type: 'text' as const, value: [...texts, NOT_SHOWN].join('\n') },
      };
    });
    messages[index] = { ...message, content };
  }
}
