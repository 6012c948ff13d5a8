import { Any } from 'typeorm';
import { Fault } from '#contracts';
import { isId, type Sql } from '#event-store';
import type { Links } from '../task/task.types.ts';
import { TaskRow } from './task.entity.ts';

interface Place {
  tenant: string;
  team: string;
  id: string;
}

/** Checks what a task is to depend on. A task that has finished already holds nothing up. */
export async function linksOf(sql: Sql, task: Place, blockedBy: string[]): Promise<Links> {
  const dependsOn = [...new Set(blockedBy)];
  if (dependsOn.length === 0) return { dependsOn, waitingFor: [] };
  const rows = await sql.repository(TaskRow).find({
    select: { id: true, is_open: true },
    where: { tenant: task.tenant, team: task.team, id: Any(dependsOn.filter(isId)) },
  });
  const isOpen = new Map(rows.map((row) => [row.id, row.is_open]));
  const unknown = dependsOn.find((id) => !isOpen.has(id));
  if (unknown !== undefined) {
    const problem = `blocked_by names ${JSON.stringify(unknown)}, which is no task of this team.`;
    throw new Fault('not_found', `${problem} Create that task first, and use its task_id.`);
  }
  const culprit = await leadingBack(sql, task, dependsOn);
  if (culprit) {
    const why = culprit === task.id ? 'is this task' : 'already waits for this task';
    throw new Fault('tool_failed', `blocked_by would make a cycle: ${culprit} ${why}.`);
  }
  return { dependsOn, waitingFor: dependsOn.filter((id) => isOpen.get(id)) };
}

async function leadingBack(sql: Sql, task: Place, ids: string[]): Promise<string | undefined> {
  const [row] = await sql.query<{ start: string }>(
    `WITH RECURSIVE reached (start, id) AS (
       SELECT id, id FROM unnest($3::text[]) AS id
       UNION
       SELECT start, unnest(depends_on) FROM reached
       JOIN board.tasks ON tenant = $1 AND tasks.id = reached.id AND is_open)
     SELECT start FROM reached WHERE id = $2 LIMIT 1`,
    [task.tenant, task.id, ids],
  );
  return row?.start;
}
