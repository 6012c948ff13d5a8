import { parseMessage } from './exact-json.ts';
import { Fault, messageOf } from './fault.ts';
import type { Field, FieldType, Shape } from './shape.ts';
import { isJsonObject, type JsonObject } from './json-object.ts';

/** Leaves room for headers under the 1 MiB that NATS carries by default. */
export const MESSAGE_BYTES_MAX = 900 * 1024;

const UINT_MAX = 2 ** 32 - 1;
const utf8 = new TextDecoder('utf-8', { fatal: true });
const camelNames = new Map<string, string>();

export function parseJson(body: Uint8Array): unknown {
  if (body.length === 0) return {};
  try {
    return parseMessage(utf8.decode(body));
  } catch (error) {
    // V8 quotes the text around the mistake, which may be a secret.
    const cause = messageOf(error).replace(/, (\.\.\.)?".*/s, '');
    throw new Fault('bad_request', `The body is not JSON in UTF-8: ${cause}.`);
  }
}

/** Reads proto3 JSON in either spelling, and fills in defaults. Unknown fields are dropped. */
export function decode<Message>(shape: Shape<Message>, value: unknown, path = ''): Message {
  if (!isJsonObject(value)) throw mismatch(path || 'The body', 'an object');
  const message: JsonObject = {};
  for (const field of shape.fields) {
    const name = field[0];
    const given = value[name] ?? value[camelName(name)] ?? undefined;
    if (field[3] && given === undefined) {
      if (field[1] === 'json' && value[name] === null) message[name] = null;
      continue;
    }
    // Most fields of a call are plain text, and are spared the general case.
    const isText = field[1] === 'string' && !field[2] && typeof (given ?? '') === 'string';
    const decoded = isText ? (given ?? '') : decodeField(field, given, path);
    if (decoded !== undefined) message[name] = decoded;
  }
  return message as Message;
}

function decodeField([name, type, rule]: Field, value: unknown, parent: string): unknown {
  if (value === undefined && rule === 'optional') return undefined;
  const path = parent ? `${parent}.${name}` : name;
  if (rule === 'list') {
    if (value === undefined) return [];
    if (!Array.isArray(value)) throw mismatch(path, 'a list');
    return value.map((item, index) => decodeValue(type, item, `${path}[${index}]`));
  }
  if (rule === 'map') {
    if (value === undefined) return {};
    if (!isJsonObject(value)) throw mismatch(path, 'an object');
    const entries = Object.entries(value);
    return Object.fromEntries(entries.map(([key, item]) => [key, decodeValue(type, item, path)]));
  }
  return decodeValue(type, value, path);
}

function decodeValue(type: FieldType, value: unknown, path: string): unknown {
  switch (type) {
    case 'string':
      if (typeof value === 'string') return value;
      if (value === undefined) return '';
      // A larger number has lost digits already, and would name someone else.
      if (Number.isSafeInteger(value)) return String(value as number);
      throw mismatch(path, 'text');
    case 'bool':
      if (value === undefined || typeof value === 'boolean') return value ?? false;
      throw mismatch(path, 'true or false');
    case 'uint':
    case 'number':
      return decodeNumber(type, value ?? 0, path);
    case 'json':
      return value ?? null;
    case 'object':
      if (value === undefined || isJsonObject(value)) return value ?? {};
      throw mismatch(path, 'an object');
    default:
      return decode(type(), value ?? {}, path);
  }
}

function decodeNumber(type: 'uint' | 'number', value: unknown, path: string): number {
  const number = typeof value === 'string' && value.trim() !== '' ? Number(value) : value;
  if (typeof number !== 'number' || !Number.isFinite(number)) throw mismatch(path, 'a number');
  if (type === 'uint' && !(Number.isInteger(number) && number >= 0 && number <= UINT_MAX)) {
    throw mismatch(path, `a whole number from 0 to ${UINT_MAX}`);
  }
  return number;
}

function camelName(name: string): string {
  let camel = camelNames.get(name);
  if (camel === undefined) {
    camel = name.replace(/_(.)/g, (_match, letter: string) => letter.toUpperCase());
    camelNames.set(name, camel);
  }
  return camel;
}

const mismatch = (path: string, expected: string): Fault =>
  new Fault('bad_request', `${path} must be ${expected}.`);
