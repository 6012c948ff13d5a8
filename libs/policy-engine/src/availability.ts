import type { Snapshot } from '#config';
import type { CallContext, Caller, DecisionStep, ToolSpec } from '#contracts';
import { runAllowPipeline } from './allow-pipeline.ts';
import { step } from './decision.ts';
import { matchesAny, removingEntryFor } from './entries.ts';
import { GATES } from './gates.ts';
import { type Level, levelsOf } from './levels.ts';
import { asToolOf, readsServerContent } from './server-content.ts';

export interface Availability {
  /** The step that keeps the tool from the caller, if one does. */
  removal?: DecisionStep;
  steps: DecisionStep[];
}

/** Whether the caller may have the tool at all. It is the half of `decide` that listing needs. */
export function availability(caller: Caller, tool: ToolSpec, snapshot: Snapshot): Availability {
  for (const gate of GATES) {
    const removal = gate(caller, tool, snapshot);
    if (removal) return { removal, steps: [removal] };
  }
  const own = byLists(caller.context, tool, snapshot);
  if (own.removal) return own;
  for (const origin of caller.origins ?? []) {
    const inherited = byLists(origin, tool, snapshot).removal;
    if (!inherited) continue;
    const detail = `The call that started this run could not use it: ${inherited.detail}`;
    const removal = step('origin', 'removed', detail, inherited.source);
    return { removal, steps: [...own.steps, removal] };
  }
  if (!readsServerContent(tool) || serversOpenTo(caller, tool.name, snapshot).length > 0)
    return own;
  const removal = step('mcp_grant', 'removed', `No MCP server lets this caller use ${tool.name}.`);
  return { removal, steps: [...own.steps, removal] };
}

/** The MCP servers on which the caller may use `mcp_resources` or `mcp_prompts`, sorted by name. */
export const serversOpenTo = (caller: Caller, name: string, snapshot: Snapshot): string[] =>
  Object.keys(snapshot.config.mcp_servers)
    .filter((server) => !availability(caller, asToolOf(server, name, snapshot), snapshot).removal)
    .sort();

function byLists(context: CallContext, tool: ToolSpec, snapshot: Snapshot): Availability {
  const levels = levelsOf(snapshot, context.agent_id);
  const steps: DecisionStep[] = [];
  const removal = runAllowPipeline(levels, context, tool, steps);
  const final = forbidden(levels, tool) ?? notRequested(context, tool);
  return final ? { removal: final, steps: [...steps, final] } : { removal, steps };
}

function forbidden(levels: readonly Level[], tool: ToolSpec): DecisionStep | undefined {
  for (const { name, policy, source } of levels) {
    const entry = removingEntryFor(policy.forbid, tool);
    if (entry === undefined) continue;
    const detail = `${tool.name} matches "${entry}" in the forbid list of the ${name}.`;
    return step('forbid', 'removed', detail, [...source, 'forbid']);
  }
  return undefined;
}

const notRequested = ({ allow }: CallContext, tool: ToolSpec): DecisionStep | undefined =>
  allow.length > 0 && !matchesAny(allow, tool)
    ? step('request_allow', 'removed', `${tool.name} is not in this request's allow list.`)
    : undefined;
