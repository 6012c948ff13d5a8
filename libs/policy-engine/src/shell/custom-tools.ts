import type { CustomToolConfig, Snapshot } from '#config';
import { type JsonObject, PREPARATION_SECONDS_MAX, type Result, type ToolSpec } from '#contracts';
import { compileTemplate, renderTemplate, type RenderedCommand } from '#shell-guard';
import { inferCapability } from '#tool-kit';

const specs = new WeakMap<CustomToolConfig, ToolSpec>();
const templates = new WeakMap<CustomToolConfig, ReturnType<typeof compileTemplate>>();

const isOffered = ({ enabled, agent_id }: CustomToolConfig, agentId: string): boolean =>
  enabled && (agent_id ?? agentId) === agentId;

function specOf(tool: CustomToolConfig): ToolSpec {
  const spec = specs.get(tool) ?? {
    name: tool.name,
    description: tool.description,
    parameters: { type: 'object', ...tool.parameters },
    capability: tool.capability ?? inferCapability(tool.name),
    inferred: tool.capability === undefined,
    groups: ['custom'],
    source: 'custom',
    host: 'secure-cli-exec',
    timeout_ms: (tool.timeout_seconds + PREPARATION_SECONDS_MAX) * 1000,
  };
  specs.set(tool, spec);
  return spec;
}

/** The enabled custom tools that are global or the agent's own. Tool policy may still hide some. */
export const customToolsFor = ({ config }: Snapshot, agentId: string): ToolSpec[] =>
  config.custom_tools.filter((tool) => isOffered(tool, agentId)).map(specOf);

/**
 * Whether a custom tool has this built-in tool's name. The tenant then lacks the built-in one, for
 * every agent and under every alias, since its lists and rules mean their own tool by that name.
 */
export const isDisplaced = ({ name }: ToolSpec, { config }: Snapshot): boolean =>
  config.custom_tools.some((tool) => tool.name === name);

export const customToolOf = (
  { config }: Snapshot,
  agentId: string,
  name: string,
): CustomToolConfig | undefined =>
  config.custom_tools.find((tool) => tool.name === name && isOffered(tool, agentId));

/** Both the judge and the runner use this, so what runs is what was judged. */
export function renderCustomTool(
  tool: CustomToolConfig,
  args: JsonObject,
): Result<RenderedCommand> {
  const template = templates.get(tool) ?? compileTemplate(tool.command, tool.parameters);
  templates.set(tool, template);
  return template.ok ? renderTemplate(template.value, args) : template;
}
