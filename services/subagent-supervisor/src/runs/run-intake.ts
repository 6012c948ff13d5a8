import {
  type CancelledRuns,
  Fault,
  type RunRecord,
  type RunReference,
  type StartRunRequest,
} from '#contracts';
import type { Database } from '#event-store';
import type { FileCopier } from '../files/file-copier.ts';
import { originsOf, outsideRun } from './lineage.ts';
import { recordOf } from './run-directory.ts';
import type { RunQueue } from './run-queue.ts';
import { withFiles } from './run-report.ts';
import type { RunOrder } from './run.types.ts';

/** No tool can have this name. */
const NO_TOOL = '(none)';

/** Starts and stops runs for other services. */
export class RunIntake {
  constructor(
    private readonly runs: RunQueue,
    private readonly files: FileCopier,
    private readonly database: Database,
  ) {}

  async start(request: StartRunRequest): Promise<RunRecord> {
    const { tenant, kind, context, label, reference } = request;
    if (!request.key) throw new Fault('bad_request', 'key is required.');
    if (kind !== 'team' && kind !== 'result') {
      throw new Fault('bad_request', 'kind must be team or result.');
    }
    const key = `service/${request.key}`;
    const known = await this.runs.findByKey(this.database, tenant, key);
    if (known) return recordOf(known);
    const order: RunOrder = {
      key,
      kind,
      context,
      label,
      reference,
      team: request.team || undefined,
      maxRetries: request.max_retries,
      timeoutMs: request.timeout_ms,
      ...(await this.messageWithFiles(request)),
      ...(await this.inheritance(request)),
    };
    return recordOf(await this.runs.transact(tenant, (tx) => this.runs.start(tx, tenant, order)));
  }

  async stop({ tenant, run_id, actor }: RunReference): Promise<CancelledRuns> {
    const ended = await this.runs.transact(tenant, (tx) =>
      this.runs.cancel(tx, tenant, run_id, 'cancelled', { cancelled_by: actor || undefined }),
    );
    return { run_ids: ended };
  }

  private async messageWithFiles(
    request: StartRunRequest,
  ): Promise<Pick<RunOrder, 'message' | 'media'>> {
    const { tenant, message, context, files_from_run_id } = request;
    const source = await this.runs.find(this.database, tenant, files_from_run_id);
    if (!source?.outcome) return { message };
    const { media, note } = await this.files.copy(source, source.outcome.media, context);
    return { message: withFiles(message + note, media), media };
  }

  private async inheritance(request: StartRunRequest): Promise<Partial<RunOrder>> {
    if (!request.continues_run_id) return {};
    const run = await this.runs.find(this.database, request.tenant, request.continues_run_id);
    // What bounded a run is gone once it is pruned, so the news arrives with no tools.
    if (!run) return { origins: [{ ...outsideRun(request.context), allow: [NO_TOOL] }] };
    const { order, brief } = run;
    const { delegators, depth } = order;
    // Another agent works under its own policy.
    if (order.agent_id !== request.context.agent_id) return { delegators };
    if (!brief) throw new Fault('not_found', 'The run to continue has been erased.');
    return { delegators, depth, origins: originsOf(brief) };
  }
}
