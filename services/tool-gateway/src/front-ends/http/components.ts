import type { FieldType, JsonObject, Shape } from '#contracts';

const SCALARS: Record<Extract<FieldType, string>, JsonObject> = {
  string: { type: 'string' },
  bool: { type: 'boolean' },
  uint: { type: 'integer', minimum: 0 },
  number: { type: 'number' },
  json: {},
  object: { type: 'object', additionalProperties: true },
};

/** The named schemas that routes refer to. Each is built only when the document is asked for. */
const builders = new Map<string, () => JsonObject>();

export function component(name: string, build: () => JsonObject): { $ref: string } {
  if (!builders.has(name)) builders.set(name, build);
  return { $ref: `#/components/schemas/${name}` };
}

/** A reply has every field that is not optional. A request may leave any out. */
export function shapeComponent(shape: Shape, use: 'reply' | 'request' = 'reply'): { $ref: string } {
  const isSparse = use === 'request';
  const name = isSparse && !shape.name.endsWith('Request') ? `${shape.name}Input` : shape.name;
  return component(name, () => {
    const properties = shape.fields.map(([field, type, rule]) => {
      const item = typeof type === 'string' ? SCALARS[type] : shapeComponent(type(), use);
      if (rule === 'list') return [field, { type: 'array', items: item }];
      return [field, rule === 'map' ? { type: 'object', additionalProperties: item } : item];
    });
    const required = shape.fields
      .filter(([, , rule]) => rule !== 'optional')
      .map(([field]) => field);
    return {
      type: 'object',
      properties: Object.fromEntries(properties),
      ...(!isSparse && { required }),
    };
  });
}

export function buildComponents(): Record<string, JsonObject> {
  const built: Record<string, JsonObject> = {};
  // Building one may name more, which the iterator then reaches too.
  for (const [name, build] of builders) built[name] = build();
  return built;
}

export const objectOf = (properties: JsonObject): JsonObject => ({
  type: 'object',
  properties,
  required: Object.keys(properties),
});
