import { failureOf } from '#bus';
import { planeTime } from '#concurrency';
import { subjectOfHolder } from '#config';
import type { ConfigCache } from '#config-cache';
import { type CallResult, type Failure, Fault } from '#contracts';
import { type CallRecord, decide, type OpenCalls, type Ruling } from '#journal';
import { gauge, ATTRIBUTE, inSpan } from '#telemetry';
import type { Examined } from './attempt.ts';
import type { CallOutcomes } from './call-outcomes.ts';
import type { CallStarter } from './call-starter.ts';
import type { Examiner } from './examiner.ts';
import { resultOfRecord } from './results.ts';
import { reportOf, type RulingCommand } from './held/ruling-report.ts';
import { type Access, MASTER } from './access.ts';

/** A person's yes or no to a held call. However often it is approved, it runs once. */
export class Approvals {
  private withdrawGauge?: () => void;

  constructor(
    private readonly config: ConfigCache,
    private readonly examiner: Examiner,
    private readonly starter: CallStarter,
    private readonly outcomes: CallOutcomes,
    private readonly openCalls: OpenCalls,
  ) {}

  start(): void {
    this.withdrawGauge = gauge(
      'toolplane.approvals.waiting',
      'Calls that wait for a person',
      async (observe) => {
        const held = new Map(
          (await this.openCalls.heldByTenant()).map((row) => [row.tenant, row.count]),
        );
        for (const tenant of await this.config.tenants()) {
          observe(held.get(tenant) ?? 0, { [ATTRIBUTE.tenant]: tenant });
        }
      },
    );
  }

  stop(): void {
    this.withdrawGauge?.();
  }

  async rule(
    command: RulingCommand,
    callId: string,
    approver: Access,
    { reason = '', waitMs = 0 } = {},
  ): Promise<CallResult> {
    if (approver.principal.kind === 'agent') {
      throw new Fault('denied', "An agent loop's key cannot approve or reject calls.");
    }
    const ending = { by: approver.principal.name, scrubber: approver.secrets.scrubber };
    let record = await this.outcomes.find(callId, approver);
    if (command === 'approve' && hasAsked(approver, record)) {
      throw new Fault('denied', 'Whoever asked for a call cannot approve it. Someone else must.');
    }
    // A ruling that is sent again must not fall on whichever call the script has come to next.
    const awaitedId = record.awaited?.approval?.call_id;
    if (awaitedId && !(command === 'approve' && record.opened.verdict === 'ask')) {
      throw new Fault('conflict', `This script waits for its call ${awaitedId}. Rule on that one.`);
    }
    const ruling = rulingOn(record, command, reason);
    if (ruling.action === 'end') record = await this.outcomes.end(record, ruling.error, ending);
    if (ruling.action === 'start') {
      const failure = await this.startHeld(record, approver);
      if (failure) {
        record = await this.outcomes.end(record, failure, ending);
        return { ...resultOfRecord(record), ruling: reportOf(record, command, ending.by) };
      }
      record = await this.outcomes.reload(record);
    }
    // Someone else may have ruled the other way in the meantime.
    rulingOn(record, command, reason);
    const report = reportOf(record, command, ruling.action === 'none' ? undefined : ending.by);
    return { ...(await this.outcomes.awaitRecord(record, waitMs)), ruling: report };
  }

  /** Returns why the call may no longer run, if so. Throws when it is worth approving again. */
  private async startHeld(record: CallRecord, approver: Access): Promise<Failure | undefined> {
    await this.config.confirm();
    const attempt = await this.restore(record).catch((error: unknown) => failureOf(error));
    if ('access' in attempt && !attempt.failure) {
      const start = (): Promise<unknown> =>
        this.starter.startApproved(attempt, record, approver.principal);
      // A script's call belongs under the script, and not in its approver's trace.
      const parent = { traceparent: record.traceparent };
      await (attempt.script ? inSpan('start approved call', { parent }, start) : start());
      return undefined;
    }
    const failure = 'access' in attempt ? attempt.failure : attempt;
    if (['unavailable', 'overloaded', 'internal'].includes(failure.code)) throw Fault.from(failure);
    return {
      code: 'denied',
      message: `The call was approved, but may no longer run. ${failure.message}`,
    };
  }

  private async restore(record: CallRecord): Promise<Examined> {
    const { state, opened } = record;
    const script = opened.script_record_id;
    if (script && (await this.openCalls.ownerOf(script)) === undefined) {
      throw new Fault('denied', 'The script that made it has ended.');
    }
    return this.examiner.restore(record, state.status === 'held' ? state.payload : undefined);
  }
}

function rulingOn(record: CallRecord, command: RulingCommand, reason: string): Ruling {
  const ruling = decide(command, record.state, new Date(planeTime.nowMs()), reason);
  if (ruling.ok) return ruling.value;
  throw new Fault('conflict', reportOf(record, command).message);
}

/** With the same key, as the same person, or as the user for whom a loop made the call. */
function hasAsked({ principal, secrets }: Access, { opened, person, state }: CallRecord): boolean {
  const { id, userId, subject, name, aliases = [] } = principal;
  // All master keys are one, and tell nobody apart.
  if (id === MASTER.id) return false;
  if ((subjectOfHolder(id) ?? id) === (subjectOfHolder(opened.key_id) ?? opened.key_id))
    return true;
  // Some issuers give one person another `sub` in each client.
  const arePeople = subject !== undefined && subjectOfHolder(opened.key_id) !== undefined;
  if (arePeople && state.status === 'held' && state.payload?.by === name) return true;
  return [userId, ...aliases].some((each) => each && secrets.cipher.person(each) === person);
}
