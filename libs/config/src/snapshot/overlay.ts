import { Fault, type JsonObject } from '#contracts';
import type { AgentConfig } from '../schema/agent.schema.ts';
import {
  LIMIT_DEFAULTS,
  QUOTA_DEFAULTS,
  type Limits,
  type Quotas,
} from '../schema/limits.schema.ts';
import { MEMORY_DEFAULTS, type MemoryConfig } from '../schema/memory.schema.ts';
import { DOCUMENT_PARSER_DEFAULTS, type DocumentParserConfig } from '../schema/providers.schema.ts';
import { SUBAGENT_DEFAULTS, type SubagentLimits } from '../schema/runs.schema.ts';
import { SANDBOX_DEFAULTS, type SandboxConfig } from '../schema/sandbox.schema.ts';
import { SHELL_DENY_GROUPS, type ShellDenyGroup } from '../schema/shell.schema.ts';
import type { TeamConfig } from '../schema/team.schema.ts';
import { UNDO_DEFAULTS, type UndoConfig } from '../schema/undo.schema.ts';
import type { Budget } from '../schema/usage.schema.ts';
import type { Snapshot } from './snapshot.ts';

export type SettingsTier = 'agent' | 'tenant' | 'platform' | 'default';

const ALL_DENIED = Object.fromEntries(SHELL_DENY_GROUPS.map((group) => [group, true])) as Record<
  ShellDenyGroup,
  boolean
>;

/** Looks up a key that a caller chose, which may be `constructor` or `__proto__`. */
export function own<Value>(
  record: Record<string, Value> | undefined,
  key: string,
): Value | undefined {
  return record !== undefined && Object.hasOwn(record, key) ? record[key] : undefined;
}

export const agentOf = (snapshot: Snapshot, agentId: string): AgentConfig | undefined =>
  own(snapshot.config.agents, agentId);

export function requireKnownAgent(snapshot: Snapshot, agentId: string): void {
  if (agentOf(snapshot, agentId)) return;
  throw new Fault('unknown_agent', `The tenant ${snapshot.tenant} has no agent "${agentId}".`);
}

/** An agent is in at most one team. */
export function teamOf(
  snapshot: Snapshot,
  agentId: string,
): (TeamConfig & { name: string }) | undefined {
  for (const [name, team] of Object.entries(snapshot.config.teams)) {
    if (team.lead === agentId || team.members.includes(agentId)) return { name, ...team };
  }
  return undefined;
}

/** The most specific tier wins whole. The `default` tier is empty: a tool knows its own defaults. */
export function settingsFor(
  snapshot: Snapshot,
  agentId: string,
  toolName: string,
): { value: JsonObject; tier: SettingsTier } {
  const tiers = [
    ['agent', agentOf(snapshot, agentId)?.settings],
    ['tenant', snapshot.config.settings],
    ['platform', snapshot.platform.settings],
  ] as const;
  for (const [tier, settings] of tiers) {
    const value = own(settings, toolName);
    if (value !== undefined) return { value, tier };
  }
  return { value: {}, tier: 'default' };
}

export const sandboxFor = (snapshot: Snapshot, agentId: string): SandboxConfig => ({
  ...SANDBOX_DEFAULTS,
  ...snapshot.platform.sandbox,
  ...snapshot.config.sandbox,
  ...agentOf(snapshot, agentId)?.sandbox,
});

/** Every group, with true for denied. */
export const denyGroupsFor = (
  snapshot: Snapshot,
  agentId: string,
): Record<ShellDenyGroup, boolean> => ({
  ...ALL_DENIED,
  ...snapshot.platform.tools.shell_deny_groups,
  ...snapshot.config.tools.shell_deny_groups,
  ...agentOf(snapshot, agentId)?.shell_deny_groups,
});

export const subagentLimitsFor = (snapshot: Snapshot, agentId: string): SubagentLimits => ({
  ...SUBAGENT_DEFAULTS,
  ...snapshot.platform.subagents,
  ...snapshot.config.subagents,
  ...agentOf(snapshot, agentId)?.subagents,
});

export const memoryFor = (snapshot: Snapshot, agentId: string): MemoryConfig => ({
  ...MEMORY_DEFAULTS,
  ...snapshot.platform.memory,
  ...snapshot.config.memory,
  ...agentOf(snapshot, agentId)?.memory,
});

export const documentParserFor = ({ platform, config }: Snapshot): DocumentParserConfig => ({
  ...DOCUMENT_PARSER_DEFAULTS,
  ...platform.tools.document_parser,
  ...config.tools.document_parser,
});

export function limitsFor({ platform, config }: Snapshot): Limits {
  const limit = (name: keyof Limits): number =>
    config.tools[name] ?? platform.tools[name] ?? LIMIT_DEFAULTS[name];
  return {
    rate_limit_per_hour: limit('rate_limit_per_hour'),
    tenant_rate_limit_per_hour: limit('tenant_rate_limit_per_hour'),
    max_concurrent_calls: limit('max_concurrent_calls'),
    approval_ttl_hours: limit('approval_ttl_hours'),
  };
}

export const quotasFor = ({ platform, config }: Snapshot): Quotas => ({
  ...QUOTA_DEFAULTS,
  ...platform.quotas,
  ...config.quotas,
});

export const undoFor = ({ platform, config }: Snapshot): UndoConfig => ({
  ...UNDO_DEFAULTS,
  ...platform.undo,
  ...config.undo,
});

export const budgetsFor = ({ platform, config }: Snapshot): Budget[] => [
  ...platform.budgets,
  ...config.budgets,
];

export const allowPrivateFor = ({ platform, config }: Snapshot): string[] => [
  ...platform.network.allow_private,
  ...config.network.allow_private,
];

export const baseUrlFor = ({ platform, config }: Snapshot, provider: string): string | undefined =>
  own(config.providers, provider)?.base_url ?? own(platform.providers, provider)?.base_url;
