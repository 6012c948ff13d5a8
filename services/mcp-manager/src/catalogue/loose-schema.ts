import { Ajv2020 } from 'ajv/dist/2020.js';
import { isJsonObject, type JsonObject } from '#contracts';

export const TYPES = ['array', 'boolean', 'integer', 'null', 'number', 'object', 'string'];

const isText = (value: unknown): value is string => typeof value === 'string';
const isCount = (value: unknown): boolean => Number.isInteger(value) && Number(value) >= 0;
const isSchema = (value: unknown): boolean => isJsonObject(value) || typeof value === 'boolean';

/** Gives a keyword's value as it should be, or nothing if it cannot mean anything. */
type Reader = (value: unknown) => unknown;

const when =
  (fits: (value: unknown) => boolean): Reader =>
  (value) =>
    fits(value) ? value : undefined;
const subschema = (value: unknown): unknown => (isJsonObject(value) ? tighten(value) : value);
const one: Reader = (value) => (isSchema(value) ? subschema(value) : undefined);
const list: Reader = (value) =>
  Array.isArray(value) && value.length > 0 ? value.map((item) => one(item) ?? {}) : undefined;
const named: Reader = (value) =>
  isJsonObject(value)
    ? Object.fromEntries(Object.entries(value).map(([name, item]) => [name, one(item) ?? {}]))
    : undefined;
const types: Reader = (value) => {
  const names = [value].flat().map((name) => isText(name) && name.toLowerCase());
  if (names.length === 0 || !names.every((name) => name && TYPES.includes(name))) return undefined;
  return Array.isArray(value) ? [...new Set(names)] : names[0];
};

const KEYWORDS: [Reader, string][] = [
  [one, 'additionalItems additionalProperties contains else if not propertyNames then'],
  [one, 'unevaluatedItems unevaluatedProperties'],
  [list, 'allOf anyOf oneOf prefixItems'],
  [named, '$defs definitions dependentSchemas patternProperties properties'],
  [(value) => one(value) ?? list(value), 'items'],
  [types, 'type'],
  [(value) => (Array.isArray(value) ? [...new Set(value.filter(isText))] : undefined), 'required'],
  [when((value) => Array.isArray(value) && value.length > 0), 'enum'],
  [when(Number.isFinite), 'exclusiveMaximum exclusiveMinimum maximum minimum'],
  [when((value) => typeof value === 'number' && value > 0), 'multipleOf'],
  [when(isCount), 'maxItems maxLength maxProperties minItems minLength minProperties'],
  [when(isText), '$ref description format pattern title'],
  [when((value) => typeof value === 'boolean'), 'deprecated readOnly uniqueItems writeOnly'],
  [when(Array.isArray), 'examples'],
  [when(isJsonObject), 'dependencies dependentRequired'],
  [() => undefined, '$schema id nullable'],
];
const READERS = new Map(
  KEYWORDS.flatMap(([reader, names]) => names.split(' ').map((name) => [name, reader] as const)),
);

let judge: Ajv2020 | undefined;

/** A validator compiles much that the standard forbids, and for which a provider refuses a request. */
export function isStandard({ $schema: _dialect, ...schema }: JsonObject): boolean {
  judge ??= new Ajv2020({ strict: false, validateFormats: false });
  return judge.validateSchema(schema) === true;
}

/**
 * Rewrites a schema of an older draft, of OpenAPI 3.0 or of a careless generator as JSON Schema
 * 2020-12, which is what models' providers and MCP clients insist on. What has no meaning is dropped.
 */
export function tighten(loose: JsonObject): JsonObject {
  const entries = Object.entries(withCurrentKeywords(loose))
    .map(([name, value]) => [name, READERS.has(name) ? READERS.get(name)?.(value) : value])
    .filter(([, value]) => value !== undefined);
  const schema = Object.fromEntries(entries) as JsonObject;
  return loose.nullable === true ? { anyOf: [schema, { type: 'null' }] } : schema;
}

function withCurrentKeywords(loose: JsonObject): JsonObject {
  const { minimum, maximum, items, additionalItems, properties } = loose;
  const required = Object.entries(isJsonObject(properties) ? properties : {})
    .filter(([, property]) => isJsonObject(property) && property.required === true)
    .map(([name]) => name);
  return {
    ...loose,
    ...(required.length > 0 && !Array.isArray(loose.required) && { required }),
    ...(loose.exclusiveMinimum === true && { exclusiveMinimum: minimum, minimum: undefined }),
    ...(loose.exclusiveMaximum === true && { exclusiveMaximum: maximum, maximum: undefined }),
    ...(Array.isArray(items) && {
      prefixItems: items,
      items: additionalItems,
      additionalItems: undefined,
    }),
  };
}

/** For a schema whose references lead nowhere, or outside it. Those places then take any value. */
export const withoutReferences = (schema: JsonObject): JsonObject =>
  JSON.parse(JSON.stringify(schema), (key, value: unknown) =>
    (key === '$ref' || key === '$id') && isText(value) ? undefined : value,
  ) as JsonObject;
