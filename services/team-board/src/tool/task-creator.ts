import type { ConfigCache } from '#config-cache';
import { type CallContext, Fault, RUN_SESSION_PREFIX } from '#contracts';
import type { Cipher, Sql } from '#event-store';
import type { TaskLedger } from '../board/task-ledger.ts';
import { linksOf } from '../board/task-links.ts';
import { requireAssignable } from '../board/team.rules.ts';
import type { Task } from '../task/task.types.ts';
import { required, type TaskArguments } from './task-arguments.ts';
import { type Teammate, viewerOf } from './teammate.ts';

const OPEN_TASKS_PER_TEAM_MAX = 2_000;

/** The same call always gives the same id, and nobody can guess it. */
function taskIdOf(cipher: Cipher, recordId: string): string {
  const digits = Buffer.from(cipher.digest('task', recordId), 'base64url').toString('hex');
  return digits.replace(/^(.{8})(.{4}).(.{3}).(.{3})(.{12}).*/, '$1-$2-4$3-8$4-$5');
}

export class TaskCreator {
  constructor(
    private readonly ledger: TaskLedger,
    private readonly config: ConfigCache,
  ) {}

  async create(args: TaskArguments, teammate: Teammate): Promise<Task> {
    const { tenant, team, context, recordId } = teammate;
    requireRightToCreate(args, teammate);
    const wording = { subject: required(args, 'subject'), description: args.description ?? '' };
    const { assignee = '', priority = 0, task_type, require_approval } = args;
    if (assignee) requireAssignable(team, assignee);
    const cipher = await this.config.cipherOf(tenant);
    const place = { tenant, team: team.name, id: taskIdOf(cipher, recordId) };
    return this.ledger.transact(tenant, async (tx) => {
      const known = await this.ledger.find(tx, tenant, place.id);
      if (known) return known;
      const links = await linksOf(tx, place, args.blocked_by ?? []);
      const origin = {
        team: team.name,
        lead_id: team.lead,
        position: await nextPosition(tx, tenant, team.name),
        audience: viewerOf(cipher, context).audience,
        person: cipher.person(context.user_id),
        task_type,
        require_approval,
        priority,
        blocked_by: links.dependsOn,
        waiting_for: links.waitingFor,
      };
      const brief = { ...wording, context: await this.leadContext(tx, teammate) };
      const author = { agent_id: context.agent_id, record_id: recordId, userId: context.user_id };
      return this.ledger.apply(tx, place, { type: 'create', origin, brief, assignee }, author);
    });
  }

  /** A member's request is reported where the task that it came out of is. */
  private async leadContext(sql: Sql, teammate: Teammate): Promise<CallContext> {
    const { tenant, context, team, engagements } = teammate;
    if (teammate.leads) return context;
    const parent = await this.ledger.find(sql, tenant, engagements[0]?.id ?? '');
    if (parent?.brief?.context.agent_id === team.lead) return parent.brief.context;
    const isReserved = context.session_key.startsWith(RUN_SESSION_PREFIX);
    const session_key = isReserved ? '' : context.session_key;
    return { ...context, agent_id: team.lead, session_key, run_id: '', sandbox_key: '' };
  }
}

function requireRightToCreate({ task_type }: TaskArguments, { leads, team }: Teammate): void {
  const takesRequests = team.member_requests.enabled;
  if (leads || (takesRequests && task_type === 'request')) return;
  const advice = takesRequests ? 'Use task_type "request".' : 'Ask the lead for it in a comment.';
  throw new Fault('denied', `Only the team's lead may create a task. ${advice}`);
}

async function nextPosition(sql: Sql, tenant: string, team: string): Promise<number> {
  const [{ last, open } = { last: 0, open: 0 }] = await sql.query<{ last: number; open: number }>(
    `SELECT (SELECT coalesce(max(position), 0) FROM board.tasks WHERE tenant = $1) AS last,
            (SELECT count(*) FROM board.tasks WHERE tenant = $1 AND team = $2 AND is_open) AS open`,
    [tenant, team],
  );
  if (open < OPEN_TASKS_PER_TEAM_MAX) return last + 1;
  const limit = `This team has ${OPEN_TASKS_PER_TEAM_MAX} unfinished tasks, which is the limit.`;
  throw new Fault('tool_failed', `${limit} Cancel those that are no longer needed.`);
}
