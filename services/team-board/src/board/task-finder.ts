import type { ConfigCache } from '#config-cache';
import type { Database } from '#event-store';
import { TASK_STATUSES, type Task } from '../task/task.types.ts';
import { termsOf } from './search-terms.ts';
import type { TaskLedger } from './task-ledger.ts';

export const STATUS_FILTERS = ['all', 'active', ...TASK_STATUSES] as const;

export interface TaskFilter {
  team?: string;
  status?: string;
  owner?: string;
  query?: string;
  /** Only tasks listed for this group or user, or else asked for by this person. */
  viewer?: { audience: string; person: string };
  beforePosition?: number;
  /** Goes with `beforePosition`, in the order `updated`. */
  beforeActiveAtMs?: number;
}

export interface TaskPage {
  order: keyof typeof ORDERS;
  offset: number;
  limit: number;
}

const ORDERS = {
  newest: 'position DESC',
  updated: 'active_at_ms DESC, position DESC',
  urgency: 'is_open DESC, priority DESC, CASE WHEN is_open THEN position ELSE -position END',
  relevance: `(SELECT count(*) FROM unnest(subject_terms) AS term WHERE term = ANY($5)) DESC,
              position DESC`,
};

export class TaskFinder {
  constructor(
    private readonly ledger: TaskLedger,
    private readonly database: Database,
    private readonly config: ConfigCache,
  ) {}

  async find(
    tenant: string,
    { team = '', status = '', owner = '', query = '', viewer, ...start }: TaskFilter,
    { order, offset, limit }: TaskPage,
  ): Promise<{ tasks: Task[]; hasMore: boolean }> {
    const terms = termsOf(await this.config.cipherOf(tenant), query);
    const matchesNothing = (query && terms.length === 0) || `${team}${owner}`.includes('\0');
    if (matchesNothing) return { tasks: [], hasMore: false };
    const rows = await this.database.query<{ id: string }>(
      `SELECT id FROM board.tasks
       WHERE tenant = $1 AND NOT is_erased AND $2 IN ('', team) AND $3 IN ('', owner)
         AND ($4 IN ('', 'all', status) OR ($4 = 'active' AND is_open))
         AND (cardinality($5::text[]) = 0 OR terms @> $5)
         AND ($6::text IS NULL OR audience = $6 OR person = nullif($7, ''))
         AND ($8::bigint IS NULL OR $11::bigint IS NOT NULL OR position < $8)
         AND ($11 IS NULL OR (active_at_ms, position) < ($11, $8))
       ORDER BY ${ORDERS[order]} OFFSET $9 LIMIT $10`,
      [
        tenant,
        team,
        owner,
        status,
        terms,
        viewer?.audience,
        viewer?.person,
        start.beforePosition,
        offset,
        limit + 1,
        start.beforeActiveAtMs,
      ],
    );
    return {
      tasks: await this.ledger.getAll(this.database, tenant, rows.slice(0, limit)),
      hasMore: rows.length > limit,
    };
  }
}
