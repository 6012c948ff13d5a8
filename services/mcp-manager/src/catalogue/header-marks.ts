import { isJsonObject, type JsonObject } from '#contracts';

const MARK = 'x-mcp-header';
const HEADER_NAME = /^[\w!#$%&'*+.^`|~-]+$/;
const MIRRORED_TYPES: unknown[] = ['string', 'integer', 'boolean'];
/** These hold values, and not schemas. */
const DATA_KEYWORDS = ['const', 'default', 'enum', 'examples'];

/** An argument may be marked to be repeated in a header. MCP forbids calling a tool with a bad mark. */
export function requireSoundHeaderMarks(root: JsonObject): void {
  const names = new Set<string>();
  const open: [schema: unknown, isArgument: boolean][] = [[root, false]];
  for (const [schema, isArgument] of open) {
    if (Array.isArray(schema)) for (const item of schema) open.push([item, false]);
    if (!isJsonObject(schema)) continue;
    for (const [keyword, value] of Object.entries(schema)) {
      if (keyword === 'properties' && isJsonObject(value)) {
        for (const field of Object.values(value)) open.push([field, isArgument || schema === root]);
      } else if (!DATA_KEYWORDS.includes(keyword)) open.push([value, false]);
    }
    if (!(MARK in schema)) continue;
    const name = schema[MARK];
    if (typeof name !== 'string' || !HEADER_NAME.test(name) || names.has(name.toLowerCase())) {
      throw new Error(`Each ${MARK} in it must be a header's name, and differ from the others.`);
    }
    if (!isArgument || !MIRRORED_TYPES.includes(schema.type)) {
      throw new Error(
        `${MARK} may mark only an argument that is a string, an integer or a boolean.`,
      );
    }
    names.add(name.toLowerCase());
  }
}
