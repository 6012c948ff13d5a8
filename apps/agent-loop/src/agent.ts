import {
  fromOpenAiToolCalls,
  headOf,
  type LeasedRun,
  toOpenAiMessages,
  toOpenAiTools,
  type ToolplaneClient,
} from '#client';
import { complete, type Endpoint, type Message, ModelFailure } from './model.ts';

const SESSIONS_MAX = 1_000;
const REMEMBERED_TURNS_MAX = 20;
const RECORDED_CHARACTERS_MAX = 16_000;

const isText = ({ content }: Message): boolean => !Array.isArray(content);

/** The loop itself: ask the model, run its calls, and repeat until it answers. */
export class Agent {
  /** The latest turns of each session, least recently used first. */
  private readonly sessions = new Map<string, Message[][]>();

  constructor(
    private readonly plane: ToolplaneClient,
    private readonly endpoint: Endpoint,
    private readonly note: (text: string) => void,
  ) {}

  async answer(run: LeasedRun, signal: AbortSignal): Promise<string> {
    const { context, max_iterations, traceparent } = run;
    const endpoint = { ...this.endpoint, model: run.model ?? this.endpoint.model };
    const session = JSON.stringify([context.agent_id, context.user_id, context.session_key]);
    const earlier = [await this.systemPrompt(run, signal), ...(this.sessions.get(session) ?? [])];
    let turn: Message[] = [{ role: 'user', content: run.message }];
    const usage = { input_tokens: 0, output_tokens: 0 };

    for (let iteration = 1; iteration <= max_iterations; iteration += 1) {
      const tools = toOpenAiTools(await this.plane.listTools(context, { signal, traceparent }));
      const ask = () => complete(endpoint, [...earlier, turn].flat(), tools, signal);
      const reply = await ask().catch((error: unknown) => {
        // No endpoint says whether its model can see, so that is learnt by trying.
        if (!(error instanceof ModelFailure) || turn.every(isText)) throw error;
        this.note(`Asking again without images. ${error.message}`);
        turn = turn.filter(isText);
        return ask();
      });
      usage.input_tokens += reply.usage.prompt_tokens ?? 0;
      usage.output_tokens += reply.usage.completion_tokens ?? 0;
      turn.push(reply.message);

      const calls = fromOpenAiToolCalls(reply.message.tool_calls);
      if (calls.length === 0) {
        this.remember(session, turn.filter(isText));
        const answer = reply.message.content ?? '';
        await this.record(run, answer, { usage, model: endpoint.model });
        return answer;
      }
      this.note(`${context.agent_id}: ${calls.map(({ tool }) => tool).join(', ')}`);
      const results = await this.plane.batch(calls, context, {
        signal,
        traceparent,
        waitForApproval: true,
        onInput: ({ message }) => {
          this.note(`Declined a question, since nobody is here to answer it: ${message}`);
          return { action: 'decline' };
        },
        onPending: ({ approval, call_id }) => {
          if (approval) this.note(`Waiting for: toolplane approvals approve ${call_id}`);
        },
      });
      const views = await Promise.all(
        results.map((result) => this.plane.view(result, context, { signal, traceparent })),
      );
      turn.push(...toOpenAiMessages(calls, results, views));
    }
    throw new Error(`The model gave no answer within max_iterations (${max_iterations}).`);
  }

  private async systemPrompt(
    { context, traceparent }: LeasedRun,
    signal: AbortSignal,
  ): Promise<Message> {
    const files = await this.plane.promptFiles(context, { signal, traceparent });
    const parts = files.map(({ name, content }) => `<file name="${name}">\n${content}\n</file>`);
    const content = [`You are the agent ${context.agent_id}.`, ...parts].join('\n\n');
    return { role: 'system', content };
  }

  private remember(session: string, turn: Message[]): void {
    const turns = [...(this.sessions.get(session) ?? []), turn].slice(-REMEMBERED_TURNS_MAX);
    this.sessions.delete(session);
    this.sessions.set(session, turns);
    const [oldest = ''] = this.sessions.keys();
    if (this.sessions.size > SESSIONS_MAX) this.sessions.delete(oldest);
  }

  /** Feeds the session tools. An answer is worth more than its transcript, so this may fail. */
  private async record(run: LeasedRun, answer: string, more: object): Promise<void> {
    const messages = [
      { role: 'user', content: headOf(run.message, RECORDED_CHARACTERS_MAX) },
      { role: 'assistant', content: headOf(answer, RECORDED_CHARACTERS_MAX) },
    ];
    await this.plane
      .appendSession(
        { context: run.context, append_id: run.run_id, messages, ...more },
        { traceparent: run.traceparent },
      )
      .catch((error: Error) => this.note(`The transcript was not saved: ${error.message}`));
  }
}
