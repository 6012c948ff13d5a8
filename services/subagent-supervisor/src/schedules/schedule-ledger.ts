import type { Clock } from '#concurrency';
import { agentOf, own } from '#config';
import type { ConfigCache } from '#config-cache';
import { Fault, type Media, type SchedulePlan } from '#contracts';
import {
  type Database,
  type EventStore,
  Ledger,
  type Place,
  type SerialTransactions,
  type Sql,
  type Transaction,
} from '#event-store';
import { idOf } from '../coordination/ids.ts';
import type { DeliveryQueue } from '../deliveries/delivery-queue.ts';
import { splitMedia } from '../files/media-marks.ts';
import type { Workspaces } from '../files/workspaces.ts';
import { isOpen } from '../runs/run.decider.ts';
import type { RunQueue } from '../runs/run-queue.ts';
import type { Outcome } from '../runs/run.types.ts';
import { isLive, scheduleDecider } from './schedule.decider.ts';
import { isQuiet, orderOf } from './schedule-order.ts';
import type {
  LiveSchedule,
  Schedule,
  ScheduleBrief,
  ScheduleChange,
  ScheduleCommand,
  ScheduleEvent,
  ScheduleState,
} from './schedule.types.ts';

export const noSuchSchedule = (): Fault => new Fault('not_found', 'There is no such schedule.');

/** An agent has one heartbeat for each user or group. */
export const heartbeatIdOf = (tenant: string, agentId: string, owner: string): string =>
  idOf('schedule', tenant, JSON.stringify(['heartbeat', agentId, owner]));

/** The result as a message, with the files that it marks. */
async function answerIn({
  result,
  media,
  marks,
}: Outcome): Promise<{ text: string; media: Media[] }> {
  const copies = new Map(marks);
  const { text, paths } = await splitMedia(result.trim(), (path) => copies.has(path));
  const marked = new Set(paths.map((path) => copies.get(path)));
  return { text, media: media.filter(({ path }) => marked.has(path)) };
}

/**
 * The one way to change schedules. It works under the lock of the tenant's runs, and a firing
 * commits with its run, which is what makes it happen once on any number of replicas.
 */
export class ScheduleLedger extends Ledger<ScheduleState, ScheduleCommand, ScheduleEvent> {
  readonly table = 'supervisor.schedules';
  protected readonly decider = scheduleDecider;
  protected readonly lockName = 'runs';
  protected readonly missing = noSuchSchedule;

  constructor(
    events: EventStore,
    serial: SerialTransactions,
    database: Database,
    clock: Clock,
    private readonly config: ConfigCache,
    private readonly runs: RunQueue,
    private readonly deliveries: DeliveryQueue,
    private readonly workspaces: Workspaces,
  ) {
    super(events, serial, database, clock);
  }

  /** One that has outlived its agent is disabled, even before `advance` has recorded that. */
  override async findAll(sql: Sql, tenant: string, ids: string[]): Promise<Schedule[]> {
    const judge = async (schedule: Schedule): Promise<Schedule> => {
      if (!isLive(schedule) || !(await this.hasOutlivedAgent(schedule))) return schedule;
      const progress = { ...schedule.progress, next_at_ms: undefined };
      return { ...schedule, plan: { ...schedule.plan, enabled: false }, progress };
    };
    return Promise.all((await super.findAll(sql, tenant, ids)).map(judge));
  }

  async save(
    tx: Transaction,
    place: Place,
    plan: SchedulePlan,
    given: ScheduleBrief,
  ): Promise<LiveSchedule> {
    const brief = { ...given, revision: (await this.config.snapshot(place.tenant)).revision };
    const before = await this.find(tx, place.tenant, place.id);
    const saved = await this.apply(tx, place, { type: 'save', plan, brief });
    if (!isLive(saved)) throw new Error('A schedule that was just saved is missing.');
    if (before?.plan.enabled && !plan.enabled) await this.withdraw(tx, saved);
    return saved;
  }

  async remove(tx: Transaction, schedule: Schedule): Promise<Schedule> {
    await this.withdraw(tx, schedule);
    return this.apply(tx, schedule, { type: 'remove' });
  }

  /** Settles the last run if it has ended, and fires if it is time. Gives the run that it started. */
  async advance(tx: Transaction, place: Place, forced = false): Promise<string | undefined> {
    const { tenant, id } = place;
    const schedule = await this.settle(tx, place);
    if (!isLive(schedule)) return undefined;
    if (await this.hasOutlivedAgent(schedule)) {
      await this.save(tx, place, { ...schedule.plan, enabled: false }, schedule.brief);
    }
    const key = `schedule/${id}/${schedule.progress.fire_count + 1}`;
    const runId = idOf('run', tenant, key);
    const after = await this.apply(tx, schedule, { type: 'fire', runId, forced });
    if (after.progress.run_id !== runId) return undefined;
    const snapshot = await this.config.snapshot(tenant);
    const workspace = this.workspaces.of(tenant, schedule.brief.context);
    const order = await orderOf(schedule, snapshot, workspace);
    await this.runs.start(tx, tenant, { ...order, key });
    return runId;
  }

  async settle(tx: Transaction, place: Place): Promise<Schedule | undefined> {
    const schedule = await this.find(tx, place.tenant, place.id);
    if (!schedule?.progress.run_id) return schedule;
    const { tenant, brief, plan, progress } = schedule;
    const run = await this.runs.get(tx, tenant, progress.run_id);
    if (isOpen(run)) return schedule;
    const outcome = run.state === 'completed' && !isQuiet(run) ? run.outcome : undefined;
    if (outcome && brief?.deliver && run.brief) {
      const { channel, chatId } = brief;
      const order = {
        key: `result of ${run.id}`,
        context: run.brief.context,
        channel,
        chatId,
        ...(await answerIn(outcome)),
      };
      await this.deliveries.enqueue(tx, tenant, order);
    }
    if (brief?.wakesHeartbeat && run.state === 'completed') {
      const id = heartbeatIdOf(tenant, plan.agent_id, plan.owner);
      const heartbeat = await this.find(tx, tenant, id);
      if (heartbeat) await this.apply(tx, heartbeat, { type: 'wake' });
    }
    return this.apply(tx, schedule, { type: 'settle', runId: run.id, state: run.state });
  }

  /** It was made with that agent's rights, so it does not pass unasked to another of the name. */
  private async hasOutlivedAgent({ tenant, plan, brief }: LiveSchedule): Promise<boolean> {
    const snapshot = await this.config.snapshot(tenant);
    const goneBy = agentOf(snapshot, plan.agent_id)
      ? (own(snapshot.namesakes ?? {}, plan.agent_id) ?? 0)
      : snapshot.revision;
    return (brief.revision ?? 0) < goneBy;
  }

  /** A run that a worker has already is left to finish: it may be the one that asks for this. */
  private async withdraw(tx: Transaction, { tenant, progress }: Schedule): Promise<void> {
    const run = await this.runs.find(tx, tenant, progress.run_id);
    if (run?.state === 'queued') await this.runs.cancel(tx, tenant, run.id, 'cancelled');
  }

  private apply(tx: Transaction, place: Place, change: ScheduleChange): Promise<Schedule> {
    return this.execute(tx, place, { ...change, nowMs: this.nowMs });
  }
}
