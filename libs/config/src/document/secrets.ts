import { isJsonObject, type JsonObject } from '#contracts';
import { MASK } from '../snapshot/secret-path.ts';
import type { Path } from './path.ts';
import { branchOf } from './schema-node.ts';
import { mapChildren, treeOf, type Tree } from './tree.ts';

export interface Secret {
  path: Path;
  value: string;
  /** An entry of kind `value`: encrypted like the rest, but shown to administrators. */
  visible: boolean;
}

/** A copy with each secret replaced. Undefined drops the secret, with whatever needs it. */
export const mapSecrets = (
  document: JsonObject,
  map: (secret: Secret) => string | undefined,
): JsonObject => mapTree(treeOf(document), [], map) as JsonObject;

function mapTree(tree: Tree, path: Path, map: (secret: Secret) => string | undefined): unknown {
  const { value, node } = tree;
  if (typeof value === 'string' && branchOf(node, value).secret) {
    return map({ path, value, visible: false });
  }
  if (node.secret_entry && isJsonObject(value) && typeof value.value === 'string') {
    const mapped = map({ path, value: value.value, visible: value.kind === 'value' });
    return mapped === undefined ? undefined : { ...value, value: mapped };
  }
  let lostOwnSecret = false;
  const mapped = mapChildren(tree, (child, key) => {
    const result = mapTree(child, [...path, key], map);
    lostOwnSecret ||= result === undefined && Boolean(child.node.secret && node.properties);
    return result;
  });
  return lostOwnSecret ? undefined : mapped;
}

export function secretsOf(document: JsonObject): Secret[] {
  const secrets: Secret[] = [];
  mapSecrets(document, (secret) => {
    secrets.push(secret);
    return secret.value;
  });
  return secrets;
}

/** As stored, and as sent to services. */
export const maskAll = (document: JsonObject): JsonObject => mapSecrets(document, () => MASK);

/** As shown to administrators. */
export const maskSensitive = (document: JsonObject): JsonObject =>
  mapSecrets(document, ({ value, visible }) => (visible ? value : MASK));
