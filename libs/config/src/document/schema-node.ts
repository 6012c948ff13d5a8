import { z } from 'zod';
import { installationSchema } from '../schema/installation.schema.ts';

/** JSON Schema, with the marks that our schemas add through `meta`. */
export interface SchemaNode {
  type?: string | string[];
  properties?: Record<string, SchemaNode>;
  additionalProperties?: SchemaNode | boolean;
  propertyNames?: SchemaNode;
  items?: SchemaNode;
  anyOf?: SchemaNode[];
  enum?: unknown[];
  const?: unknown;
  default?: unknown;
  minItems?: number;
  secret?: boolean;
  secret_entry?: boolean;
  key_digest?: boolean;
  tool_entry?: boolean;
  /** Stored as text, though people may write it as a number. */
  decimal?: boolean;
  keyed_by?: string[];
  /** Replaced as a whole, never merged. */
  whole?: boolean;
  spellings?: Record<string, string>;
}

let root: SchemaNode | undefined;

export function installationNode(): SchemaNode {
  root ??= z.toJSONSchema(installationSchema, { io: 'input', override: keepDefault }) as SchemaNode;
  return root;
}

// zod leaves out the default of whatever holds a transform, and sections are known by theirs.
const keepDefault: z.core.ToJSONSchemaParams['override'] = ({ zodSchema, jsonSchema }) => {
  const { def } = zodSchema._zod;
  if (def.type === 'default' || def.type === 'prefault') jsonSchema.default = def.defaultValue;
};

/** The branch of a union that fits the value's outline. */
export function branchOf(node: SchemaNode, value: unknown): SchemaNode {
  if (!node.anyOf) return node;
  const outline = (type: unknown): unknown => (type === 'object' || type === 'array' ? type : '');
  const wanted = Array.isArray(value) ? 'array' : outline(typeof value);
  const fitting = node.anyOf.filter((branch) => outline(branch.type) === wanted);
  return (fitting.length === 1 && fitting[0]) || {};
}

export function childNode(node: SchemaNode, key: string): SchemaNode | undefined {
  if (node.items) return node.items;
  if (node.properties && Object.hasOwn(node.properties, key)) return node.properties[key];
  if (node.additionalProperties === false) return undefined;
  return typeof node.additionalProperties === 'object' ? node.additionalProperties : {};
}

export function nodeAt(path: readonly string[], from = installationNode()): SchemaNode | undefined {
  let node: SchemaNode | undefined = from;
  for (const key of path) node &&= childNode(branchOf(node, {}), key);
  return node;
}
