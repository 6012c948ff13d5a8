import {
  mcpPrefixOf,
  suggest,
  treeOf,
  walk,
  type McpServerConfig,
  type Problem,
  type Snapshot,
} from '#config';
import type { ToolSpec } from '#contracts';
import { matchesAny, namesBridgedTools } from './entries.ts';
import { levelsOf } from './levels.ts';
import { covers } from './mcp-grants.ts';
import { ruleMistakes } from './rule-mistakes.ts';
import { readsServerContent } from './server-content.ts';

/**
 * What a tenant's configuration says of MCP tools that their servers do not have. Servers that have
 * listed nothing yet are passed over, and all are warnings, since a server's tools can change.
 */
export function bridgedMistakes(snapshot: Snapshot, all: readonly ToolSpec[]): Problem[] {
  const bridged = all.filter(({ upstream }) => upstream);
  const { tenant, config } = snapshot;
  const found = Object.entries(config.mcp_servers).flatMap(([name, server]) => {
    const tools = bridged.filter(({ upstream }) => upstream?.server === name);
    if (tools.length === 0) return [];
    const prefix = `${mcpPrefixOf(name, server)}__`;
    return [
      ...inGrants(['tenants', tenant, 'mcp_servers', name], server, tools),
      ...inEntries(snapshot, prefix, bridged),
    ];
  });
  return [...found, ...inRules(snapshot, all)].map((each) => ({ ...each, warning: true }));
}

const unmatched = (entry: string, names: string[]): string =>
  `is ${JSON.stringify(entry)}, which matches none of the server's tools. ${suggest(entry, names)}`;

function* inGrants(path: string[], server: McpServerConfig, tools: ToolSpec[]): Generator<Problem> {
  const names = tools.map(({ name, upstream }) => upstream?.tool ?? name);
  for (const section of ['agent_grants', 'user_grants'] as const) {
    for (const [holder, grant] of Object.entries(server[section])) {
      for (const list of ['tool_allow', 'tool_deny'] as const) {
        for (const [index, entry] of (grant[list] ?? []).entries()) {
          if (readsServerContent({ name: entry })) continue;
          if (tools.some((tool) => covers([entry], tool))) continue;
          const place = [...path, section, holder, list, String(index)];
          yield { path: place, message: unmatched(entry, names) };
        }
      }
    }
  }
}

function* inEntries(
  { tenant, config }: Snapshot,
  prefix: string,
  tools: readonly ToolSpec[],
): Generator<Problem> {
  const names = tools.map(({ name }) => name);
  for (const [path, { value, node }] of walk(treeOf({ tenants: { [tenant]: config } }))) {
    if (!node.tool_entry || typeof value !== 'string' || !value.startsWith(prefix)) continue;
    if (tools.some((tool) => matchesAny([value], tool))) continue;
    yield { path, message: unmatched(value, names) };
  }
}

function* inRules(snapshot: Snapshot, all: readonly ToolSpec[]): Generator<Problem> {
  const ofAgents = Object.keys(snapshot.config.agents).map((id) => levelsOf(snapshot, id).slice(2));
  for (const { policy, source } of [...levelsOf(snapshot, '').slice(1), ...ofAgents.flat()]) {
    for (const { name, tools: entries, when } of policy.rules) {
      if (!entries.some(namesBridgedTools)) continue;
      const tools = all.filter((tool) => matchesAny(entries, tool));
      const path = [...source, 'rules', name, 'when'];
      for (const { message } of ruleMistakes(when, tools)) yield { path, message };
    }
  }
}
