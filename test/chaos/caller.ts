import { setTimeout as sleep } from 'node:timers/promises';
import type { Cluster } from './cluster.ts';

const WAIT_MS = 2_000;
const RESEND_MS = 400;
/** Only ends a run that has failed. */
const PATIENCE_MS = 240_000;
/** These may be a refusal or a recorded outcome. Sending the call again tells which. */
const PASSING = new Set(['silence', 'unavailable', 'overloaded', 'timeout']);

export interface Reply {
  state?: string;
  for_llm?: string;
  replayed?: boolean;
  progress?: { message: string };
  structured?: any;
  error?: { code: string; message?: string };
}

export interface Call {
  /** Its `call_id`, and the mark that its side effect leaves. */
  id: string;
  scenario: string;
  tenant: string;
  request: { tool: string; args: object; context: object };
  /** Whether success leaves the mark somewhere. */
  marks: boolean;
  replies: Reply[];
}

export const isPassing = (reply: Reply) => PASSING.has(reply.error?.code ?? '') && !reply.replayed;
/** For what reads or rules on a call: an error beside a state is the call's outcome, and stays. */
export const isSettled = (reply: Reply) => reply.state !== undefined || !isPassing(reply);
export const isOk = (reply: Reply) => reply.state === 'finished' && !reply.error;

export async function persist<Answer extends Reply>(
  what: string,
  send: () => Promise<Answer>,
  isFinal = (answer: Answer) => !isPassing(answer),
) {
  for (const giveUpAtMs = Date.now() + PATIENCE_MS; ; await sleep(RESEND_MS)) {
    const answer = await send();
    if (isFinal(answer)) return answer;
    if (Date.now() > giveUpAtMs) throw new Error(`${what} is stuck at ${JSON.stringify(answer)}`);
  }
}

/** Sends calls as an agent loop should, and writes down every answer that it is given. */
export class Caller {
  readonly calls: Call[] = [];

  constructor(private readonly cluster: Pick<Cluster, 'ask'>) {}

  draft(
    scenario: string,
    tool: string,
    args: (mark: string) => object,
    { tenant = 'acme', context = {}, marks = true } = {},
  ) {
    const id = `mark-${this.calls.length}`;
    const request = {
      tool,
      args: args(id),
      context: { agent_id: 'main', user_id: 'u1', session_key: 'main', ...context },
    };
    const call: Call = { id, scenario, tenant, request, marks, replies: [] };
    this.calls.push(call);
    return call;
  }

  async sendOnce(call: Call): Promise<Reply> {
    const body = { ...call.request, call_id: call.id, wait_ms: WAIT_MS };
    const reply = await this.cluster.ask(call.tenant, 'tools.call', body);
    call.replies.push(reply);
    return reply;
  }

  /** Sends the call again until it has finished, or has reached the given state. */
  send(call: Call, state = 'finished') {
    const isFinal = (reply: Reply) =>
      !isPassing(reply) && [state, 'finished'].includes(reply.state ?? 'finished');
    return persist(`${call.scenario} ${call.id}`, () => this.sendOnce(call), isFinal);
  }

  call(...draft: Parameters<Caller['draft']>) {
    return this.send(this.draft(...draft));
  }
}
