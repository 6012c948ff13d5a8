import { type Projection, saveRow } from '#event-store';
import { copiesIn } from '../files/media.ts';
import { dueAtMs, isOpen, runDecider } from './run.decider.ts';
import { RunRow } from './run.entity.ts';
import type { RunState } from './run.types.ts';

/** What runs are found by. It holds no one's text: that is read from the events. */
export const runProjection: Projection<RunState | undefined> = {
  decider: runDecider,
  tables: ['supervisor.runs'],
  async save(tx, { tenant, id }, run) {
    if (!run) return;
    const { order } = run;
    const dueMs = dueAtMs(run);
    await saveRow(tx, RunRow, {
      tenant,
      id,
      position: order.position,
      kind: order.kind,
      agent_id: order.agent_id,
      session: order.session,
      owner: order.owner,
      person: order.person,
      reference: order.reference,
      parent_run_id: order.parent_run_id,
      parent_agent_id: order.parent_agent_id,
      parent_session: order.parent_session,
      depth: order.depth,
      state: run.state,
      attempt: run.attempt,
      is_open: isOpen(run),
      archived: run.archived,
      serves: run.claim?.serves ?? [],
      stopped_by: run.ending?.stopped_by ?? '',
      ready_at_ms: run.readyAtMs,
      heard_at_ms: run.heardAtMs,
      due_at_ms: dueMs < Infinity ? dueMs : null,
      copies: copiesIn([...(run.brief?.media ?? []), ...(run.outcome?.media ?? [])]),
    });
  },
};
