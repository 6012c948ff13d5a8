import { LessThan } from 'typeorm';
import type { ConfigCache } from '#config-cache';
import {
  type Failure,
  Fault,
  type ListRunsRequest,
  type ResolveRunRequest,
  RUN_SESSION_PREFIX,
  type RunIdentity,
  type RunRecord,
  type RunRecords,
  type RunReference,
} from '#contracts';
import type { Database } from '#event-store';
import { cut } from '#tool-kit';
import { sessionOfKey } from '../sessions/scope.ts';
import { RunRow } from './run.entity.ts';
import { noSuchRun, type RunQueue } from './run-queue.ts';
import { runningIn } from './run-queries.ts';
import { errorOf } from './run-report.ts';
import { type Run, RUN_KINDS, RUN_STATES } from './run.types.ts';

const PAGE_SIZE = 50;
const PAGE_SIZE_MAX = 100;
const LISTED_CHARACTERS_MAX = 200;

/** Answers questions about runs. */
export class RunDirectory {
  constructor(
    private readonly runs: RunQueue,
    private readonly database: Database,
    private readonly config: ConfigCache,
  ) {}

  async get({ tenant, run_id }: RunReference): Promise<RunRecord> {
    return recordOf(await this.runs.get(this.database, tenant, run_id));
  }

  async list(request: ListRunsRequest): Promise<RunRecords> {
    const { tenant, agent_id, state, kind, session_key, page_token } = request;
    requireOneOf('state', state, RUN_STATES);
    requireOneOf('kind', kind, RUN_KINDS);
    if (!/^\d{0,15}$/.test(page_token)) {
      throw new Fault('bad_request', 'page_token must come from an earlier page.');
    }
    if (agent_id.includes('\0')) return { items: [], next_page_token: '' };
    const session = session_key && sessionOfKey(await this.config.cipherOf(tenant), session_key);
    const limit = Math.min(request.limit || PAGE_SIZE, PAGE_SIZE_MAX);
    const where = {
      tenant,
      ...(agent_id && { agent_id }),
      ...(state && { state }),
      ...(kind && { kind }),
      ...(page_token && { position: LessThan(Number(page_token)) }),
    };
    const rows = await this.database.repository(RunRow).find({
      select: { id: true, position: true },
      where: session
        ? [
            { ...where, session },
            { ...where, parent_session: session },
          ]
        : where,
      order: { position: 'DESC' },
      take: limit + 1,
    });
    const runs = await this.runs.getAll(this.database, tenant, rows.slice(0, limit));
    return {
      items: runs.map((run) => recordOf(run, LISTED_CHARACTERS_MAX)),
      next_page_token: rows.length > limit ? String(rows[limit - 1]?.position) : '',
    };
  }

  async resolve({ tenant, run_id, session_key }: ResolveRunRequest): Promise<RunIdentity> {
    const id = run_id || (await this.currentIn(tenant, session_key));
    const found = await this.runs.get(this.database, tenant, id);
    // Before the call may run, so that an offer in which it did never counts as free.
    const run =
      found.isInDoubt && found.state === 'running'
        ? await this.runs.applyAlone(found, { type: 'note_call' })
        : found;
    if (!run.brief) throw noSuchRun();
    const { context, origins } = run.brief;
    return {
      context,
      origins,
      depth: run.order.depth,
      refusal: refusalOf(run),
      attempt: run.attempt,
    };
  }

  /** A run's session outlives it, when results of its own children arrive there. */
  private async currentIn(tenant: string, sessionKey: string): Promise<string> {
    const session = sessionOfKey(await this.config.cipherOf(tenant), sessionKey);
    const running = await runningIn(this.database, { tenant, session });
    return running ?? sessionKey.slice(RUN_SESSION_PREFIX.length);
  }
}

export function refusalOf(run: Run): Failure | undefined {
  if (run.state === 'cancelled') {
    return {
      code: 'cancelled',
      message: `This run was cancelled, so it makes no more calls. Stop.`,
    };
  }
  if (run.ending) {
    return {
      code: 'denied',
      message: `This run has ended (${run.state}), so it makes no more calls.`,
    };
  }
  if (run.state === 'queued' && run.attempt > 0) {
    return {
      code: 'denied',
      message: 'This run was taken back from its worker. Stop working on it.',
    };
  }
  return undefined;
}

export function recordOf(run: Run, charactersMax = Infinity): RunRecord {
  const { order, brief, outcome, ending } = run;
  return {
    run_id: run.id,
    kind: order.kind,
    state: run.state,
    cause: ending?.cause ?? '',
    agent_id: order.agent_id,
    user_id: brief?.context.user_id ?? '',
    session_key: brief?.context.session_key ?? '',
    label: cut(brief?.label ?? '', charactersMax),
    reference: order.reference,
    parent_run_id: order.parent_run_id,
    depth: order.depth,
    attempt: run.attempt,
    message: cut(brief?.message ?? '', charactersMax),
    result: cut(outcome?.result ?? '', charactersMax),
    error: cut(errorOf(run), charactersMax),
    media: charactersMax === Infinity ? (outcome?.media ?? []) : [],
    queued_at: new Date(order.at_ms).toISOString(),
    ended_at: ending ? new Date(ending.at_ms).toISOString() : '',
    archived: run.archived,
    cancelled_by: ending?.cancelled_by,
  };
}

function requireOneOf(name: string, value: string, choices: readonly string[]): void {
  if (value === '' || choices.includes(value)) return;
  throw new Fault('bad_request', `${name} must be one of ${choices.join(', ')}.`);
}
