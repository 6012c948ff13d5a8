import { setTimeout as sleep } from 'node:timers/promises';
import type { Cluster } from './cluster.ts';

const WAIT_MS = 2_000;
const RESEND_MS = { first: 200, most: 2_000 };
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
  request: { tool: string; args: object; context: { user_id: string; session_key: string } };
  /** Whether success leaves the mark somewhere. */
  marks: boolean;
  replies: Reply[];
}

export const isPassing = (reply: Reply) => PASSING.has(reply.error?.code ?? '') && !reply.replayed;
/** For what reads a call: an error beside a state is the call's outcome, and stays. */
export const isSettled = (reply: Reply) => Boolean(reply.state) || !isPassing(reply);
/** Outcomes that admit that the tool may have acted. Every other failure says that it did not. */
export const isInDoubt = (code = '') => ['outcome_unknown', 'timeout', 'cancelled'].includes(code);
export const isOk = (reply: Reply) => reply.state === 'finished' && !reply.error;

let movedAtMs = 0;

/** While the traffic moves, a call may only be losing the race for a slot, and is not stuck. */
export const renewPatience = () => void (movedAtMs = performance.now());

export async function persist<Answer extends Reply>(
  what: string,
  send: () => Promise<Answer>,
  isFinal = (answer: Answer) => !isPassing(answer),
) {
  const begunAtMs = performance.now();
  for (let restMs = RESEND_MS.first; ; restMs = Math.min(restMs * 2, RESEND_MS.most)) {
    const answer = await send();
    if (isFinal(answer)) return answer;
    if (performance.now() > Math.max(begunAtMs, movedAtMs) + PATIENCE_MS)
      throw new Error(`${what} is stuck at ${JSON.stringify(answer)}`);
    await sleep(restMs);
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

  /** Sends the call again until it has finished. `rule` is asked each time that it is found held. */
  send(call: Call, rule?: () => Promise<unknown>) {
    const isFinal = (reply: Reply) =>
      !isPassing(reply) && (reply.state || 'finished') === 'finished';
    const send = async () => {
      const reply = await this.sendOnce(call);
      if (reply.state === 'awaiting_approval') await rule?.();
      return reply;
    };
    return persist(`${call.scenario} ${call.id}`, send, isFinal);
  }

  call(...draft: Parameters<Caller['draft']>) {
    return this.send(this.draft(...draft));
  }
}
