import {
  isMarked,
  markBigint,
  markIntegers,
  reviveBigint,
  unmarkIntegers,
} from './marked-integers.ts';
import type { JsonObject } from './json-object.ts';

/** The fields that hold a call's own data, in our messages and in MCP's. */
const CALL_DATA = ['args', 'arguments', 'structured', 'structuredContent'];
/** The fields that lead to those. */
const CARRIERS = ['calls', 'results', 'result', 'params', 'items'];
const CARRIER_DEPTH_MAX = 4;

type Place = [holder: JsonObject, key: string];

const isContainer = (value: unknown): value is JsonObject =>
  typeof value === 'object' && value !== null;

const isRounded = (value: unknown): boolean =>
  typeof value === 'number' && Math.abs(value) > Number.MAX_SAFE_INTEGER;

const isBigint = (value: unknown): boolean => typeof value === 'bigint';

/** Keeps its own stack, since input may nest deeper than the call stack allows. */
function holds(root: unknown, test: (leaf: unknown) => boolean): boolean {
  if (!isContainer(root)) return test(root);
  const open = [root];
  for (let container = open.pop(); container; container = open.pop()) {
    for (const value of Array.isArray(container) ? container : Object.values(container)) {
      if (isContainer(value)) open.push(value);
      else if (test(value)) return true;
    }
  }
  return false;
}

export const holdsLargeNumber = (value: unknown): boolean =>
  holds(value, (leaf) => isBigint(leaf) || isRounded(leaf));

const parseWithBigints = (text: string): unknown => JSON.parse(markIntegers(text), reviveBigint);

/** `JSON.parse`, but an integer that a number cannot hold becomes a bigint. */
export function parseExactJson(text: string): unknown {
  const value: unknown = JSON.parse(text);
  return holds(value, isRounded) ? parseWithBigints(text) : value;
}

/**
 * Exact in a call's arguments and structured result. Any other number stays a number, because
 * schemas are full of bounds such as 2^63, and go to code that knows no bigint.
 */
export function parseMessage(text: string): unknown {
  const message: unknown = JSON.parse(text);
  const places = callDataIn(message);
  if (!places.some(([holder, key]) => holds(holder[key], isRounded))) return message;
  const exact = callDataIn(parseWithBigints(text)).map(([holder, key]) => holder[key]);
  for (const [index, [holder, key]] of places.entries()) holder[key] = exact[index];
  return message;
}

function callDataIn(value: unknown, places: Place[] = [], depth = 0): Place[] {
  if (!isContainer(value) || depth > CARRIER_DEPTH_MAX) return places;
  if (Array.isArray(value)) {
    for (const item of value) callDataIn(item, places, depth + 1);
    return places;
  }
  for (const key in value) {
    if (CALL_DATA.includes(key)) places.push([value, key]);
    else if (CARRIERS.includes(key)) callDataIn(value[key], places, depth + 1);
  }
  return places;
}

/** `JSON.stringify`, but a bigint is written as its digits. */
export function stringifyJson(value: unknown, indent?: number): string {
  try {
    return JSON.stringify(value, undefined, indent);
  } catch {
    // Any other cause throws again.
    return unmarkIntegers(JSON.stringify(value, markBigint, indent));
  }
}

/** For a library that calls `JSON.stringify`. `unmarkIntegers` mends what it writes. */
export const withMarks = <Value>(value: Value): Value =>
  holds(value, isBigint) ? (JSON.parse(JSON.stringify(value, markBigint)) as Value) : value;

/** Takes a message that a library has read from the text of `markIntegers`. */
export const withoutMarks = <Message>(message: Message): Message =>
  holds(message, isMarked)
    ? (parseMessage(unmarkIntegers(JSON.stringify(message))) as Message)
    : message;

/**
 * JSON with sorted keys, so that equal values give equal text. Digests of both orders are stored:
 * `numbers-first` is that of an object (9, 10, a), and `as-text` that of strings (10, 9, a).
 */
export function canonicalJson(
  value: unknown,
  order: 'numbers-first' | 'as-text' = 'numbers-first',
): string {
  if (!isContainer(value)) return stringifyJson(value ?? null);
  if (Array.isArray(value)) return `[${value.map((item) => canonicalJson(item, order)).join()}]`;
  const sorted = Object.entries(value)
    .filter(([, item]) => item !== undefined)
    .sort(([one], [other]) => (one < other ? -1 : 1));
  const members = (order === 'as-text' ? sorted : Object.entries(Object.fromEntries(sorted))).map(
    ([key, item]) => `${JSON.stringify(key)}:${canonicalJson(item, order)}`,
  );
  return `{${members.join()}}`;
}
