import { Fault } from '#contracts';
import type { Sql } from '#event-store';
import { originalOf, TEAM_FOLDER, type Workspace } from '#workspace';
import { linksOf } from '../board/task-links.ts';
import { requireAssignable } from '../board/team.rules.ts';
import type { LeadChange, MemberChange } from '../task/task.types.ts';
import { required, type TaskArguments } from './task-arguments.ts';
import type { Teammate } from './teammate.ts';

const MINUTE_MS = 60_000;

export type ChangeAction = Exclude<TaskArguments['action'], 'create' | 'list' | 'get' | 'search'>;

interface Setting {
  sql: Sql;
  taskId: string;
  teammate: Teammate;
}

/** Turns a call's arguments into a change, checking what the decider cannot see from one task. */
export async function changeOf(
  type: ChangeAction,
  args: TaskArguments,
  setting: Setting,
): Promise<LeadChange | MemberChange> {
  const { team, context, leads } = setting.teammate;
  const { text = '' } = args;
  switch (type) {
    case 'approve':
    case 'retry':
      return { type };
    case 'reject':
    case 'cancel':
    case 'clear_ask_user':
      return { type, text };
    case 'claim':
      return { type, runId: context.run_id };
    case 'complete':
      return { type, text: required(args, 'result') };
    case 'review':
      return { type, text: args.result || text };
    case 'assign':
      if (leads) requireAssignable(team, required(args, 'assignee'));
      return { type, assignee: args.assignee ?? '' };
    case 'update':
      return updateOf(args, setting);
    case 'comment': {
      const escalates = args.type === 'blocker' && team.blocker_escalation.enabled;
      return { type: escalates ? 'block' : type, text: required(args, 'text') };
    }
    case 'progress':
      if (args.percent !== undefined || text) return { type, percent: args.percent, text };
      throw new Fault('invalid_arguments', 'progress needs percent or text.');
    case 'attach':
      return { type, text: required(args, 'path') };
    case 'ask_user':
      return {
        type,
        text: required(args, 'text'),
        intervalMs: Math.ceil(team.followup_interval_minutes * MINUTE_MS),
        remindersMax: team.followup_max_reminders,
      };
  }
}

async function updateOf(
  args: TaskArguments,
  { sql, taskId, teammate: { tenant, team } }: Setting,
): Promise<LeadChange> {
  const { subject, description, priority, blocked_by } = args;
  if ([subject, description, priority, blocked_by].every((value) => value === undefined)) {
    const choices = 'subject, description, priority or blocked_by';
    throw new Fault('invalid_arguments', `update needs ${choices}. To change the owner, assign.`);
  }
  const wording = {
    ...(subject !== undefined && { subject: required(args, 'subject') }),
    ...(description !== undefined && { description }),
  };
  const place = { tenant, team: team.name, id: taskId };
  const links = blocked_by && (await linksOf(sql, place, blocked_by));
  return { type: 'update', wording, priority, links };
}

/** Takes a path with or without `team/`, since nothing outside that folder can be attached. */
export function teamPath(workspace: Workspace, given: string): string {
  const relative = workspace.relative(given);
  const prefix = `${TEAM_FOLDER}/`;
  return originalOf(relative).startsWith(prefix) ? relative : prefix + relative;
}
