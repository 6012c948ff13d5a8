import type { CallContext } from './generated/public-tools.ts';

export type JsonObject = Record<string, unknown>;

export const isJsonObject = (value: unknown): value is JsonObject =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

export const CAPABILITIES = ['read-only', 'mutating', 'async', 'mcp-bridged'] as const;
export type Capability = (typeof CAPABILITIES)[number];

export const SERVICE_NAMES = [
  'tool-gateway',
  'policy',
  'secure-cli-exec',
  'mcp-manager',
  'media-workers',
  'team-board',
  'subagent-supervisor',
] as const;
export type ServiceName = (typeof SERVICE_NAMES)[number];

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
}

/** All that is known about a tool apart from its code. */
export interface ToolSpec extends ToolTraits {
  name: string;
  description: string;
  /** JSON Schema of the arguments. */
  parameters: JsonObject;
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
  /** Where a bridged tool comes from, under the server's own name, and whether a pin holds it. */
  upstream?: { server: string; tool: string; held?: boolean };
}

/** Who makes a call. Only `context` comes from the request; the rest is looked up. */
export interface Caller {
  tenant: string;
  context: CallContext;
  /** The tenant's key that made the call. Missing for a master key. */
  key_id?: string;
  /** Set for a subagent. Depth 1 is a child of an ordinary turn. */
  subagent?: { depth: number };
  /** The contexts of the calls that spawned or scheduled this run. Each must allow the tool too. */
  origins?: CallContext[];
}
