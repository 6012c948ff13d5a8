import fc from 'fast-check';

/** Text made of up to `maxLength` of these pieces. */
export const soup = (pieces: string[], maxLength = 12) =>
  fc.array(fc.constantFrom(...pieces), { maxLength, size: 'max' }).map((parts) => parts.join(''));

/** Text that means something to Postgres, NATS, JavaScript, a URL, a pattern or a date parser. */
export const awkwardText = fc.oneof(
  fc.constantFrom('', ' ', '\0', 'a\0b', '\ud800', 'a\udc00', '\r\n', '\ufeff', '😀', 'İß'),
  fc.constantFrom('__proto__', 'constructor', 'toString', 'null', 'NaN', '-1', '1e999', '0x10'),
  fc.constantFrom("'", '\\', '%', '%zz', '*', '>', 'a.b', '..', '/', '(', '[', '$1', '{{.a}}'),
  fc.constantFrom('0000-00-00', '0000-01-01T00:00:00Z', '+275760-09-13T00:00:00Z', '2026-02-30'),
  fc.constantFrom('00000000-0000-0000-0000-000000000000', 'ffffffff-ffff-7fff-bfff-ffffffffffff'),
  fc.constantFrom(255, 256, 3_000, 70_000).map((length) => 'é'.repeat(length)),
  fc.string({ unit: 'binary' }),
);

const awkwardNumber = fc.oneof(
  fc.constantFrom(0, -1, 0.5, 2 ** 31 - 1, 2 ** 31, 2 ** 32 - 1, 2 ** 53 - 1, 2 ** 53, 1e308),
  fc.integer({ min: 1, max: 1_000 }),
);

const nested = (depth: number) => JSON.parse(`${'['.repeat(depth)}${']'.repeat(depth)}`);

export const awkwardValue: fc.Arbitrary<unknown> = fc.oneof(
  awkwardText,
  awkwardNumber,
  fc.constantFrom(null, true, [], {}, [null], nested(70), nested(1_000)),
  fc.dictionary(awkwardText, awkwardText, { maxKeys: 2 }),
  fc.jsonValue({ maxDepth: 2 }),
);

const mostly = <Value>(usual: fc.Arbitrary<Value>, rare: fc.Arbitrary<Value>, weight: number) =>
  fc.oneof({ arbitrary: usual, weight }, { arbitrary: rare, weight: 1 });

/**
 * Values that nearly fit a JSON Schema, so that many get past validation to the code behind it.
 * `likely` gives good values for fields by their names.
 */
export function nearlyFitting(
  schema: any,
  likely: Record<string, unknown[]>,
  root = schema,
  name = '',
  depth = 0,
): fc.Arbitrary<unknown> {
  if (depth > 4) return awkwardValue;
  const within = (part: unknown, key = name) => nearlyFitting(part, likely, root, key, depth + 1);
  const fitting = (): fc.Arbitrary<unknown> => {
    const branches = schema?.anyOf ?? schema?.oneOf ?? schema?.allOf;
    if (branches) return fc.oneof(...branches.map((branch) => within(branch)));
    if (schema?.$ref) {
      const steps: string[] = schema.$ref.split('/').slice(1);
      return within(steps.reduce((node, step) => node[step], root));
    }
    if (schema?.enum) return fc.constantFrom(...schema.enum);
    if (schema?.properties) {
      const fields = Object.keys(schema.properties).map((key) => {
        const value = within(schema.properties[key], key);
        const isUsual = schema.required?.includes(key) || key === 'context' || key === 'agent_id';
        // About three of the others, since each is one more chance to be refused early.
        const absent = Math.ceil(Object.keys(schema.properties).length / 4);
        return [key, isUsual ? value : mostly(fc.constant(undefined), value, absent)];
      });
      return fc.record(Object.fromEntries(fields));
    }
    if (schema?.type === 'array') return fc.array(within(schema.items), { maxLength: 3 });
    if (schema?.type === 'boolean') return fc.boolean();
    if (/integer|number/.test(schema?.type)) return mostly(fc.nat(5), awkwardNumber, 2);
    if (schema?.type !== 'string') return awkwardValue;
    return mostly(fc.constantFrom(...(likely[name] ?? ['a'])), awkwardText, 4);
  };
  return mostly(fitting(), awkwardValue, 40);
}
