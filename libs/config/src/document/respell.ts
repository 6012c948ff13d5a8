import { isJsonObject, type JsonObject } from '#contracts';
import type { Path } from './path.ts';
import type { SchemaNode } from './schema-node.ts';

/** One key of an object: where it belongs, and where it was written. */
export interface Member {
  target: Path;
  written: Path;
  value: unknown;
}

const snakeCase = (key: string): string =>
  key
    .replace(/(?<=[a-z0-9])[A-Z]/g, '_$&')
    .replaceAll('-', '_')
    .toLowerCase();

/** Lists an object's keys under the names that the schema has for them. */
export function respell(object: JsonObject, node: SchemaNode): Member[] {
  const moves = new Map(Object.entries(node.spellings ?? {}));
  const known = [...Object.keys(node.properties ?? {}), ...(node.propertyNames?.enum ?? [])];
  const isKnown = (name: string): boolean => known.includes(name) || moves.has(name);

  return Object.entries(object).flatMap(([key, value]): Member[] => {
    const name = snakeCase(key);
    const target = moves.get(name) ?? (isKnown(name) && !known.includes(key) ? name : key);
    const member = {
      target: moves.has(name) ? target.split('.') : [target],
      written: [key],
      value,
    };
    if (moves.size === 0 || !isJsonObject(value)) return [member];

    const moved: Member[] = [];
    const staying = Object.entries(value).filter(([innerKey, inner]) => {
      const inside = snakeCase(innerKey);
      const move = moves.get(`${name}.${inside}`) ?? moves.get(`${target}.${inside}`);
      if (move) moved.push({ target: move.split('.'), written: [key, innerKey], value: inner });
      return !move;
    });
    const isEmptied = moved.length > 0 && staying.length === 0;
    return isEmptied ? moved : [{ ...member, value: Object.fromEntries(staying) }, ...moved];
  });
}
