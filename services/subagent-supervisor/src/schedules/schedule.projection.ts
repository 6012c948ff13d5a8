import { type Projection, saveRow } from '#event-store';
import { isLive, scheduleDecider } from './schedule.decider.ts';
import { ScheduleRow } from './schedule.entity.ts';
import type { ScheduleState } from './schedule.types.ts';

/** What schedules are found by. It holds no one's text: that is read from the events. */
export const scheduleProjection: Projection<ScheduleState | undefined> = {
  decider: scheduleDecider,
  tables: ['supervisor.schedules'],
  async save(tx, { tenant, id }, schedule) {
    if (!schedule) return;
    const { plan, progress } = schedule;
    const is_live = isLive(schedule);
    await saveRow(tx, ScheduleRow, {
      tenant,
      id,
      kind: plan.kind,
      agent_id: plan.agent_id,
      owner: plan.owner,
      is_live,
      created_at_ms: plan.created_at_ms,
      due_at_ms: is_live && !progress.run_id ? (progress.next_at_ms ?? null) : null,
      run_id: progress.run_id || null,
    });
  },
};
