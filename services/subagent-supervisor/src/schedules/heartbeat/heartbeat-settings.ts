import type { ToolContext } from '#tool-kit';
import type { Draft } from '../cron/cron-job.ts';
import { defaultZoneOf, HEARTBEAT_RETRIES, rightsOf } from '../schedule-order.ts';
import type { LiveSchedule } from '../schedule.types.ts';
import { isoOf, timingOf } from '../timing/timing.ts';
import type { HeartbeatArguments } from './heartbeat-arguments.ts';

const INTERVAL_MS = 1_800_000;

export function firstDraft({ caller, snapshot }: ToolContext, owner: string, nowMs: number): Draft {
  const { agent_id, channel, chat_id: chatId } = caller.context;
  const time_zone = defaultZoneOf(snapshot);
  const timing = timingOf({ kind: 'every', every_ms: INTERVAL_MS, time_zone });
  return {
    plan: { kind: 'heartbeat', agent_id, owner, enabled: true, timing, created_at_ms: nowMs },
    brief: {
      ...rightsOf(caller),
      name: 'heartbeat',
      message: '',
      deliver: false,
      channel,
      chatId,
      session: 'fresh',
      wakesHeartbeat: false,
      maxRetries: HEARTBEAT_RETRIES,
    },
  };
}

/** Changes what the call names, and nothing else. */
export function withSettings({ plan, brief }: Draft, args: Partial<HeartbeatArguments>): Draft {
  const { timing } = plan;
  const { channel = brief.channel, isolated_session = brief.session === 'fresh' } = args;
  const chatId = String(args.chat_id ?? brief.chatId);
  return {
    plan: {
      ...plan,
      enabled: args.enabled ?? plan.enabled,
      timing: {
        ...timing,
        every_ms: args.interval ? args.interval * 1_000 : timing.every_ms,
        time_zone: args.timezone || timing.time_zone,
        active_hours: args.active_hours?.replaceAll(' ', '') ?? timing.active_hours,
      },
    },
    brief: {
      ...brief,
      message: args.prompt ?? brief.message,
      deliver: channel !== '' && chatId !== '',
      channel,
      chatId,
      session: isolated_session ? 'fresh' : 'caller',
      maxRetries: args.max_retries ?? brief.maxRetries,
    },
  };
}

export const settingsOf = ({ id, plan, brief, progress }: LiveSchedule): object => ({
  configured: true,
  id,
  enabled: plan.enabled,
  interval: plan.timing.every_ms / 1_000,
  prompt: brief.message,
  active_hours: plan.timing.active_hours,
  timezone: plan.timing.time_zone,
  max_retries: brief.maxRetries,
  isolated_session: brief.session === 'fresh',
  channel: brief.channel,
  chat_id: brief.chatId,
  next_run_at: isoOf(progress.next_at_ms) || null,
  last_run_at: isoOf(progress.last_fired_at_ms) || null,
  last_status: progress.last_state || null,
  run_count: progress.fire_count,
});
