import { pathKey, same, type Path } from '#config';
import { isJsonObject, type JsonObject } from '#contracts';
import { filledSettings, FORBID, LIMITS, listOf, pick } from './limits.ts';

/** The limits and `forbid` lists that a master key wrote for a tenant, by `pathKey` inside it. */
export type Ceilings = Record<string, unknown>;

/** Each place in a tenant that can hold a ceiling, with what is written there, if anything. */
export type Written = Map<string, unknown>;

const PLACES = [FORBID, ...LIMITS.map(({ path }) => path)];

export function writtenIn(tenant: JsonObject | undefined): Written {
  const agents = Object.entries(tenant?.agents ?? {});
  const levels: [Path, unknown][] = [
    [[], tenant],
    ...agents.map(([id, agent]): [Path, unknown] => [['agents', id], agent]),
  ];
  const written: Written = new Map();
  for (const [at, level] of levels) {
    if (!isJsonObject(level)) continue;
    const settings = filledSettings((tool) => pick(level, ['settings', tool]));
    const filled = { ...level, settings };
    for (const path of PLACES) written.set(pathKey([...at, ...path]), pick(filled, path));
  }
  return written;
}

/**
 * The ceilings after a master's change: what it altered, and what it `stated` again. Whatever it
 * only left in place stays its writer's, so that an administrator's own limit is theirs to lift.
 */
export function ceilingsAfter(
  ceilings: Ceilings,
  before: Written,
  after: Written,
  stated: Written = new Map(),
): Ceilings {
  const next = new Map(Object.entries(ceilings));
  for (const key of new Set([...before.keys(), ...after.keys()])) {
    const [earlier, later] = [before.get(key), after.get(key)];
    // An agent that the master adds or removes takes no ceiling over from its namesake.
    if (!before.has(key) || !after.has(key)) next.delete(key);
    if (key.endsWith(pathKey(FORBID))) {
      next.set(key, forbiddenAfter([next.get(key), earlier, later, stated.get(key)].map(listOf)));
    } else if (!same(earlier, later) || (later !== undefined && same(stated.get(key), later))) {
      next.set(key, later);
    }
  }
  return Object.fromEntries([...next].filter(([, value]) => value !== undefined));
}

/** A list is shared with the tenant's administrators, so each entry has its own writer. */
function forbiddenAfter([held = [], earlier = [], later = [], stated = []]: string[][]): unknown {
  const staying = held.filter((entry) => later.includes(entry) || !earlier.includes(entry));
  const written = later.filter((entry) => stated.includes(entry) || !earlier.includes(entry));
  const entries = [...new Set([...staying, ...written])];
  return entries.length > 0 ? entries : undefined;
}
