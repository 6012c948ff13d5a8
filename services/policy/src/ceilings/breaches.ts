import {
  agentOf,
  mcpPrefixOf,
  own,
  pathKey,
  same,
  type Path,
  type Problem,
  type Snapshot,
} from '#config';
import type { Ceilings } from './ceilings.ts';
import {
  FORBID,
  type Limit,
  LIMITS,
  limitsInForce,
  listOf,
  pick,
  platformLimits,
} from './limits.ts';

/** A place where a tenant is looser than the master lets it be. */
export interface Breach {
  /** Inside the tenant. */
  path: Path;
  found: unknown;
  /** What, written there, would end it. */
  remedy: unknown;
  what: string;
}

/** A limit as it holds for the tenant, or for one agent. */
interface Reading {
  limit: Limit;
  agentId: string;
  path: Path;
  value: unknown;
  /** Whether an agent only has what its tenant has. */
  isInherited: boolean;
}

const levelPath = (agentId: string): Path => (agentId === '' ? [] : ['agents', agentId]);

const levelsOf = ({ config }: Snapshot): string[] => ['', ...Object.keys(config.agents)];

const abovePlatform = (bound: unknown): string => `is above the platform's limit of ${show(bound)}`;

const show = (value: unknown): string => JSON.stringify(value);

function* readingsOf(snapshot: Snapshot): Generator<Reading> {
  const ofTenant = limitsInForce(snapshot);
  for (const agentId of levelsOf(snapshot)) {
    const inForce = limitsInForce(snapshot, agentId);
    for (const limit of LIMITS) {
      const value = pick(inForce, limit.path);
      const isInherited = agentId !== '' && same(value, pick(ofTenant, limit.path));
      yield { limit, agentId, path: [...levelPath(agentId), ...limit.path], value, isInherited };
    }
  }
}

/** Judges the values in force, so that neither a removed key nor an override gets past. */
export function* breachesOf(snapshot: Snapshot, ceilings: Ceilings): Generator<Breach> {
  const platform = platformLimits(snapshot);
  for (const { limit, path, value: found, isInherited } of readingsOf(snapshot)) {
    const ownCeiling = own(ceilings, pathKey(path));
    if (isInherited && ownCeiling === undefined) continue;
    const ceiling = ownCeiling ?? own(ceilings, pathKey(limit.path));
    const remedy = ceiling ?? (limit.isCapped ? pick(platform, limit.path) : found);
    if (limit.isWithin(found, remedy)) continue;
    const lifting = `would be ${show(found) ?? 'unset'}, and a master key set it to ${show(remedy)}`;
    yield { path, found, remedy, what: ceiling === undefined ? abovePlatform(remedy) : lifting };
  }
  for (const agentId of levelsOf(snapshot)) yield* liftedForbids(snapshot, agentId, ceilings);
}

function* liftedForbids(
  snapshot: Snapshot,
  agentId: string,
  ceilings: Ceilings,
): Generator<Breach> {
  const path = [...levelPath(agentId), ...FORBID];
  const { forbid } = (agentOf(snapshot, agentId) ?? snapshot.config).tools;
  const inForce = [...snapshot.config.tools.forbid, ...forbid];
  const found = listOf(own(ceilings, pathKey(path))).filter((entry) => !inForce.includes(entry));
  const what = `would lose ${found.join(', ')}, which a master key put there`;
  if (found.length > 0) yield { path, found, remedy: [...forbid, ...found], what };
}

/** What an administrator's change loosens. A breach that it merely leaves alone is not its doing. */
export function loosenings(before: Snapshot, after: Snapshot, ceilings: Ceilings): Problem[] {
  const earlier = new Map(
    [...breachesOf(before, ceilings)].map(({ path, found }) => [pathKey(path), [found]]),
  );
  const fresh = [...breachesOf(after, ceilings)].filter(
    ({ path, found }) => !same(earlier.get(pathKey(path)), [found]),
  );
  const found = [...raises(before, after), ...fresh, ...renamings(before, after, ceilings)];
  return [...new Map(found.map((each) => [pathKey(each.path), each])).values()].map(
    ({ path, what }) => ({
      path: ['tenants', after.tenant, ...path],
      message: `needs a master key, since it ${what}`,
    }),
  );
}

type Finding = Pick<Breach, 'path' | 'what'>;

/** What the master gave beyond the platform's limit can be given up, but not taken back. */
function* raises(before: Snapshot, after: Snapshot): Generator<Finding> {
  const platform = platformLimits(after);
  const earlier = new Map([...readingsOf(before)].map(({ path, value }) => [pathKey(path), value]));
  for (const { limit, path, value, isInherited } of readingsOf(after)) {
    if (!limit.isCapped || isInherited) continue;
    const cap = pick(platform, limit.path);
    const bounds = [cap, ...[path, limit.path].map((each) => earlier.get(pathKey(each)) ?? cap)];
    if (!bounds.some((bound) => limit.isWithin(value, bound))) {
      yield { path, what: abovePlatform(cap) };
    }
  }
}

/** `forbid` goes by a tool's name, so a new prefix would bring a forbidden tool back. */
function* renamings(before: Snapshot, after: Snapshot, ceilings: Ceilings): Generator<Finding> {
  const lists = Object.entries(ceilings).filter(([key]) => key.endsWith(pathKey(FORBID)));
  const entries = [...before.platform.tools.forbid, ...lists.flatMap(([, list]) => listOf(list))];
  for (const [name, server] of Object.entries(after.config.mcp_servers)) {
    const earlier = own(before.config.mcp_servers, name) ?? { ...server, tool_prefix: undefined };
    const [from, to] = [`${mcpPrefixOf(name, earlier)}__`, `${mcpPrefixOf(name, server)}__`];
    const entry = entries.find((each) => mayCover(each, from) && !mayCover(each, to));
    const what = `renames tools that a master key forbade as ${entry}`;
    if (entry !== undefined) yield { path: ['mcp_servers', name, 'tool_prefix'], what };
  }
}

const mayCover = (entry: string, prefix: string): boolean =>
  entry.startsWith(prefix) || (entry.includes('*') && prefix.startsWith(entry.split('*')[0] ?? ''));
