import type { Clock } from '#concurrency';
import { type Activity, type ActivityPoint, groupBy, type ToolActivity } from '#contracts';
import type { Database } from '#event-store';
import { recordIdAt } from '../record-id.ts';
import { OUTCOME_GROUPS, UNTIMED_OUTCOMES } from './outcomes.ts';
import { BIN_SQL, durationOfBin, STRAGGLERS_SQL } from './tallies.ts';

const MINUTE_MS = 60_000;
const TOOLS_MAX = 8;

export const RANGES = {
  '1h': { points: 60, stepMinutes: 1 },
  '6h': { points: 72, stepMinutes: 5 },
  '24h': { points: 48, stepMinutes: 30 },
  '7d': { points: 56, stepMinutes: 180 },
  '30d': { points: 60, stepMinutes: 720 },
};
export type RangeName = keyof typeof RANGES;

/** Takes the tenant, the first minute, its first id, the step in minutes and the untimed outcomes. */
const ACTIVITY_SQL = `
  WITH untallied AS (
    SELECT gateway.minute_of(stream_id) AS minute, tool, outcome, ${BIN_SQL} AS bin,
      count(*)::int AS calls
    FROM (
      SELECT stream_id, tool, outcome, duration_ms FROM gateway.call_events
      WHERE tenant = $1 AND outcome IS NOT NULL
        AND stream_id >= greatest($3, (SELECT up_to FROM gateway.tally_mark))
      UNION ALL
      SELECT stream_id, tool, outcome, duration_ms FROM (${STRAGGLERS_SQL}) AS late
      WHERE tenant = $1 AND stream_id >= $3) AS line
    GROUP BY 1, 2, 3, 4)
  SELECT (minute - $2) / $4 AS point, tool, outcome, NULL AS bin, sum(calls)::int AS calls FROM (
    SELECT minute, tool, outcome, calls FROM gateway.call_counts WHERE tenant = $1 AND minute >= $2
    UNION ALL SELECT minute, tool, outcome, calls FROM untallied) AS counts
  GROUP BY 1, 2, 3
  UNION ALL
  SELECT (minute - $2) / $4, NULL, NULL, bin, sum(calls)::int FROM (
    SELECT minute, bin, calls FROM gateway.call_durations WHERE tenant = $1 AND minute >= $2
    UNION ALL SELECT minute, bin, calls FROM untallied WHERE outcome <> ALL($5)) AS durations
  GROUP BY 1, 4`;

type Row = { point: number; calls: number } & (
  | { tool: string; outcome: string; bin: null }
  | { tool: null; outcome: null; bin: number }
);

type Counts = Omit<ToolActivity, 'tool'>;

/** A tenant's calls over time, from the tallies and the few records that they do not yet hold. */
export class ActivityReader {
  constructor(
    private readonly database: Database,
    private readonly clock: Clock,
  ) {}

  async read(tenant: string, range: RangeName): Promise<Activity> {
    const { points, stepMinutes } = RANGES[range];
    const stepMs = stepMinutes * MINUTE_MS;
    const startMs = (Math.floor(this.clock.now().getTime() / stepMs) - points + 1) * stepMs;
    const rows = await this.database.query<Row>(ACTIVITY_SQL, [
      tenant,
      startMs / MINUTE_MS,
      recordIdAt(startMs),
      stepMinutes,
      UNTIMED_OUTCOMES,
    ]);
    const byPoint = groupBy(rows, ({ point }) => Math.min(point, points - 1));
    return {
      step_ms: stepMs,
      points: Array.from({ length: points }, (_, index) =>
        pointOf(startMs + index * stepMs, byPoint.get(index) ?? []),
      ),
      total: pointOf(startMs, rows),
      tools: busiestTools(rows),
    };
  }
}

function countsOf(rows: Row[]): Counts {
  const counts = { ok: 0, failed: 0, refused: 0 };
  for (const { outcome, calls } of rows) {
    if (outcome === null) continue;
    if (outcome === 'ok') counts.ok += calls;
    else counts[OUTCOME_GROUPS.failed.includes(outcome) ? 'failed' : 'refused'] += calls;
  }
  return counts;
}

function pointOf(atMs: number, rows: Row[]): ActivityPoint {
  const bins = rows.filter((row) => row.bin !== null).sort((a, b) => a.bin - b.bin);
  const percentile = (share: number): number | undefined => {
    let remaining = share * bins.reduce((sum, { calls }) => sum + calls, 0);
    const found = bins.find(({ calls }) => (remaining -= calls) <= 0);
    return found && Math.round(durationOfBin(found.bin));
  };
  const at = new Date(atMs).toISOString();
  return { at, ...countsOf(rows), p50_ms: percentile(0.5), p95_ms: percentile(0.95) };
}

function busiestTools(rows: Row[]): ToolActivity[] {
  const all = ({ ok, failed, refused }: Counts): number => ok + failed + refused;
  return [...groupBy(rows, ({ tool }) => tool)]
    .flatMap(([tool, group]) => (tool ? { tool, ...countsOf(group) } : []))
    .sort((a, b) => all(b) - all(a))
    .slice(0, TOOLS_MAX);
}
