import { type Context, type LeasedRun, messageOf, type ToolplaneClient } from '#client';
import { Agent } from './agent.ts';
import type { Endpoint } from './model.ts';
import { chat } from './terminal.ts';

const CHANNEL = 'terminal';
/** Runs whose answers are for the user. Those of other kinds go back through Toolplane. */
const SPOKEN_KINDS = new Set(['result', 'session_message']);

export interface LoopOptions {
  plane: ToolplaneClient;
  endpoint: Endpoint;
  /** Who chats in the terminal. Without it, the loop only works runs. */
  chatAs?: Context;
  /** Whose runs to work. Left out: every agent's. */
  agentIds?: string[];
  leaseMs?: number;
  /** Shows what is meant for the user. */
  say: (text: string) => void;
  /** Shows what the loop is doing. */
  note: (text: string) => void;
  signal: AbortSignal;
}

/** Chats and works runs, until the chat ends or `signal` aborts. Runs under way are finished. */
export async function runAgentLoop(options: LoopOptions): Promise<void> {
  const { plane, chatAs, agentIds, leaseMs, say } = options;
  const note = withoutRepeats(options.note);
  const agent = new Agent(plane, options.endpoint, note);
  const stopping = new AbortController();
  options.signal.addEventListener('abort', () => stopping.abort());
  const onError = (error: unknown): void => note(messageOf(error));
  const working = { agentIds, leaseMs, onError, signal: stopping.signal };

  async function work(run: LeasedRun, signal: AbortSignal): Promise<string> {
    note(`${run.context.agent_id}: ${run.kind} run ${run.run_id}`);
    const answer = await agent.answer(run, signal);
    if (SPOKEN_KINDS.has(run.kind)) say(answer);
    return answer;
  }

  async function converse(who: Context): Promise<void> {
    const context = { channel: CHANNEL, chat_id: who.user_id, ...who };
    await plane.listTools(context);
    await chat(async (message, signal) => {
      await plane
        .takeTurn(context, (run, held) => agent.answer({ ...run, message }, held), {
          leaseMs,
          signal,
        })
        .then(say, (error: unknown) => (signal.aborted ? note('Cancelled.') : onError(error)));
    }, stopping.signal);
  }

  const show = (): Promise<void> =>
    plane.workDeliveries(
      ({ text, media }) =>
        say([text, ...media.map(({ path }) => `[file] ${path}`)].join('\n').trim()),
      { ...working, channels: [CHANNEL] },
    );

  const parts = [plane.workRuns(work, working), ...(chatAs ? [converse(chatAs), show()] : [])];
  await Promise.allSettled(parts.map((part) => part.finally(() => stopping.abort())));
  await Promise.all(parts);
}

/** An outage or a held call would otherwise fill the screen with one line. */
function withoutRepeats(show: (text: string) => void): (text: string) => void {
  let last = '';
  return (text) => {
    if (text !== last) show(text);
    last = text;
  };
}
