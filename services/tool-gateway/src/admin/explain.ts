import { agentOf, type Origins, originOf, showPath, type Snapshot, suggest } from '#config';
import {
  type Caller,
  type DecisionStep,
  type ExplainedStep,
  Fault,
  type ToolExplanation,
  type ToolSpec,
} from '#contracts';
import { availability, levelsOf, matchesAny } from '#policy-engine';

const UNTOUCHED: DecisionStep = {
  step: 'default',
  effect: 'kept',
  detail: 'No profile or list removes it.',
  source: [],
};

export function explain(
  tool: ToolSpec,
  caller: Caller,
  snapshot: Snapshot,
  origins: Origins,
): ToolExplanation {
  const { removal, steps } = availability(caller, tool, snapshot);
  const place = ({ source, ...step }: DecisionStep): ExplainedStep => ({
    ...step,
    path: showPath(source),
    origin: originOf(origins, source),
  });
  const rules = removal ? [] : rulesOver(tool, caller.context.agent_id, snapshot);
  return {
    tool: tool.name,
    available: !removal,
    decisive: place(removal ?? steps.at(-1) ?? UNTOUCHED),
    steps: [...steps, ...rules].map(place),
  };
}

/** For administrators, who may be told the other agents' names. */
export function requireAgentOrSuggest(snapshot: Snapshot, agentId: string): void {
  if (agentOf(snapshot, agentId)) return;
  const hint = suggest(agentId, Object.keys(snapshot.config.agents));
  throw new Fault('unknown_agent', `There is no agent ${JSON.stringify(agentId)}. ${hint}`);
}

export function chooseTools(tools: ToolSpec[], name: string | undefined): ToolSpec[] {
  if (!name) return tools;
  const chosen = tools.filter((tool) => tool.name === name || tool.aliases?.includes(name));
  if (chosen.length > 0) return chosen;
  const hint = suggest(
    name,
    tools.map((tool) => tool.name),
  );
  throw new Fault('unknown_tool', `There is no tool ${JSON.stringify(name)}. ${hint}`);
}

/** Rules need a call's arguments, so they are listed rather than judged. */
function rulesOver(tool: ToolSpec, agentId: string, snapshot: Snapshot): DecisionStep[] {
  return levelsOf(snapshot, agentId).flatMap(({ policy, source }) =>
    policy.rules
      .filter((rule) => matchesAny(rule.tools, tool))
      .map(({ name, when, verdict }) => ({
        step: 'rule',
        effect: verdict,
        detail: `The rule ${name} applies when ${when}`,
        source: [...source, 'rules', name],
      })),
  );
}
