import type { Bus } from '#bus';
import { type AnswerRequest, type CallResult, Fault, McpNotices } from '#contracts';
import type { Access } from '../access.ts';
import type { CallOutcomes } from '../call-outcomes.ts';
import type { CallOwner } from '../call-owner.ts';
import { waitMsOf } from '../call-pipeline.ts';
import { responsesOf } from './responses.ts';

const TAKING_MS_MAX = 4_000;

/** Takes an answer on any replica, to the one that runs the call. */
export class Answers {
  private stopListening?: () => void;

  constructor(
    private readonly bus: Bus,
    private readonly owner: CallOwner,
    private readonly outcomes: CallOutcomes,
  ) {}

  start(): void {
    this.stopListening = this.bus.listen(McpNotices.noteAnswer, (answer) =>
      this.owner.find(answer.tenant, answer.call_id)?.inquiry?.hear(answer),
    );
  }

  stop(): void {
    this.stopListening?.();
  }

  async give(request: AnswerRequest, access: Access): Promise<CallResult> {
    const { call_id } = request;
    const untilMs = performance.now() + waitMsOf(request);
    const onward = (): Promise<CallResult> => {
      const wait_ms = Math.max(Math.ceil(untilMs - performance.now()), 0);
      return this.outcomes.get({ call_id, wait_ms }, access);
    };
    const record = await this.outcomes.find(call_id, access);
    const { question } = record;
    // Commands get repeated, so one for a question that has had its answer does nothing.
    if (request.input_id && request.input_id !== question?.input_id) {
      return { ...(await onward()), replayed: true };
    }
    if (!question) throw new Fault('conflict', 'This call does not wait for an answer.');

    const { input_id } = question;
    const responses = responsesOf(request, question);
    const { tenant, principal } = access;
    const asker = record.awaited?.callId ?? call_id;
    const answer = { tenant, call_id: asker, input_id, responses, by: principal.name };
    this.bus.notify(McpNotices.noteAnswer, answer);
    if ((await this.outcomes.afterChange(record, TAKING_MS_MAX)).question?.input_id === input_id) {
      throw new Fault('unavailable', 'The answer has not reached the call. Send it again.');
    }
    return onward();
  }
}
