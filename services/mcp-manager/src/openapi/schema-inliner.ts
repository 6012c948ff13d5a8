import { headOf, isJsonObject, type JsonObject } from '#contracts';
import { tighten } from '../catalogue/loose-schema.ts';
import type { ApiDocument } from './document.ts';

const DEPTH_MAX = 10;
const NESTING_MAX = 60;
const DESCRIPTION_LENGTH_MAX = 300;
const KEYWORD_LENGTH = 12;
const NOT_SHOWN = 'Its fields are not shown.';

const PLAIN = new Set(
  `type format enum const default nullable pattern minimum maximum exclusiveMinimum exclusiveMaximum
   multipleOf minLength maxLength minItems maxItems uniqueItems minProperties maxProperties`.split(
    /\s+/,
  ),
);
const NESTED = ['items', 'additionalProperties', 'not'];
const LISTS = ['allOf', 'anyOf', 'oneOf', 'prefixItems'];

class TooLong extends Error {}

export function shortened(text: unknown, lengthMax = DESCRIPTION_LENGTH_MAX): string | undefined {
  if (typeof text !== 'string' || text === '') return undefined;
  return text.length > lengthMax ? `${headOf(text, lengthMax)}…` : text;
}

/**
 * A request's schema with its references written out, as many levels deep as fit in about
 * `lengthMax` characters. Below that, an object says that its fields are not shown, and takes any.
 */
export function inlined(document: ApiDocument, schema: unknown, lengthMax: number): JsonObject {
  let best: JsonObject = { description: 'Its schema is too large to show.' };
  for (let depth = 0; depth <= DEPTH_MAX; depth += 1) {
    const pass = new Pass(document, lengthMax);
    try {
      best = pass.write(schema, depth, []);
    } catch (error) {
      if (error instanceof TooLong) break;
      throw error;
    }
    if (!pass.wasCut) break;
  }
  return tighten(best);
}

class Pass {
  /** Whether a deeper pass would show more. */
  wasCut = false;

  constructor(
    private readonly document: ApiDocument,
    private lengthLeft: number,
  ) {}

  /** `above` has what each enclosing schema refers to, by which one that holds itself is known. */
  write(given: unknown, depth: number, above: unknown[]): JsonObject {
    const identity = isJsonObject(given) ? (given.$ref ?? given) : undefined;
    const source = this.document.resolve(given);
    const schema: JsonObject = Object.fromEntries(
      Object.entries(source).filter(([key]) => PLAIN.has(key)),
    );
    schema.description = shortened(source.description);
    this.lengthLeft -= JSON.stringify(schema).length + KEYWORD_LENGTH;
    if (this.lengthLeft < 0) throw new TooLong();

    const isCircle = above.includes(identity) || above.length > NESTING_MAX;
    if (isCircle || (depth === 0 && isJsonObject(source.properties))) {
      this.wasCut ||= !isCircle;
      this.lengthLeft -= NOT_SHOWN.length;
      return { ...schema, description: [schema.description, NOT_SHOWN].join(' ').trim() };
    }
    const within = [...above, identity];
    for (const key of NESTED) {
      const value = source[key];
      if (value !== undefined)
        schema[key] = isJsonObject(value) ? this.write(value, depth, within) : value === true;
    }
    for (const key of LISTS) {
      const list = source[key];
      // Branches whose fields are not shown look alike, so `oneOf` would refuse every value.
      if (Array.isArray(list))
        schema[key === 'oneOf' ? 'anyOf' : key] = list.map((item) =>
          this.write(item, depth, within),
        );
    }
    return { ...schema, ...this.fieldsOf(source, depth - 1, within) };
  }

  /** A request leaves out the fields that only answers have. */
  private fieldsOf(
    { properties, required }: JsonObject,
    depth: number,
    above: unknown[],
  ): JsonObject {
    if (!isJsonObject(properties)) return Array.isArray(required) ? { required } : {};
    const isSent = (name: string): boolean =>
      this.document.resolve(properties[name]).readOnly !== true;
    const names = Object.keys(properties).filter(isSent);
    this.lengthLeft -= names.join().length;
    const fields = names.map((name) => [name, this.write(properties[name], depth, above)]);
    return {
      properties: Object.fromEntries(fields),
      ...(Array.isArray(required) && { required: required.filter(isSent) }),
    };
  }
}
