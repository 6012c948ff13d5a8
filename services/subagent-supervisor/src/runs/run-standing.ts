import { isStillGranted, type Snapshot, teamOf } from '#config';
import { linkBetween } from '../subagents/delegation.rules.ts';
import { attemptsSpent } from './run.decider.ts';
import type { RunState } from './run.types.ts';

/** Whether a run that never began has lost the key or binding that asked for it, its link or its team. */
export function isRevoked(run: RunState, snapshot: Snapshot): boolean {
  const { order, brief } = run;
  if (attemptsSpent(run) > 0) return false;
  if (brief?.keyId && !isStillGranted(snapshot, brief.keyId)) return true;
  if (brief?.team) return teamOf(snapshot, order.agent_id)?.name !== brief.team;
  return order.kind === 'delegate' && !linkBetween(snapshot, order.parent_agent_id, order.agent_id);
}
