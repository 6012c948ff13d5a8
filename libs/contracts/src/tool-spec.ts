import type { JsonObject, ServiceName } from '#wire';
import type { ToolUpstream } from './generated/internal-hosts.ts';

export const CAPABILITIES = ['read-only', 'mutating', 'async', 'mcp-bridged'] as const;
export type Capability = (typeof CAPABILITIES)[number];

/** How a tool asks to be offered and run. Every trait is optional. */
export interface ToolTraits {
  /** Other names that a call or a policy entry may use. */
  aliases?: string[];
  /** Offered only on these channels. */
  channels?: string[];
  /** Offered only to an agent that has this. */
  requires?: 'team' | 'links' | 'skill_evolve' | 'mcp';
  /** Arguments that hold workspace paths, which are normalised before a rule sees them. */
  paths?: string[];
  /** Spends its time waiting, so it holds no slot and runs alone in a batch. */
  waits?: boolean;
  /** Keeps its own progress under the call's record id, so another host may carry on with it. */
  resumable?: boolean;
  /** Runs in the gateway, changes nothing and asks no provider, so it may run before it is recorded. */
  pure?: boolean;
}

/** All that is known about a tool apart from its code. */
export interface ToolSpec extends ToolTraits {
  name: string;
  description: string;
  /** JSON Schema of the arguments. */
  parameters: JsonObject;
  /** JSON Schema of the structured result, where an MCP server gives one. */
  output?: JsonObject;
  /** JSON Schema of the tool's entry under `settings`. */
  settings?: JsonObject;
  capability: Capability;
  /** Whether the capability was guessed from the name. Only a declared one earns parallel runs. */
  inferred?: boolean;
  /** Names without the `group:` prefix. */
  groups: string[];
  source: 'builtin' | 'custom' | 'mcp';
  host: ServiceName;
  /** The longest that a call may take. A tool may keep to a shorter limit of its own. */
  timeout_ms: number;
  upstream?: ToolUpstream;
}
