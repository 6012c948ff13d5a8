import { Repeater } from '#concurrency';
import type { Failure } from '#contracts';
import {
  type CallRecord,
  EXPIRED,
  type JournalReader,
  type OpenCalls,
  type OwnerLease,
} from '#journal';
import type { CallOutcomes } from './call-outcomes.ts';
import { measureAbandoned } from './call-metrics.ts';

const SWEEP_MS = 1_000;
/** An owner that is alive gets this long past a deadline to commit the timeout itself. */
const OVERDUE_MS = 60_000;
const DOUBTFUL_CALLS_MAX = 10_000;

const OWNER_LOST: Failure = {
  code: 'outcome_unknown',
  message:
    'The gateway that ran this call was lost, so it may or may not have taken effect. ' +
    'Check, and then call again under a new call_id if need be.',
};
const NEVER_RAN: Failure = {
  code: 'unavailable',
  message:
    'The database failed as this call began, so it never ran. Call again under a new call_id.',
};

/** Gives an outcome to every open call that nobody else will. A script is carried on instead. */
export class Sweeper extends Repeater {
  private readonly doubtful = new Set<string>();
  private resumeScript?: (record: CallRecord) => Promise<void>;

  constructor(
    private readonly openCalls: OpenCalls,
    private readonly reader: JournalReader,
    private readonly outcomes: CallOutcomes,
    private readonly lease: OwnerLease,
  ) {
    super('Sweeping calls', SWEEP_MS, () => this.sweep());
  }

  get isStopped(): boolean {
    return this.stopped;
  }

  resumeScriptsWith(resume: (record: CallRecord) => Promise<void>): void {
    this.resumeScript = resume;
  }

  /** For a start that may have been committed, and will not run. Past the limit, it goes overdue. */
  disown(recordId: string): void {
    if (this.doubtful.size < DOUBTFUL_CALLS_MAX) this.doubtful.add(recordId);
  }

  private async sweep(): Promise<void> {
    const abandoned = await this.openCalls.abandoned(OVERDUE_MS, this.lease.canJudgeOthers);
    await Promise.all([
      ...abandoned.map(({ record_id, version }) => this.closeAbandoned(record_id, version)),
      ...[...this.doubtful].map((recordId) => this.closeDoubtful(recordId)),
    ]);
  }

  private async closeAbandoned(recordId: string, version: number): Promise<void> {
    const record = await this.reader.load(recordId);
    if (record?.version !== version) return;
    if (record.state.status === 'running' && record.opened.is_script) {
      return this.resumeScript?.(record);
    }
    if (record.state.status === 'running') measureAbandoned(record.tenant);
    await this.outcomes.end(record, record.state.status === 'held' ? EXPIRED : OWNER_LOST);
  }

  private async closeDoubtful(recordId: string): Promise<void> {
    const record = await this.reader.load(recordId);
    const ours = record?.state.status === 'running' && record.owner === this.lease.owner;
    if (ours && !this.outcomes.isRunningHere(record)) await this.outcomes.end(record, NEVER_RAN);
    this.doubtful.delete(recordId);
  }
}
