import type { SubagentLimits } from '#config';
import { ok, refuse, type Result } from '#contracts';

export interface Census {
  /** The depth that the new subagent would have. */
  depth: number;
  inTenant: number;
  siblings: number;
}

const ADVICE = 'Wait for one to finish (action wait), or cancel one.';

export function admitSubagent(
  { depth, inTenant, siblings }: Census,
  limits: SubagentLimits,
): Result<void> {
  const { max_spawn_depth, max_children_per_agent, max_concurrent } = limits;
  if (depth > max_spawn_depth) {
    const limit = `The depth limit is reached (max_spawn_depth is ${max_spawn_depth}).`;
    return refuse('denied', `${limit} Do the work yourself.`);
  }
  if (siblings >= max_children_per_agent) {
    const limit = `max_children_per_agent is ${max_children_per_agent}`;
    return refuse('tool_failed', `This agent is at its limit of children (${limit}). ${ADVICE}`);
  }
  if (inTenant >= max_concurrent) {
    const limit = `max_concurrent is ${max_concurrent}`;
    return refuse(
      'tool_failed',
      `The limit of concurrent subagents is reached (${limit}). ${ADVICE}`,
    );
  }
  return ok(undefined);
}
