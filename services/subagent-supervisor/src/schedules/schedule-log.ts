import { In } from 'typeorm';
import type { ScheduleLogEntry } from '#contracts';
import type { Database } from '#event-store';
import { cut } from '#tool-kit';
import { RunRow } from '../runs/run.entity.ts';
import type { RunQueue } from '../runs/run-queue.ts';
import { errorOf } from '../runs/run-report.ts';
import type { Run } from '../runs/run.types.ts';
import { isQuiet } from './schedule-order.ts';
import type { Schedule } from './schedule.types.ts';
import { isoOf } from './timing/timing.ts';

export const LOG_PAGE_SIZE_MAX = 100;
const PAGE_CHARACTERS_MAX = 32_000;

export interface LogPage {
  entries: ScheduleLogEntry[];
  count: number;
  total: number;
}

/** A schedule's runs, newest first. */
export class ScheduleLog {
  constructor(
    private readonly runs: RunQueue,
    private readonly database: Database,
  ) {}

  async read({ tenant, id, progress }: Schedule, limit: number, offset = 0): Promise<LogPage> {
    const rows = await this.database.repository(RunRow).find({
      select: { id: true },
      where: { tenant, reference: id, kind: In(['cron', 'heartbeat']) },
      order: { position: 'DESC' },
      take: limit,
      skip: offset,
    });
    const runs = await this.runs.getAll(this.database, tenant, rows);
    const entries = runs.map((run) => entryOf(run, Math.floor(PAGE_CHARACTERS_MAX / runs.length)));
    return { entries, count: entries.length, total: progress.fire_count };
  }
}

const entryOf = (run: Run, charactersMax: number): ScheduleLogEntry => ({
  run_id: run.id,
  status: isQuiet(run) ? 'suppressed' : run.state,
  fired_at: isoOf(run.order.at_ms),
  ended_at: isoOf(run.ending?.at_ms),
  attempts: run.attempt,
  result: cut(run.outcome?.result ?? '', charactersMax),
  error: cut(errorOf(run), charactersMax),
});
