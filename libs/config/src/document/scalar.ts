import { headOf, ok, refuse, type Result } from '#contracts';
import { suggest } from './problem.ts';
import type { SchemaNode } from './schema-node.ts';

const BOOLEANS = new Map<string, boolean>([
  ...['true', 'yes', 'y', 'on', '1'].map((word) => [word, true] as const),
  ...['false', 'no', 'n', 'off', '0'].map((word) => [word, false] as const),
]);
const NUMBER = /^[+-]?\d+(_\d{3})*(\.\d+)?$/;
const UNSTORABLE = /\0|\p{Surrogate}/u;
const SHOWN_LENGTH_MAX = 40;

export const isStorable = (text: string): boolean => !UNSTORABLE.test(text);

/** Reads a value as the type that its place needs. `typed` is how a file spelled it, unquoted. */
export function readScalar(
  value: string | number | boolean,
  node: SchemaNode,
  typed?: string,
): Result<unknown> {
  const text = typed ?? String(value);
  if (!isStorable(text)) return mistake('holds a NUL character or half of a surrogate pair');
  switch (node.type) {
    case 'string':
      return readText(value, node, typed);
    case 'boolean': {
      const flag = BOOLEANS.get(text.trim().toLowerCase());
      return flag === undefined ? mistake(`must be true or false, not ${show(text)}`) : ok(flag);
    }
    case 'integer':
    case 'number':
      if (typeof value === 'number' && Number.isFinite(value)) return ok(value);
      if (NUMBER.test(text.trim())) return ok(Number(text.replaceAll('_', '')));
      return mistake(`must be a plain number such as 1500, not ${show(text)}`);
    default:
      return ok(value);
  }
}

function readText(
  value: string | number | boolean,
  node: SchemaNode,
  typed?: string,
): Result<string> {
  if (typed === undefined && Number.isInteger(value) && !Number.isSafeInteger(value)) {
    return mistake('is a number too long to keep its digits. Put it in quotes');
  }
  const text = typed ?? String(value);
  if (node.tool_entry) return ok(text.trim());
  const choices = (node.enum ?? (node.const === undefined ? [] : [node.const])).map(String);
  if (choices.length === 0) return ok(text);
  // Tools that follow YAML 1.1 save `off` as false.
  const word = value === false ? 'off' : text.trim().toLowerCase();
  const choice = choices.find((each) => each.toLowerCase() === word);
  return choice ? ok(choice) : mistake(`cannot be ${show(text)}. ${suggest(text, choices)}`);
}

const show = (text: string): string => JSON.stringify(headOf(text, SHOWN_LENGTH_MAX));

const mistake = (message: string): Result<never> => refuse('bad_request', message);
