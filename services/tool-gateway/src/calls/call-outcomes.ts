import { planeTime, within } from '#concurrency';
import {
  type CallReference,
  type CallResult,
  type CallSummary,
  type Failure,
  Fault,
  isFault,
  type Progress,
  unwrap,
} from '#contracts';
import {
  type CallRecord,
  type CallSelection,
  decide,
  EXPIRED,
  type JournalReader,
  type JournalWriter,
  type OpenCalls,
  type CallStream,
  type ScriptLog,
  type Subject,
  timeOfRecord,
} from '#journal';
import { Scrubber } from '#scrubber';
import { failedOutput } from '#tool-kit';
import { type Access, coversCall, coversContext, nameInEvents } from './access.ts';
import type { Attempt } from './attempt.ts';
import type { CallOwner } from './call-owner.ts';
import type { CallWatcher } from './call-watcher.ts';
import type { HeldCalls } from './held/held-calls.ts';
import { requireId } from './identifiers.ts';
import { LateStarts, patienceFor } from './late-starts.ts';
import type { LiveCall } from './live-call.ts';
import {
  askingResult,
  finishedResult,
  resultOfRecord,
  runningResult,
  unconfirmedResult,
} from './results.ts';
import { effectsOf } from './scripts/effects.ts';
import type { Slots } from './slots.ts';

/** NATS drops a reply that crosses accounts after about two minutes. */
export const WAIT_MS_MAX = 60_000;

const ENDING_ROUNDS_MAX = 5;

const ERASED: Failure = {
  code: 'cancelled',
  message: "The call was cancelled, because its user's data was erased.",
};

export interface Waiting {
  /** When the caller's wait ends, on the monotonic clock. */
  untilMs: number;
  /** Hears the progress of a call that runs on this replica. */
  onProgress?: (progress: Progress) => void;
}

interface Ending {
  by?: string;
  scrubber?: Scrubber;
}

/** Waiting for a person is no part of a call's duration. */
function runningMsOf({ state, approved, recordId }: CallRecord): number {
  if (state.status === 'held') return 0;
  return Math.max(planeTime.nowMs() - (approved?.atMs ?? timeOfRecord(recordId)), 0);
}

/** Waits for, reads and ends calls that have been recorded, whichever replica runs them. */
export class CallOutcomes {
  private readonly late = new LateStarts();

  constructor(
    private readonly owner: CallOwner,
    private readonly watcher: CallWatcher,
    private readonly slots: Slots,
    private readonly reader: JournalReader,
    private readonly writer: JournalWriter,
    private readonly openCalls: OpenCalls,
    private readonly held: HeldCalls,
    private readonly scriptLog: ScriptLog,
  ) {}

  async get({ call_id, wait_ms = 0 }: CallReference, access: Access): Promise<CallResult> {
    const waitMs = Math.min(wait_ms, WAIT_MS_MAX);
    const untilMs = performance.now() + waitMs;
    const live = this.owner.find(access.tenant, call_id);
    if (live && coversContext(access.principal, live.call.invocation.caller.context)) {
      return this.held.handOver(await this.awaitLive(live, { untilMs }), live.call.stream, access);
    }
    const late = this.late.find(access, call_id);
    // What stands if the database does not answer in time.
    let known = late && unconfirmedResult(call_id);
    const read = async (): Promise<CallResult> => {
      const answer = await late;
      const record = await this.find(call_id, access).catch((error: unknown) => {
        if (!answer || !isFault(error, 'not_found')) throw error;
      });
      if (!record) return answer as CallResult;
      known = resultOfRecord(record);
      const result = await this.awaitRecord(record, untilMs - performance.now());
      return this.held.handOver(result, record, access);
    };
    const result = (await within(patienceFor(waitMs), read())) ?? known;
    if (!result) throw new Fault('unavailable', 'The database does not answer. Ask again.');
    return result;
  }

  /** The answer, or `running` if a database that stalls holds it up past the wait. */
  inTime(attempt: Attempt, { untilMs }: Waiting, answer: Promise<CallResult>): Promise<CallResult> {
    const waitMs = Math.ceil(untilMs - performance.now());
    return this.late.await(attempt, waitMs, answer);
  }

  async cancel({ call_id }: CallReference, access: Access): Promise<CallResult> {
    await this.late.find(access, call_id);
    return resultOfRecord(
      await this.cancelRecord(await this.find(call_id, access), nameInEvents(access.principal)),
    );
  }

  /** Returns the ids of the calls that it ended. */
  async cancelAll(selection: CallSelection, by: string): Promise<string[]> {
    const cancelling = (await this.openCalls.matching(selection)).map(async (recordId) => {
      const record = await this.reader.load(recordId);
      const state = record && (await this.cancelRecord(record, by)).state;
      return record && state?.status === 'finished' && state.outcome === 'cancelled'
        ? [record.opened.call_id]
        : [];
    });
    return (await Promise.all(cancelling)).flat();
  }

  /** A held call would lose its arguments to the erasure, and a running one record a new result. */
  async endBeforeErasure(subject: Subject, by: string): Promise<number> {
    const ended = new Set<string>();
    for (let round = 0; round < ENDING_ROUNDS_MAX; round += 1) {
      const open = await this.openCalls.ofPerson(subject);
      if (open.length === 0) return ended.size;
      for (const recordId of open) {
        const record = await this.reader.load(recordId);
        if (!record || record.state.status === 'finished') continue;
        await this.end(record, ERASED, { by });
        ended.add(recordId);
      }
    }
    throw new Fault('unavailable', "Some of the user's calls could not be ended.");
  }

  /** A key that is limited to other agents, or to another user, is not told that the call exists. */
  async find(callId: string, access: Access): Promise<CallRecord> {
    requireId('call_id', callId);
    const record = await this.reader.find(access.tenant, callId);
    if (record && coversCall(access, record.opened.agent_id, record.person)) return record;
    throw new Fault(
      'not_found',
      'No call has this call_id. It was refused or never sent, or is too old.',
    );
  }

  async awaitLive(live: LiveCall, { untilMs, onProgress }: Waiting): Promise<CallResult> {
    const waitMs = Math.ceil(untilMs - performance.now());
    if (onProgress) live.onProgress(onProgress);
    const { callId, tool } = live.call;
    // Only a tool of an MCP server asks, and no other pays for the race.
    const inquiry = tool.groups.includes('mcp') ? live.inquire() : undefined;
    const news = inquiry ? Promise.race([live.outcome, inquiry.untilShown()]) : live.outcome;
    const result = waitMs > 0 && !inquiry?.shown ? await within(waitMs, news) : undefined;
    if (result && live.left?.state === 'running') {
      // The script has made room for others, which is no reason for its caller to stop waiting.
      const following = this.reader
        .load(live.call.stream.recordId)
        .then((record) => record && this.awaitRecord(record, untilMs - performance.now()));
      return (await following.catch(() => undefined)) ?? result;
    }
    if (result) return result;
    const question = inquiry?.shown;
    return question ? askingResult(callId, question) : runningResult(callId, live.latestProgress);
  }

  async awaitRecord(record: CallRecord, waitMs: number): Promise<CallResult> {
    const hasNews = record.state.status === 'finished' || record.question !== undefined;
    return resultOfRecord(hasNews || waitMs <= 0 ? record : await this.afterChange(record, waitMs));
  }

  /** The call once it has ended or its question has changed, or as it stands after `waitMs`. */
  async afterChange(record: CallRecord, waitMs: number): Promise<CallRecord> {
    const release = this.slots.wait(record.tenant);
    await this.watcher.changed(record, waitMs).finally(release);
    return this.reload(record);
  }

  /** Ends a call that is still as `record` shows it. Returns the call as it then stands. */
  async end(
    record: CallRecord,
    failure: Failure,
    { by, scrubber = new Scrubber() }: Ending = {},
  ): Promise<CallRecord> {
    const { call_id, tool, agent_id } = record.opened;
    const isScript = record.opened.is_script && record.state.status === 'running';
    const effects = isScript && effectsOf(await this.scriptLog.callsOf(record, call_id));
    const told = effects && {
      forLlm: `${failure.message}\n${effects.text}`,
      structured: effects.structured,
    };
    const result = finishedResult(call_id, { ...failedOutput(failure), ...told }, scrubber);
    const data = {
      call_id,
      tool,
      agent_id,
      outcome: failure.code,
      duration_ms: runningMsOf(record),
      redactions: result.redactions,
      by: failure === EXPIRED ? undefined : by,
    };
    if (await this.writer.close(record, data, result, record.version)) {
      this.owner.find(record.tenant, call_id)?.abort(failure);
      // Only now, or the script could catch the cancelling of a call and go on.
      if (isScript) await this.endCallsOf(record, call_id);
    }
    return this.reload(record);
  }

  /** Cancels a script's open calls. Returns all of its calls, as they stood before. */
  async endCallsOf(script: CallStream, callId: string): Promise<CallSummary[]> {
    const calls = await this.scriptLog.callsOf(script, callId);
    for (const { record_id } of calls.filter(({ state }) => state !== 'finished')) {
      const record = await this.reader.load(record_id);
      if (record) await this.cancelRecord(record, 'the end of its script');
    }
    return calls;
  }

  isRunningHere({ tenant, opened }: CallRecord): boolean {
    return this.owner.find(tenant, opened.call_id) !== undefined;
  }

  async reload(record: CallRecord): Promise<CallRecord> {
    return (await this.reader.load(record.recordId)) ?? record;
  }

  private async cancelRecord(found: CallRecord, by: string): Promise<CallRecord> {
    // A round is lost only to an event of the call's own, so this ends.
    for (let record = found; ;) {
      const ruling = unwrap(decide('cancel', record.state, new Date(planeTime.nowMs())));
      if (ruling.action !== 'end') return record;
      const before = record.version;
      record = await this.end(record, ruling.error, { by });
      if (record.version === before) return record;
    }
  }
}
