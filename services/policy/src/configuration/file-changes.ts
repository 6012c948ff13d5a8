import { carryOver, diff, same, valueAt, withValue, type Path } from '#config';
import type { JsonObject } from '#contracts';
import { asFile, partOf, PLATFORM, scopesOf, tenantsOf, withPart } from './scope.ts';

const OPENING_LISTS = ['network.allow_private', 'tools.also_allow'];

export const withTenantsOf = (document: JsonObject, file: JsonObject): JsonObject =>
  Object.entries(tenantsOf(file)).reduce(
    (whole, [tenant, part]) => withPart(whole, tenant, part),
    document,
  );

export const removedPaths = (before: JsonObject, after: JsonObject): Path[] =>
  diff(before, after)
    .filter(({ action }) => action === 'removed')
    .map(({ path }) => path);

/** What a tenant has and its part of the file does not name. */
export const leftOut = (document: JsonObject, file: JsonObject): Path[] =>
  removedPaths(document, withTenantsOf(document, file));

export const droppedFromPlatform = (
  document: JsonObject,
  earlier: JsonObject,
  file: JsonObject,
): Path[] =>
  removedPaths(partOf(earlier, PLATFORM) ?? {}, partOf(file, PLATFORM) ?? {}).filter(
    (path) => valueAt(document, path) !== undefined,
  );

/** What the file has dropped stays without `prune`, unless it opened something up. */
export function withChanges(
  stored: JsonObject,
  earlier: JsonObject,
  file: JsonObject,
  prune: boolean,
): JsonObject {
  const changed = scopesOf(file).reduce((document, scope) => {
    const only = (whole: JsonObject): JsonObject => asFile(scope, partOf(whole, scope));
    const prunes = prune && scope !== PLATFORM;
    // A tenant that is new to the file has no edits yet, and is pruned as by any apply.
    const since = prunes && !partOf(earlier, scope) ? stored : earlier;
    const sides = { earlier: only(since), later: only(file), stored: only(stored) };
    const part = partOf(carryOver(sides, prunes), scope);
    return part ? withPart(document, scope, part) : document;
  }, stored);
  return removedPaths(earlier, file)
    .filter((path) => opensUp(path, valueAt(earlier, path)) && valueAt(changed, path) !== undefined)
    .reduce((document, path) => {
      const left = without(valueAt(document, path), valueAt(earlier, path));
      return withValue(document, path, left);
    }, changed);
}

/** What is left of a stored value, once the part that the file gave is taken away. */
function without(stored: unknown, given: unknown): unknown {
  if (same(stored, given)) return undefined;
  if (!Array.isArray(stored) || !Array.isArray(given)) return stored;
  return stored.filter((item) => !given.includes(item));
}

function opensUp(path: Path, value: unknown): boolean {
  const [section, key = ''] = path.slice(-2);
  if (section === 'shell_deny_groups') return value === false;
  if (section !== 'sandbox') return OPENING_LISTS.includes(`${section}.${key}`);
  if (key === 'read_paths' || key === 'allowed_domains') return !same(value, []);
  return key === 'backend' ? value === 'host' : key === 'network_enabled' && value === true;
}
