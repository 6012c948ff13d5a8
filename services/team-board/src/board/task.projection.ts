import { type Projection, saveRow } from '#event-store';
import { keptIdOf } from '#workspace';
import { taskDecider } from '../task/task.decider.ts';
import { errandsOf, isFinished } from '../task/task-state.ts';
import type { TaskState } from '../task/task.types.ts';
import { termsOf } from './search-terms.ts';
import { type ErrandRow, TaskRow } from './task.entity.ts';

function searchableText({ brief, result, comments }: TaskState): string {
  if (!brief) return '';
  return [brief.subject, brief.description, result, ...comments.map(({ text }) => text)].join('\n');
}

/** What tasks are found by. It holds no one's text: that is read from the events. */
export const taskProjection: Projection<TaskState | undefined> = {
  decider: taskDecider,
  tables: ['board.tasks', 'board.errands'],
  async save(tx, { tenant, id }, task, cipher) {
    if (!task) return;
    const { origin, dispatch } = task;
    await saveRow(tx, TaskRow, {
      tenant,
      id,
      team: origin.team,
      position: origin.position,
      audience: origin.audience,
      person: origin.person,
      is_erased: !task.brief,
      is_open: !isFinished(task),
      status: task.status,
      owner: task.owner,
      priority: task.priority,
      depends_on: task.dependsOn,
      waiting_for: task.waitingFor,
      run_id: dispatch ? dispatch.runId : task.claimedIn || null,
      dispatch: dispatch?.number ?? 0,
      subject_terms: termsOf(cipher, task.brief?.subject ?? ''),
      terms: termsOf(cipher, searchableText(task)),
      copies: task.attachments.flatMap((path) => keptIdOf(path) ?? []),
      active_at_ms: task.activeAtMs,
    });
    const errands = errandsOf(task).map(({ kind, agentId, dueAtMs }): ErrandRow => ({
      tenant,
      task_id: id,
      kind,
      team: origin.team,
      agent_id: agentId,
      due_at_ms: dueAtMs,
    }));
    await tx.query(
      `WITH owed AS (SELECT * FROM json_populate_recordset(NULL::board.errands, $3)),
         done AS (DELETE FROM board.errands
           WHERE tenant = $1 AND task_id = $2 AND kind NOT IN (SELECT kind FROM owed))
       INSERT INTO board.errands TABLE owed ON CONFLICT (tenant, task_id, kind)
       DO UPDATE SET agent_id = excluded.agent_id, due_at_ms = excluded.due_at_ms`,
      [tenant, id, JSON.stringify(errands)],
    );
  },
};
