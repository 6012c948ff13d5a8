import { diff, maskSensitive, showPath, valueAt, type Difference } from '#config';
import type { ConfigChange, JsonObject } from '#contracts';
import type { Changes } from './scope.decider.ts';
import { asFile, partOf, scopeOfPath } from './scope.ts';

export const CHANGES_LISTED_MAX = 500;
const VALUE_BYTES_MAX = 4 * 1024;
const VALUES_BYTES_MAX = 192 * 1024;

/** Compares the real values, so that a new secret counts as a change, and shows masked ones. */
export function describeChanges(
  before: JsonObject,
  after: JsonObject,
  effects: ConfigChange[] = [],
): Changes {
  const differences = diff(before, after).flatMap((difference) => itemise(difference, after));
  const masked = { before: maskSensitive(before), after: maskSensitive(after) };
  let bytesLeft = VALUES_BYTES_MAX;
  const unlessLong = (value: unknown): unknown => {
    const bytes = Buffer.byteLength(JSON.stringify(value ?? null));
    if (bytes > Math.min(VALUE_BYTES_MAX, bytesLeft)) return undefined;
    bytesLeft -= bytes;
    return value;
  };
  const changes = differences.slice(0, CHANGES_LISTED_MAX).map(({ path, action }) => ({
    path: showPath(path),
    action,
    before: unlessLong(valueAt(masked.before, path)),
    after: unlessLong(valueAt(masked.after, path)),
  }));
  const others = effects.slice(0, CHANGES_LISTED_MAX - changes.length).map((effect) => ({
    ...effect,
    before: unlessLong(effect.before),
    after: unlessLong(effect.after),
  }));
  const listed = [...changes, ...others];
  return { changes: listed, changes_omitted: differences.length + effects.length - listed.length };
}

/** A new tenant is too much to review as one value, so its parts are listed. */
function itemise(difference: Difference, after: JsonObject): Difference[] {
  const { path, action } = difference;
  if (action !== 'added' || path.length !== 2 || path[0] !== 'tenants') return [difference];
  const tenant = scopeOfPath(path);
  const parts = diff(asFile(tenant, {}), asFile(tenant, partOf(after, tenant)));
  return parts.length > 0 ? parts : [difference];
}
