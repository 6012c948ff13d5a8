import { failureOf } from '#bus';
import {
  type CallRequest,
  type CallResult,
  type CheckResult,
  type Failure,
  Fault,
} from '#contracts';
import type { CallRecord, JournalReader } from '#journal';
import type { Access } from './access.ts';
import type { Hooks } from './hooks.ts';
import { type Attempt, attemptOf, isAdmitted } from './attempt.ts';
import { type CallOutcomes, WAIT_MS_MAX, type Waiting } from './call-outcomes.ts';
import type { CallOwner } from './call-owner.ts';
import type { CallStarter } from './call-starter.ts';
import type { Examiner } from './examiner.ts';
import type { Quotas } from './quotas.ts';
import type { Refusals } from './refusals.ts';
import { failedResult, heldResult } from './results.ts';

const CONFLICT: Failure = {
  code: 'conflict',
  message:
    'This call_id was used for a call with another tool, caller or arguments. Use a new one.',
};

export const waitMsOf = (request: { wait_ms?: number }): number =>
  Math.min(request.wait_ms ?? WAIT_MS_MAX, WAIT_MS_MAX);

/** The one path of a call, from NATS, HTTP and MCP, alone or in a batch. */
export class CallPipeline {
  constructor(
    private readonly examiner: Examiner,
    private readonly hooks: Hooks,
    private readonly quotas: Quotas,
    private readonly starter: CallStarter,
    private readonly owner: CallOwner,
    private readonly outcomes: CallOutcomes,
    private readonly refusals: Refusals,
    private readonly reader: JournalReader,
  ) {}

  /** Throws only for a malformed request. Any other refusal is a result. */
  async call(
    request: CallRequest,
    access: Access,
    onProgress?: Waiting['onProgress'],
  ): Promise<CallResult> {
    const waiting = { untilMs: performance.now() + waitMsOf(request), onProgress };
    const attempt = attemptOf(request, request.context, access);
    const answer = this.prepare(attempt).then(async (isHooked) => {
      if (isHooked) await this.askHooks(attempt);
      return this.conclude(attempt, waiting);
    });
    return this.outcomes.inTime(attempt, waiting, answer);
  }

  /** Hooks are not asked, since they may act on what they are told. */
  async check(request: CallRequest, access: Access): Promise<CheckResult> {
    const attempt = attemptOf(request, request.context, access);
    await this.examiner.examine(attempt);
    const { decision, failure } = access.secrets.scrubber.json({
      decision: attempt.decision,
      failure: attempt.failure,
    }).value;
    if (!decision) throw Fault.from(failure as Failure);
    return decision;
  }

  /** Everything up to the verdict, but for the hooks. Returns whether they are to be asked. */
  async prepare(attempt: Attempt): Promise<boolean> {
    await this.examiner.examine(attempt);
    if (!this.hooks.applyTo(attempt)) return false;
    try {
      return !(await this.findKnown(attempt));
    } catch (error) {
      attempt.failure = failureOf(error);
      return false;
    }
  }

  async askHooks(attempt: Attempt): Promise<void> {
    try {
      await this.hooks.run(attempt);
    } catch (error) {
      attempt.failure = failureOf(error);
    }
  }

  /** Records and runs a prepared call, or answers with the call that already has its id. */
  carryOut(attempt: Attempt, waiting: Waiting): Promise<CallResult> {
    return this.outcomes.inTime(attempt, waiting, this.conclude(attempt, waiting));
  }

  private async conclude(attempt: Attempt, waiting: Waiting): Promise<CallResult> {
    const live = attempt.named ? this.owner.find(attempt.access.tenant, attempt.callId) : undefined;
    if (live) {
      if (live.call.fingerprint !== attempt.fingerprint)
        return this.refusals.refuse(attempt, CONFLICT);
      return { ...(await this.outcomes.awaitLive(live, waiting)), replayed: true };
    }
    try {
      return await this.startOrReplay(attempt, waiting);
    } catch (error) {
      return failedResult(attempt.callId, failureOf(error), attempt.access.secrets.scrubber);
    }
  }

  private async startOrReplay(attempt: Attempt, waiting: Waiting): Promise<CallResult> {
    if (isAdmitted(attempt)) {
      const start = await this.quotas
        .admit(attempt)
        .then(() => this.starter.start(attempt))
        .catch((error: unknown) => failureOf(error));
      if ('live' in start) return this.outcomes.awaitLive(start.live, waiting);
      if ('held' in start) return heldResult(attempt.callId, start.held);
      if ('known' in start) return this.replay(attempt, start.known, waiting);
      if (start.code === 'unavailable' || start.code === 'internal') throw Fault.from(start);
      attempt.failure = start;
    }
    // A call that is known is never refused, whatever has changed since it was first sent.
    const known = await this.findKnown(attempt);
    if (known) return this.replay(attempt, known, waiting);
    return this.refusals.refuse(attempt, attempt.failure as Failure);
  }

  private async replay(
    attempt: Attempt,
    known: CallRecord,
    { untilMs }: Waiting,
  ): Promise<CallResult> {
    if (known.opened.fingerprint !== attempt.fingerprint)
      return this.refusals.refuse(attempt, CONFLICT);
    const result = await this.outcomes.awaitRecord(
      known,
      known.state.status === 'held' ? 0 : untilMs - performance.now(),
    );
    return { ...result, replayed: true };
  }

  private async findKnown({ named, access, callId }: Attempt): Promise<CallRecord | undefined> {
    return named ? this.reader.findUnlikely(access.tenant, callId) : undefined;
  }
}
