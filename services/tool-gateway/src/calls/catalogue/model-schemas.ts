import type { JsonObject, ToolSpec } from '#contracts';
import { INDIRECT_CALL } from './indirect-call.ts';

/** As much of JSON Schema as Toolplane's own tools use. */
interface Schema extends JsonObject {
  type?: string | string[];
  description?: string;
  properties?: Record<string, Schema>;
  required?: string[];
  additionalProperties?: boolean | Schema;
  items?: Schema;
  anyOf?: Schema[];
  enum?: unknown[];
}

/** The schemas of custom and bridged tools are their authors' business. */
export const hasOwnSchema = (tool: ToolSpec): boolean =>
  tool.source === 'builtin' || tool.name === INDIRECT_CALL.name;

const noting = (schema: Schema, note: string): Schema => ({
  ...schema,
  description: schema.description ? `${schema.description} ${note}` : note,
});

function withChildren(schema: Schema, change: (child: Schema, name?: string) => Schema): Schema {
  const { properties, items } = schema;
  const changed = Object.entries(properties ?? {}).map(([name, it]) => [name, change(it, name)]);
  return {
    ...schema,
    ...(properties && { properties: Object.fromEntries(changed) }),
    ...(items && { items: change(items) }),
  };
}

/**
 * Leaves out what OpenAI, Anthropic or Gemini refuses, since one such tool fails a model's whole
 * request. Arguments are still checked against the full schema, and `repair` reads these forms.
 */
export function portableSchema(schema: Schema): Schema {
  const { anyOf, exclusiveMinimum, propertyNames: _anyText, ...rest } = schema;
  if (anyOf) return portableSchema({ ...anyOf[0], ...rest });
  if (exclusiveMinimum !== undefined) return { ...rest, minimum: exclusiveMinimum };
  if (rest.additionalProperties) return insteadOfMap(rest);
  const { enum: values, ...open } = rest;
  if (values && rest.type !== 'string') return noting(open, `One of ${values.join(', ')}.`);
  return withChildren(rest, portableSchema);
}

function insteadOfMap({ additionalProperties: value, description }: Schema): Schema {
  if (typeof value !== 'object' || value.type !== 'string') {
    return noting({ type: 'string', description }, 'A JSON object, as text.');
  }
  const items = {
    type: 'object',
    properties: { name: { type: 'string' }, value },
    required: ['name', 'value'],
    additionalProperties: false,
  };
  return { type: 'array', description, items };
}

/** A portable schema for OpenAI's strict mode, where a model leaves an argument out with null. */
export function strictSchema(schema: Schema): Schema {
  const { default: usual, minLength: _least, maxLength: _most, ...rest } = schema;
  const { properties, required = [] } = rest;
  const strict = withChildren(rest, (child, name) =>
    name === undefined || required.includes(name) ? strictSchema(child) : orNull(child),
  );
  if (properties) strict.required = Object.keys(properties);
  return usual === undefined ? strict : noting(strict, `Default: ${JSON.stringify(usual)}.`);
}

function orNull(schema: Schema): Schema {
  const { description, ...given } = strictSchema(schema);
  return { anyOf: [given, { type: 'null' }], ...(description && { description }) };
}
