import { isObject, type JsonObject, MASK } from '../api/values.ts';

/** The part of JSON Schema that forms understand. Anything else is edited as JSON. */
export interface Schema {
  type?: unknown;
  description?: string;
  format?: unknown;
  pattern?: unknown;
  default?: unknown;
  enum?: unknown[];
  minimum?: number;
  maximum?: number;
  minLength?: number;
  properties?: Record<string, Schema>;
  required?: string[];
  items?: Schema;
  additionalProperties?: Schema | boolean;
  propertyNames?: Schema;
  anyOf?: Schema[];
  /** For someone who is not the master: the key, or this one of its values, is not theirs to set. */
  needsMaster?: boolean;
  masterChoice?: unknown;
}

export interface FieldProps<Value = unknown> {
  id: string;
  name: string;
  schema: Schema;
  isRequired?: boolean;
  value: Value | undefined;
  /** Undefined leaves the key out. */
  onChange: (value: Value | undefined) => void;
}

/** An MCP server's schemas are anyone's, so each part is read only if it has the right shape. */
export function readSchema(source: unknown): Schema {
  if (!isObject(source)) return {};
  const { description, properties, required, items, additionalProperties, anyOf } = source;
  const numberOr = (value: unknown): number | undefined =>
    typeof value === 'number' ? value : undefined;
  return {
    type: source.type,
    format: source.format,
    pattern: source.pattern,
    default: source.default,
    description: typeof description === 'string' ? description : undefined,
    enum: Array.isArray(source.enum) ? source.enum : undefined,
    minimum: numberOr(source.minimum),
    maximum: numberOr(source.maximum),
    minLength: numberOr(source.minLength),
    properties: isObject(properties)
      ? Object.fromEntries(Object.entries(properties).map(([key, it]) => [key, readSchema(it)]))
      : undefined,
    required: Array.isArray(required) ? required.map(String) : undefined,
    items: isObject(items) ? readSchema(items) : undefined,
    additionalProperties: isObject(additionalProperties) && readSchema(additionalProperties),
    propertyNames: isObject(source.propertyNames) ? readSchema(source.propertyNames) : undefined,
    anyOf: Array.isArray(anyOf) ? anyOf.map(readSchema) : undefined,
  };
}

export const valuesOf = ({ additionalProperties }: Schema): Schema =>
  additionalProperties === true ? {} : additionalProperties || {};

export const isSecret = (schema: Schema = {}): boolean => schema.format === 'password';

/** A draft as it can be shown: a secret that was typed is marked as new, and cannot be read. */
export function withSecretsHidden(value: unknown, stored: unknown, schema: Schema = {}): unknown {
  const forms = [schema, ...(schema.anyOf ?? [])];
  if (typeof value === 'string') {
    return forms.some(isSecret) && value !== stored && !value.startsWith(MASK)
      ? `${MASK} (new)`
      : value;
  }
  if (Array.isArray(value))
    return value.map((item) => withSecretsHidden(item, undefined, schema.items));
  if (!isObject(value) || value.kind === 'value') return value;
  const { properties } = forms.find((form) => form.properties) ?? {};
  const hidden = Object.entries(value).map(([key, item]) => [
    key,
    withSecretsHidden(item, isObject(stored) && stored[key], properties?.[key] ?? valuesOf(schema)),
  ]);
  return Object.fromEntries(hidden);
}

/** Keeps the order of keys, and leaves one out when its value is undefined. */
export function withKey(object: JsonObject, key: string, value: unknown): JsonObject {
  const entries = Object.entries({ ...object, [key]: value });
  return Object.fromEntries(entries.filter(([, each]) => each !== undefined));
}

export function without(schema: Schema, names: string[]): Schema {
  const kept = Object.entries(schema.properties ?? {}).filter(([name]) => !names.includes(name));
  return { ...schema, properties: Object.fromEntries(kept) };
}
