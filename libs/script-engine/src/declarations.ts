import { isJsonObject, type JsonObject, stringifyJson, type ToolSpec } from '#contracts';

const DEPTH_MAX = 12;
/** References can make a small schema spell out to a huge type. */
const NODES_MAX = 2_000;
const IDENTIFIER = /^[A-Za-z_$][\w$]*$/;
const SCALARS = new Map([
  ['string', 'string'],
  ['number', 'number'],
  ['integer', 'number'],
  ['boolean', 'boolean'],
  ['null', 'null'],
]);

const RESULT = `interface Result<Structured = any> {
  text: string;
  structured: Structured;
  media: { path: string; mime_type: string; size: number }[];
  truncated?: true;
}`;

type Declared = Pick<ToolSpec, 'name' | 'description' | 'parameters' | 'output'>;

/** TypeScript for the `tools` that a script sees. */
export function declarationsOf(tools: Declared[]): string {
  return `${RESULT}\ndeclare const tools: {\n${tools.map(methodOf).join('')}};`;
}

function methodOf({ name, description, parameters, output }: Declared): string {
  const args = `args${listOf(parameters.required).length > 0 ? '' : '?'}`;
  const type = new TypeWriter(parameters).write(parameters, 1);
  const result = output ? `Result<${new TypeWriter(output).write(output, 1)}>` : 'Result';
  return `${commentOf(description, 1)}  ${keyOf(name)}(${args}: ${type}): Promise<${result}>;\n`;
}

/** Spells out one JSON Schema. What TypeScript cannot say becomes `unknown`. */
class TypeWriter {
  private nodesLeft = NODES_MAX;
  private readonly following = new Set<string>();

  constructor(private readonly root: JsonObject) {}

  write(schema: unknown, indent: number, depth = 0): string {
    this.nodesLeft -= 1;
    if (!isJsonObject(schema) || depth > DEPTH_MAX || this.nodesLeft < 0) return 'unknown';
    const inner = (part: unknown): string => this.write(part, indent, depth + 1);
    if (typeof schema.$ref === 'string') return this.follow(schema.$ref, inner);
    if ('const' in schema) return stringifyJson(schema.const);
    if (Array.isArray(schema.enum)) return union(schema.enum.map((value) => stringifyJson(value)));
    const types = [schema.type ?? (schema.properties ? 'object' : [])].flat();
    const choices = listOf(schema.anyOf ?? schema.oneOf);
    const parts = [
      union(types.map((type) => this.writeAs(type, schema, indent, depth))),
      union(choices.map(inner)),
      ...listOf(schema.allOf).map(inner),
    ].filter((part) => part !== 'unknown');
    return parts.length > 1 ? parts.map(grouped).join(' & ') : (parts[0] ?? 'unknown');
  }

  private writeAs(type: unknown, schema: JsonObject, indent: number, depth: number): string {
    if (type === 'array') return `${grouped(this.write(schema.items, indent, depth + 1))}[]`;
    if (type !== 'object') return SCALARS.get(String(type)) ?? 'unknown';
    const fields = Object.entries(isJsonObject(schema.properties) ? schema.properties : {});
    if (fields.length === 0) {
      return `Record<string, ${this.write(schema.additionalProperties, indent, depth + 1)}>`;
    }
    const required = listOf(schema.required);
    const lines = fields.map(([name, field]) => {
      const key = keyOf(name) + (required.includes(name) ? '' : '?');
      const line = `${key}: ${this.write(field, indent + 1, depth + 1)};\n`;
      return commentOf(notesOn(field), indent + 1) + '  '.repeat(indent + 1) + line;
    });
    return `{\n${lines.join('')}${'  '.repeat(indent)}}`;
  }

  private follow(reference: string, write: (schema: unknown) => string): string {
    if (!reference.startsWith('#/') || this.following.has(reference)) return 'unknown';
    let target: unknown = this.root;
    for (const step of reference.slice(2).split('/')) {
      const key = step.replaceAll('~1', '/').replaceAll('~0', '~');
      target = isJsonObject(target) ? target[key] : undefined;
    }
    this.following.add(reference);
    const type = write(target);
    this.following.delete(reference);
    return type;
  }
}

const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);

const keyOf = (name: string): string => (IDENTIFIER.test(name) ? name : JSON.stringify(name));

const grouped = (type: string): string => (/ [|&] /.test(type) ? `(${type})` : type);

const union = (types: string[]): string =>
  types.length === 0 || types.includes('unknown') ? 'unknown' : [...new Set(types)].join(' | ');

function notesOn(field: unknown): string {
  if (!isJsonObject(field)) return '';
  const description = typeof field.description === 'string' ? field.description : '';
  return 'default' in field
    ? `${description} Default: ${stringifyJson(field.default)}.`
    : description;
}

function commentOf(text: string, indent: number): string {
  const line = text.replace(/\s+/g, ' ').replaceAll('*/', '*\\/').trim();
  return line && `${'  '.repeat(indent)}/** ${line} */\n`;
}
