import {
  agentOf,
  type Budget,
  documentParserFor,
  limitsFor,
  moneyOf,
  own,
  quotasFor,
  sandboxFor,
  settingsFor,
  subagentLimitsFor,
  tenantSchema,
  type Path,
  type Snapshot,
} from '#config';
import { builtinTools, isJsonObject, type JsonObject } from '#contracts';
import { containerTimeoutFor, localTimeoutFor } from '#policy-engine';
import { withDefaults } from '../checks/settings.ts';

/** A key that bounds what a tenant may use. */
export interface Limit {
  /** Inside a level: the platform, a tenant or an agent. */
  path: Path;
  isWithin: (value: unknown, bound: unknown) => boolean;
  /** Whether the platform's value is a ceiling too, and not just what tenants start from. */
  isCapped: boolean;
}

const bySize =
  (sizeOf: (value: unknown) => number): Limit['isWithin'] =>
  (value, bound) =>
    sizeOf(value) <= sizeOf(bound);

const atMost = bySize((value) => Number(value ?? Infinity));
const atMostUnlessZero = bySize((value) => Number(value) || Infinity);
const inOrder = (...tightestFirst: unknown[]): Limit['isWithin'] =>
  bySize((value) => tightestFirst.indexOf(value));

export const listOf = (value: unknown): string[] => (Array.isArray(value) ? value : []);

/** A file may leave out whose budget it is. */
const budgetsIn = (value: unknown): Budget[] => tenantSchema.shape.budgets.parse(value);

const keepsBudgets: Limit['isWithin'] = (value, bound) =>
  budgetsIn(bound).every(({ per, period, amount }) =>
    budgetsIn(value).some(
      (each) =>
        each.per === per && each.period === period && moneyOf(each.amount) <= moneyOf(amount),
    ),
  );

const limitsOf =
  (isCapped: boolean) =>
  (section: string, keys: string[], isWithin = atMost): Limit[] =>
    keys.map((key) => ({ path: [...section.split('.'), key], isWithin, isCapped }));
const [capped, uncapped] = [limitsOf(true), limitsOf(false)];

export const LIMITS: Limit[] = [
  ...capped('tools', ['rate_limit_per_hour', 'tenant_rate_limit_per_hour'], atMostUnlessZero),
  ...capped('tools', ['max_concurrent_calls', 'approval_ttl_hours']),
  ...capped('quotas', ['disk_mb', 'workspace_disk_mb', 'journal_mb_per_day', 'sandbox_memory_mb']),
  ...capped('sandbox', ['memory_mb', 'cpus', 'max_processes', 'max_output_bytes', 'timeout_sec']),
  ...capped('sandbox', ['idle_hours', 'max_age_days']),
  ...capped('sandbox', ['tmpfs_size_mb'], atMostUnlessZero),
  ...capped('subagents', ['max_concurrent', 'max_spawn_depth', 'max_children_per_agent']),
  ...capped('subagents', ['max_iterations', 'max_retries']),
  ...uncapped('sandbox', ['workspace_access'], inOrder('none', 'ro', 'rw')),
  ...uncapped('sandbox', ['network_enabled'], inOrder(false, true)),
  ...uncapped('sandbox', ['read_only_root'], inOrder(true, false)),
  ...uncapped('sandbox', ['backend'], (value, bound) =>
    bound === 'kubernetes' ? value === bound : value !== 'host' || bound === 'host',
  ),
  ...uncapped('sandbox', ['read_paths', 'allowed_domains'], (entries, bound) =>
    listOf(entries).every((entry) => listOf(bound).includes(entry)),
  ),
  // The platform's budgets hold beside a tenant's, which so cannot lift them.
  { path: ['budgets'], isWithin: keepsBudgets, isCapped: false },
  ...uncapped('cron', ['max_retries']),
  ...uncapped('tools.wait', ['max_ms']),
  ...uncapped('tools.document_parser', ['max_pages', 'timeout_sec']),
  ...uncapped('settings.exec', ['timeout_seconds']),
  ...uncapped('settings.knowledge_graph_search', ['max_depth', 'max_results']),
  ...uncapped('settings.knowledge_graph_search', ['max_relations', 'max_direct_links']),
];

export const FORBID: Path = ['tools', 'forbid'];

const LIMITED_TOOLS = new Set(
  LIMITS.flatMap(({ path: [section, tool] }) => (section === 'settings' ? [tool] : [])),
);

export const pick = (level: unknown, path: Path): unknown =>
  path.reduce((value, key) => (isJsonObject(value) ? own(value, key) : undefined), level);

/** A tool's entry wins whole, so it sets the keys that it leaves out as well. */
export function filledSettings(entryOf: (tool: string) => unknown): JsonObject {
  const entries = builtinTools().flatMap(({ name, settings: schema }) => {
    const entry = LIMITED_TOOLS.has(name) && entryOf(name);
    return schema && isJsonObject(entry) ? [[name, withDefaults(entry, schema)]] : [];
  });
  return Object.fromEntries(entries);
}

/** What holds for an agent, or with no agent for the tenant, in the shape of a level. */
export function limitsInForce(snapshot: Snapshot, agentId = ''): JsonObject {
  const { platform, config } = snapshot;
  const agent = agentOf(snapshot, agentId);
  return {
    tools: {
      ...limitsFor(snapshot),
      wait: { ...platform.tools.wait, ...config.tools.wait, ...agent?.tools.wait },
      document_parser: documentParserFor(snapshot),
    },
    quotas: quotasFor(snapshot),
    budgets: config.budgets,
    // A timeout counts as the most that a call can ask for, so taking it away raises it.
    sandbox: {
      ...sandboxFor(snapshot, agentId),
      timeout_sec: containerTimeoutFor(snapshot, agentId).secondsMax,
    },
    subagents: subagentLimitsFor(snapshot, agentId),
    cron: { ...platform.cron, ...config.cron },
    settings: {
      ...filledSettings((tool) => settingsFor(snapshot, agentId, tool).value),
      exec: { timeout_seconds: localTimeoutFor(snapshot, agentId).secondsMax },
    },
  };
}

export const platformLimits = (snapshot: Snapshot): JsonObject =>
  limitsInForce({ ...snapshot, config: tenantSchema.parse({}) });
