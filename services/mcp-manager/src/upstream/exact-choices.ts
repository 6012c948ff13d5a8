import { isJsonObject, isMarked, unmarkIntegers, withoutMarks } from '#contracts';

const LABELS = { const: 'Must be', enum: 'One of', default: 'Default', examples: 'Examples' };

/**
 * Takes tools whose large integers are marked. Clients, validators and providers read a schema's
 * numbers as floats, and a model that copies a rounded id would name another record. So a keyword
 * that offers such a value becomes a sentence of the description, and the server does the checking.
 */
export function withExactChoices(tools: unknown[]): unknown[] {
  if (withoutMarks(tools) === tools) return tools;
  const loosened = new Set<unknown>();
  return JSON.parse(JSON.stringify(tools), (_key, schema: unknown) => {
    if (!isJsonObject(schema)) return schema;
    for (const [keyword, label] of Object.entries(LABELS)) {
      if (![schema[keyword]].flat().some(isMarked)) continue;
      const before = typeof schema.description === 'string' ? `${schema.description} ` : '';
      schema.description = `${before}${label}: ${unmarkIntegers(JSON.stringify(schema[keyword]))}.`;
      delete schema[keyword];
      loosened.add(schema);
    }
    // What takes more than it did would make these two take less.
    if (loosened.has(schema.not)) delete schema.not;
    const { oneOf, ...rest } = schema;
    const overlaps = Array.isArray(oneOf) && oneOf.some((choice) => loosened.has(choice));
    return overlaps ? { anyOf: oneOf, ...rest } : schema;
  }) as unknown[];
}
