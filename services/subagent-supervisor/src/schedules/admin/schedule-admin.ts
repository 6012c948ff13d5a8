import type { ConfigCache } from '#config-cache';
import {
  Fault,
  type ListSchedulesRequest,
  type ScheduleDetail,
  type ScheduleRecord,
  type ScheduleRecords,
  type ScheduleReference,
  type SteerScheduleRequest,
} from '#contracts';
import { type Database, isId, type Transaction } from '#event-store';
import { cut } from '#tool-kit';
import { isEnabled } from '../../coordination/key-scope.ts';
import { isLive } from '../schedule.decider.ts';
import { noSuchSchedule, type ScheduleLedger } from '../schedule-ledger.ts';
import type { ScheduleLog } from '../schedule-log.ts';
import type { LiveSchedule, Schedule } from '../schedule.types.ts';
import { describeTiming, isoOf } from '../timing/timing.ts';

const PAGE_SIZE = 50;
const PAGE_SIZE_MAX = 100;
const LISTED_CHARACTERS_MAX = 200;
const RUNS_SHOWN_MAX = 20;

/** Answers operators, who see the schedules of every agent and user of a tenant. */
export class ScheduleAdmin {
  constructor(
    private readonly ledger: ScheduleLedger,
    private readonly log: ScheduleLog,
    private readonly database: Database,
    private readonly config: ConfigCache,
  ) {}

  async list(request: ListSchedulesRequest): Promise<ScheduleRecords> {
    const { tenant, agent_id, kind, page_token } = request;
    if (!['', 'cron', 'heartbeat'].includes(kind)) {
      throw new Fault('bad_request', 'kind must be cron or heartbeat.');
    }
    if (page_token && !isId(page_token)) {
      throw new Fault('bad_request', 'page_token must come from an earlier page.');
    }
    if (agent_id.includes('\0')) return { items: [], next_page_token: '' };
    const limit = Math.min(request.limit || PAGE_SIZE, PAGE_SIZE_MAX);
    const rows = await this.database.query<{ id: string }>(
      `SELECT id FROM supervisor.schedules
       WHERE tenant = $1 AND is_live AND $2 IN ('', agent_id) AND $3 IN ('', kind)
         AND ($4 = '' OR (created_at_ms, id) <
           (SELECT created_at_ms, id FROM supervisor.schedules WHERE tenant = $1 AND id = $4))
       ORDER BY created_at_ms DESC, id DESC LIMIT $5`,
      [tenant, agent_id, kind, page_token, limit + 1],
    );
    const page = await this.ledger.getAll(this.database, tenant, rows.slice(0, limit));
    const schedules = page.map((schedule) => recordOf(schedule, LISTED_CHARACTERS_MAX));
    const last = rows.length > limit ? schedules.at(-1) : undefined;
    return { items: schedules, next_page_token: last?.schedule_id ?? '' };
  }

  async get({ tenant, schedule_id }: ScheduleReference): Promise<ScheduleDetail> {
    const schedule = await this.ledger.get(this.database, tenant, schedule_id);
    const { entries } = await this.log.read(schedule, RUNS_SHOWN_MAX);
    return { schedule: recordOf(schedule), runs: entries };
  }

  async steer({ tenant, schedule_id, action }: SteerScheduleRequest): Promise<ScheduleRecord> {
    // A schedule that is enabled under an older configuration could count as a removed agent's.
    if (action === 'enable') await this.config.confirm();
    return this.ledger.transact(tenant, async (tx) => {
      const schedule = await this.ledger.get(tx, tenant, schedule_id);
      if (!isLive(schedule)) throw noSuchSchedule();
      await this.act(tx, schedule, action);
      return recordOf(await this.ledger.get(tx, tenant, schedule_id));
    });
  }

  private async act(tx: Transaction, schedule: LiveSchedule, action: string): Promise<void> {
    const { tenant, plan, brief } = schedule;
    if (action === 'enable' || action === 'disable') {
      await this.ledger.save(tx, schedule, { ...plan, enabled: action === 'enable' }, brief);
    } else if (action === 'remove') {
      await this.ledger.remove(tx, schedule);
    } else if (action !== 'run') {
      throw new Fault('bad_request', 'action must be enable, disable, run or remove.');
    } else if (!isEnabled(await this.config.snapshot(tenant), plan.agent_id)) {
      throw new Fault('conflict', `The agent ${plan.agent_id}, or its tenant, is disabled.`);
    } else if (!(await this.ledger.advance(tx, schedule, true))) {
      throw new Fault('conflict', 'Its last run has not ended yet.');
    }
  }
}

function recordOf(schedule: Schedule, charactersMax = Infinity): ScheduleRecord {
  const { plan, brief, progress } = schedule;
  const removed = !isLive(schedule);
  return {
    schedule_id: schedule.id,
    kind: plan.kind,
    name: brief?.name ?? '',
    agent_id: plan.agent_id,
    user_id: brief?.context.user_id ?? '',
    enabled: plan.enabled,
    removed,
    schedule: describeTiming(plan.timing),
    time_zone: plan.timing.time_zone,
    message: cut(brief?.message ?? '', charactersMax),
    channel: brief?.deliver ? brief.channel : '',
    chat_id: brief?.deliver ? brief.chatId : '',
    next_run_at: removed ? '' : isoOf(progress.next_at_ms),
    last_run_at: isoOf(progress.last_fired_at_ms),
    last_status: progress.last_state,
    run_count: progress.fire_count,
    run_id: progress.run_id,
  };
}
