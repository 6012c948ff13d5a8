import type {
  CallContext,
  ScheduleFired,
  ScheduleMoved,
  SchedulePlan,
  ScheduleProgress,
  ScheduleRemoved,
  ScheduleSaved,
  ScheduleSettled,
} from '#contracts';

/** The part of a schedule that holds people's text. */
export interface ScheduleBrief {
  name: string;
  message: string;
  /** Of the call that last changed it. */
  context: CallContext;
  /** Of every call that made or changed it. A run may use only what they all could. */
  origins: CallContext[];
  deliver: boolean;
  channel: string;
  chatId: string;
  /** Its runs have one session each, share one, or join that of the call that set it. */
  session: 'fresh' | 'shared' | 'caller';
  wakesHeartbeat: boolean;
  maxRetries?: number;
  /** Of the tenant's configuration, when it was last saved. */
  revision?: number;
}

export type ScheduleEvent =
  | { type: 'created' | 'updated' | 'restated'; data: ScheduleSaved; payload?: ScheduleBrief }
  | { type: 'fired'; data: ScheduleFired }
  | { type: 'moved'; data: ScheduleMoved }
  | { type: 'settled'; data: ScheduleSettled }
  | { type: 'removed'; data: ScheduleRemoved };

export interface ScheduleState {
  plan: SchedulePlan;
  progress: ScheduleProgress;
  /** Missing once erased, and then the schedule is as good as removed. */
  brief?: ScheduleBrief;
  removed: boolean;
}

export interface Schedule extends ScheduleState {
  tenant: string;
  id: string;
}

export type LiveSchedule = Schedule & { brief: ScheduleBrief };

export type ScheduleChange =
  | { type: 'save'; plan: SchedulePlan; brief: ScheduleBrief }
  | { type: 'fire'; runId: string; forced: boolean }
  | { type: 'settle'; runId: string; state: string }
  | { type: 'wake' }
  | { type: 'remove' };

export type ScheduleCommand = ScheduleChange & { nowMs: number };
