import { builtinTools, isJsonObject, type JsonObject } from '#contracts';
import type { Path } from './path.ts';
import { nodeAt, type SchemaNode } from './schema-node.ts';

const OUR_MARKS = [
  'secret',
  'secret_entry',
  'key_digest',
  'tool_entry',
  'decimal',
  'keyed_by',
  'whole',
  'spellings',
];

/** The JSON Schema of one part of a file, in its stored spelling and without our own marks. */
export function schemaAt(path: Path): JsonObject {
  return rewrite(nodeAt(path) ?? {}, '#', (node) =>
    node.secret || node.key_digest ? { ...node, format: 'password' } : node,
  );
}

/** Also knows each tool's settings and the other spellings of keys, so that editors accept them. */
export function editorSchema(): JsonObject {
  const settings = builtinTools().flatMap((tool) => {
    const { $schema: _dialect, ...schema } = tool.settings ?? {};
    return tool.settings ? [[tool.name, schema] as const] : [];
  });
  const schema = rewrite(nodeAt([]) ?? {}, '#', (node, pointer) => {
    if (pointer.endsWith('/properties/settings')) return { $ref: '#/$defs/settings' };
    if (node.decimal) return { ...node, type: ['number', 'string'] };
    return node.properties ? { ...node, properties: withSpellings(node, pointer) } : node;
  });
  return {
    title: 'Toolplane configuration',
    ...schema,
    patternProperties: { '^(x-|\\$schema$)': {} },
    $defs: { settings: { ...schemaAt(['settings']), properties: Object.fromEntries(settings) } },
  };
}

function withSpellings(
  { properties = {}, spellings = {} }: SchemaNode,
  pointer: string,
): JsonObject {
  const camel = (key: string): string =>
    key.replace(/_(.)/g, (_all, letter: string) => letter.toUpperCase());
  const others = [
    ...Object.keys(properties).map((key) => [camel(key), key] as const),
    ...Object.entries(spellings).filter((names) => !names.join().includes('.')),
  ].filter(([other]) => !(other in properties));
  const references = others.map(([other, key]) => [
    other,
    { $ref: `${pointer}/properties/${key}` },
  ]);
  return { ...properties, ...Object.fromEntries(references) };
}

type Adjust = (node: SchemaNode, pointer: string) => object;

function rewrite(node: SchemaNode, pointer: string, adjust: Adjust): JsonObject {
  const { properties, additionalProperties: others, items, anyOf } = node;
  const inner = (child: SchemaNode, step: string): JsonObject =>
    rewrite(child, `${pointer}/${step}`, adjust);
  const named = Object.entries(properties ?? {}).map(([key, child]) => [
    key,
    inner(child, `properties/${key}`),
  ]);
  const rewritten = {
    ...node,
    ...(properties && { properties: Object.fromEntries(named) }),
    ...(isJsonObject(others) && { additionalProperties: inner(others, 'additionalProperties') }),
    ...(items && { items: inner(items, 'items') }),
    ...(anyOf && { anyOf: anyOf.map((branch, index) => inner(branch, `anyOf/${index}`)) }),
  };
  const entries = Object.entries(adjust(rewritten, pointer));
  return Object.fromEntries(entries.filter(([key]) => !OUR_MARKS.includes(key)));
}
