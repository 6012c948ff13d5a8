import { agentOf, settingsFor, suggest, type Snapshot } from '#config';
import { Fault, type EffectiveSettings, type ToolSpec } from '#contracts';
import { withDefaults } from '../checks/settings.ts';

/** With no agent, what an agent that has no settings of its own would get. */
export function effectiveSettings(
  snapshot: Snapshot,
  agentId: string,
  tools: readonly ToolSpec[],
): EffectiveSettings[] {
  if (agentId !== '' && !agentOf(snapshot, agentId)) {
    const hint = suggest(agentId, Object.keys(snapshot.config.agents));
    throw new Fault('not_found', `There is no agent ${JSON.stringify(agentId)}. ${hint}`);
  }
  return tools.flatMap(({ name, settings: schema }) => {
    if (!schema) return [];
    const { value, tier } = settingsFor(snapshot, agentId, name);
    return { tool: name, tier, value: withDefaults(value, schema), schema };
  });
}
