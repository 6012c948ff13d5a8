import type { ConfigCache } from '#config-cache';
import {
  type CancelledRuns,
  type CancelRunsRequest,
  Fault,
  type FinishedRun,
  type FinishRunRequest,
  isJsonObject,
  type KeyScope,
  type RenewRunRequest,
  type RunRenewal,
} from '#contracts';
import { cut } from '#tool-kit';
import { claimedAgents } from '../coordination/key-scope.ts';
import { cutToBytes } from '../coordination/text.ts';
import type { FileCopier } from '../files/file-copier.ts';
import { splitMedia } from '../files/media-marks.ts';
import type { Workspaces } from '../files/workspaces.ts';
import { sessionOfKey } from '../sessions/scope.ts';
import { holdsLease, leaseEndMs, RUN_FILES_MAX, type RunChange } from './run.decider.ts';
import type { RunQueue } from './run-queue.ts';
import { openAround } from './run-queries.ts';
import type { Outcome } from './run.types.ts';

const RESULT_BYTES_MAX = 256 * 1024;
const ERROR_CHARACTERS_MAX = 4_000;
const MORE_FILES = `\n[Of the files that its tools made, only the first ${RUN_FILES_MAX} come with this.]`;

/** Hears from agent loops about the runs that they hold. */
export class RunTracker {
  constructor(
    private readonly runs: RunQueue,
    private readonly files: FileCopier,
    private readonly workspaces: Workspaces,
    private readonly config: ConfigCache,
  ) {}

  async renew(scope: KeyScope, { run_id, lease }: RenewRunRequest): Promise<RunRenewal> {
    const { held, attempt } = await this.runs.heldUnder(scope, run_id, lease);
    const run = await this.runs.applyAlone(held, { type: 'renew', attempt });
    if (run.state !== 'running') return { cancelled: true, lease_ms: 0 };
    return { cancelled: false, lease_ms: Math.max(leaseEndMs(run) - this.runs.nowMs, 0) };
  }

  /** A turn is offered to nobody else, so one that its caller never heard of ends. */
  async giveBack(scope: KeyScope, { run_id, lease }: RenewRunRequest): Promise<void> {
    const { held, attempt } = await this.runs.heldUnder(scope, run_id, lease);
    const change: RunChange =
      held.order.kind === 'turn'
        ? { type: 'cancel', cause: 'cancelled' }
        : { type: 'give_back', attempt };
    await this.runs.transact(scope.tenant, (tx) => this.runs.apply(tx, held, change));
  }

  async finish(scope: KeyScope, request: FinishRunRequest): Promise<FinishedRun> {
    const { held, attempt } = await this.runs.heldUnder(scope, request.run_id, request.lease);
    const outcome: Outcome = {
      result: cutToBytes(request.result, RESULT_BYTES_MAX),
      error: cut(errorText(request.error), ERROR_CHARACTERS_MAX),
      media: [],
    };
    // Files go first, so that they are there when the parent hears. Copying twice does no harm.
    if (held.state === 'running' && holdsLease(held, attempt) && held.brief) {
      const { isFile } = this.workspaces.of(scope.tenant, held.brief.context);
      const { paths, missing } = await splitMedia(request.result, isFile);
      const files = [...held.files, ...request.files, ...paths, ...missing];
      const to = held.brief.parent?.context ?? held.brief.context;
      const { media, named, note } = await this.files.copy(held, files, to);
      const marks = named.filter(([spelled]) => paths.includes(spelled));
      Object.assign(outcome, {
        media,
        marks,
        result: outcome.result + note + (held.files.length < RUN_FILES_MAX ? '' : MORE_FILES),
      });
    }
    const { state } = await this.runs.transact(scope.tenant, (tx) =>
      this.runs.apply(tx, held, { type: 'finish', attempt, outcome }),
    );
    return { state };
  }

  async cancel(scope: KeyScope, request: CancelRunsRequest): Promise<CancelledRuns> {
    const { tenant } = scope;
    if (request.run_id) {
      const { id } = await this.runs.visible(scope, request.run_id);
      const ended = await this.runs.transact(tenant, (tx) =>
        this.runs.cancel(tx, tenant, id, 'cancelled'),
      );
      return { run_ids: ended };
    }
    if (!request.session_key) throw new Fault('bad_request', 'Give a run_id or a session_key.');
    const asked = request.agent_id ? [request.agent_id] : [];
    const agentIds = claimedAgents(await this.config.snapshot(tenant), scope, asked);
    const session = sessionOfKey(await this.config.cipherOf(tenant), request.session_key);
    return this.runs.transact(tenant, async (tx) => {
      const ended: string[] = [];
      for (const { id, is_child } of await openAround(tx, scope, session, agentIds)) {
        const cause = is_child ? 'parent_cancelled' : 'cancelled';
        ended.push(...(await this.runs.cancel(tx, tenant, id, cause)));
      }
      return { run_ids: ended };
    });
  }
}

function errorText(error: unknown): string {
  if (!error) return '';
  if (typeof error === 'string') return error;
  if (isJsonObject(error) && typeof error.message === 'string' && error.message) {
    return error.message;
  }
  return JSON.stringify(error);
}
