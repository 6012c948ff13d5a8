import { Fault, type SchedulePlan, type ScheduleTiming, unwrap } from '#contracts';
import { cut } from '#tool-kit';
import { deletesAfterRun } from '../schedule.decider.ts';
import type { LiveSchedule, ScheduleBrief } from '../schedule.types.ts';
import { parseTime } from '../timing/iso-time.ts';
import { isoOf, timingOf } from '../timing/timing.ts';
import type { JobArguments, ScheduleArguments } from './cron-arguments.ts';

export interface Draft {
  plan: SchedulePlan;
  brief: ScheduleBrief;
}

export function needed<Value>(value: Value | undefined, what: string): Value {
  if (value !== undefined && value !== '') return value;
  throw new Fault('invalid_arguments', `${what} is required.`);
}

function kindOf({ kind, at, atMs, everyMs, expr }: ScheduleArguments): string | undefined {
  if (kind) return kind;
  if (expr !== undefined) return 'cron';
  if (everyMs !== undefined) return 'every';
  return atMs === undefined && !at ? undefined : 'at';
}

function atMsOf({ at, atMs, tz }: ScheduleArguments, defaultZone: string): number | undefined {
  if (!at) return atMs;
  const timeMs = unwrap(parseTime(at, tz || defaultZone));
  if (!atMs || atMs === timeMs) return timeMs;
  throw new Fault('invalid_arguments', 'at and atMs name different times. Give one of them.');
}

export function timingFrom(
  given: ScheduleArguments,
  defaultZone: string,
  before?: ScheduleTiming,
): ScheduleTiming {
  const kind = needed(kindOf(given) ?? before?.kind, 'schedule.kind');
  const kept = before?.kind === kind ? before : undefined;
  if (kind === 'at') {
    return timingOf({
      kind,
      at_ms: needed(atMsOf(given, defaultZone) ?? kept?.at_ms, 'schedule.at or schedule.atMs'),
    });
  }
  if (kind === 'every') {
    return timingOf({
      kind,
      every_ms: needed(given.everyMs ?? kept?.every_ms, 'schedule.everyMs'),
    });
  }
  const expression = needed(given.expr ?? kept?.expression, 'schedule.expr');
  const time_zone = given.tz || kept?.time_zone || defaultZone;
  return timingOf({ kind, expression: expression.trim().replace(/\s+/g, ' '), time_zone });
}

/** Changes what the patch names, in either spelling, and nothing else. */
export function patched({ plan, brief }: Draft, patch: JobArguments, defaultZone: string): Draft {
  if (patch.agentId && patch.agentId !== plan.agent_id) {
    const rule = `A job runs as the agent that made it, so agentId can only be ${plan.agent_id}.`;
    throw new Fault('denied', rule);
  }
  const { schedule, disabled, stateless = brief.session === 'fresh' } = patch;
  const next: Draft = {
    plan: {
      ...plan,
      enabled: patch.enabled ?? (disabled === undefined ? plan.enabled : !disabled),
      timing: schedule ? timingFrom(schedule, defaultZone, plan.timing) : plan.timing,
      delete_after_run: patch.deleteAfterRun ?? plan.delete_after_run,
    },
    brief: {
      ...brief,
      name: patch.name ?? brief.name,
      message: patch.message ?? brief.message,
      deliver: patch.deliver ?? brief.deliver,
      channel: patch.deliverChannel ?? patch.channel ?? brief.channel,
      chatId: String(patch.deliverTo ?? patch.to ?? brief.chatId),
      session: stateless ? 'fresh' : 'shared',
      wakesHeartbeat: patch.wakeHeartbeat ?? patch.wake_heartbeat ?? brief.wakesHeartbeat,
    },
  };
  if (next.brief.deliver && !(next.brief.channel && next.brief.chatId)) {
    throw new Fault('invalid_arguments', 'deliver needs a chat. Give channel and to.');
  }
  return next;
}

function scheduleOf(timing: ScheduleTiming): object {
  const { kind } = timing;
  if (kind === 'at') return { kind, atMs: timing.at_ms };
  if (kind === 'every') return { kind, everyMs: timing.every_ms };
  return { kind, expr: timing.expression, tz: timing.time_zone };
}

/** In the words of the tool's own arguments. */
export function jobOf(job: LiveSchedule, charactersMax = Infinity): object {
  const { plan, brief, progress } = job;
  return {
    id: job.id,
    name: brief.name,
    agentId: plan.agent_id,
    enabled: plan.enabled,
    schedule: scheduleOf(plan.timing),
    message: cut(brief.message, charactersMax),
    deliver: brief.deliver,
    channel: brief.channel,
    to: brief.chatId,
    deleteAfterRun: deletesAfterRun(plan),
    stateless: brief.session === 'fresh',
    wakeHeartbeat: brief.wakesHeartbeat,
    nextRunAtMs: progress.next_at_ms ?? null,
    nextRunAt: isoOf(progress.next_at_ms) || null,
    lastRunAt: isoOf(progress.last_fired_at_ms) || null,
    lastStatus: progress.last_state || null,
  };
}
