import type { Projection } from '#event-store';
import { keptIdOf } from '#workspace';
import { taskDecider } from '../task/task.decider.ts';
import { errandsOf, isFinished } from '../task/task-state.ts';
import type { TaskState } from '../task/task.types.ts';
import { termsOf } from './search-terms.ts';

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
    const row = {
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
    };
    await tx.query(
      `WITH errands AS (DELETE FROM board.errands WHERE tenant = $1 AND task_id = $2)
       DELETE FROM board.tasks WHERE tenant = $1 AND id = $2`,
      [tenant, id],
    );
    await tx.query(
      `WITH errands AS (
         INSERT INTO board.errands SELECT $1, $2, $3, errand.* FROM json_to_recordset($4)
           AS errand(kind text, "agentId" text, "dueAtMs" bigint))
       INSERT INTO board.tasks SELECT * FROM json_populate_record(NULL::board.tasks, $5)`,
      [tenant, id, origin.team, JSON.stringify(errandsOf(task)), JSON.stringify(row)],
    );
  },
};
