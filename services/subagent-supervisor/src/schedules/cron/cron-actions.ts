import type { ConfigCache } from '#config-cache';
import { type Caller, Fault } from '#contracts';
import type { Database, Sql } from '#event-store';
import type { ToolContext } from '#tool-kit';
import { idOf } from '../../coordination/ids.ts';
import { ownerOf } from '../../sessions/scope.ts';
import { isLive } from '../schedule.decider.ts';
import { ScheduleRow } from '../schedule.entity.ts';
import type { ScheduleLedger } from '../schedule-ledger.ts';
import type { ScheduleLog } from '../schedule-log.ts';
import { defaultZoneOf, rightsOf } from '../schedule-order.ts';
import type { LiveSchedule, Schedule } from '../schedule.types.ts';
import { isoOf } from '../timing/timing.ts';
import type { CronArguments, JobArguments } from './cron-arguments.ts';
import { type Draft, jobOf, needed, patched, timingFrom } from './cron-job.ts';

const JOBS_PER_OWNER_MAX = 100;
const JOBS_PER_TENANT_MAX = 10_000;
const LISTED_CHARACTERS_MAX = 200;

const noSuchJob = (): Fault =>
  new Fault('not_found', 'You have no such job. List your jobs, with includeDisabled, for its id.');

/** Answers the calls of `cron`. Another agent's, user's or group's jobs look missing. */
export class CronActions {
  constructor(
    private readonly ledger: ScheduleLedger,
    private readonly log: ScheduleLog,
    private readonly database: Database,
    private readonly config: ConfigCache,
  ) {}

  async answer(args: CronArguments, call: ToolContext): Promise<object> {
    const { caller } = call;
    const id = (): string => needed(args.jobId || args.id, 'jobId');
    switch (args.action) {
      case 'add':
      case 'create':
        return { job: jobOf(await this.add(needed(args.job, 'job'), call)) };
      case 'update':
        return {
          job: jobOf(await this.update(id(), needed(args.patch ?? args.job, 'patch'), call)),
        };
      case 'remove':
      case 'delete':
        return this.remove(id(), caller);
      case 'run':
        return this.run(id(), args.runMode === 'force', caller);
      case 'runs':
        return this.log.read(await this.own(this.database, id(), caller), args.limit);
      case 'list':
        return this.list(args.includeDisabled, caller);
      case 'status':
        return this.status(caller);
    }
  }

  private async add(job: JobArguments, call: ToolContext): Promise<LiveSchedule> {
    const { tenant, context } = call.caller;
    const zone = defaultZoneOf(call.snapshot);
    const blank: Draft = {
      plan: {
        kind: 'cron',
        agent_id: context.agent_id,
        owner: await this.ownerOf(call.caller),
        enabled: true,
        timing: timingFrom(needed(job.schedule, 'job.schedule'), zone),
        created_at_ms: this.ledger.nowMs,
      },
      brief: {
        ...rightsOf(call.caller),
        name: needed(job.name, 'job.name'),
        message: needed(job.message, 'job.message'),
        deliver: false,
        channel: context.channel,
        chatId: context.chat_id,
        session: 'shared',
        wakesHeartbeat: false,
      },
    };
    // Models guess at chat ids, so a job that is made in a chat answers there.
    const here = { deliver: true, deliverChannel: context.channel, deliverTo: context.chat_id };
    const isInChat = context.channel !== '' && context.chat_id !== '';
    const { plan, brief } = patched(blank, isInChat ? { ...job, ...here } : job, zone);
    const place = { tenant, id: idOf('schedule', tenant, call.recordId) };
    return this.ledger.transact(tenant, async (tx) => {
      await requireRoom(tx, tenant, plan);
      return this.ledger.save(tx, place, plan, brief);
    });
  }

  private update(id: string, patch: JobArguments, call: ToolContext): Promise<LiveSchedule> {
    const { caller, snapshot } = call;
    return this.ledger.transact(caller.tenant, async (tx) => {
      const job = await this.live(tx, id, caller);
      const { plan, brief } = patched(job, patch, defaultZoneOf(snapshot));
      return this.ledger.save(tx, job, plan, { ...brief, ...rightsOf(caller, brief) });
    });
  }

  private remove(jobId: string, caller: Caller): Promise<object> {
    return this.ledger.transact(caller.tenant, async (tx) => {
      await this.ledger.remove(tx, await this.live(tx, jobId, caller));
      return { deleted: true, jobId };
    });
  }

  private run(jobId: string, forced: boolean, caller: Caller): Promise<object> {
    return this.ledger.transact(caller.tenant, async (tx) => {
      const runId = await this.ledger.advance(tx, await this.live(tx, jobId, caller), forced);
      if (runId) return { ran: true, jobId, runId };
      const { progress } = await this.own(tx, jobId, caller);
      return { ran: false, jobId, reason: progress.run_id ? 'already-running' : 'not-due' };
    });
  }

  private async list(includeDisabled: boolean, caller: Caller): Promise<object> {
    const jobs = (await this.all(caller)).filter(({ plan }) => plan.enabled || includeDisabled);
    return { jobs: jobs.map((job) => jobOf(job, LISTED_CHARACTERS_MAX)), count: jobs.length };
  }

  private async status(caller: Caller): Promise<object> {
    const jobs = await this.all(caller);
    const times = jobs.flatMap(({ progress }) => progress.next_at_ms ?? []);
    const nextRunAtMs = times.length > 0 ? Math.min(...times) : undefined;
    return {
      jobs: jobs.length,
      enabledJobs: jobs.filter(({ plan }) => plan.enabled).length,
      nextRunAtMs: nextRunAtMs ?? null,
      nextRunAt: isoOf(nextRunAtMs) || null,
    };
  }

  private async all(caller: Caller): Promise<LiveSchedule[]> {
    const { tenant, context } = caller;
    const owner = await this.ownerOf(caller);
    const rows = await this.database.repository(ScheduleRow).find({
      where: { tenant, agent_id: context.agent_id, owner, is_live: true, kind: 'cron' },
      order: { created_at_ms: 'ASC', id: 'ASC' },
    });
    const jobs = await this.ledger.findAll(
      this.database,
      tenant,
      rows.map(({ id }) => id),
    );
    return jobs.filter((job) => isLive(job));
  }

  /** Also a job that has been removed, whose runs can still be read. */
  private async own(sql: Sql, id: string, caller: Caller): Promise<Schedule> {
    const job = await this.ledger.find(sql, caller.tenant, id);
    const isOwn =
      job?.plan.kind === 'cron' &&
      job.plan.agent_id === caller.context.agent_id &&
      job.plan.owner === (await this.ownerOf(caller));
    if (!isOwn || !job.brief) throw noSuchJob();
    return job;
  }

  private async live(sql: Sql, id: string, caller: Caller): Promise<LiveSchedule> {
    const job = await this.own(sql, id, caller);
    if (!isLive(job)) throw noSuchJob();
    return job;
  }

  private async ownerOf({ tenant, context }: Caller): Promise<string> {
    return ownerOf(await this.config.cipherOf(tenant), context);
  }
}

async function requireRoom(sql: Sql, tenant: string, plan: Draft['plan']): Promise<void> {
  const [{ total, own } = { total: 0, own: 0 }] = await sql.query<{ total: number; own: number }>(
    `SELECT count(*) AS total, count(*) FILTER (WHERE agent_id = $2 AND owner = $3) AS own
     FROM supervisor.schedules WHERE tenant = $1 AND is_live AND kind = 'cron'`,
    [tenant, plan.agent_id, plan.owner],
  );
  if (own < JOBS_PER_OWNER_MAX && total < JOBS_PER_TENANT_MAX) return;
  const holder = own < JOBS_PER_OWNER_MAX ? `This tenant has ${total}` : `You have ${own}`;
  throw new Fault('tool_failed', `${holder} jobs, which is the limit. Remove one first.`);
}
