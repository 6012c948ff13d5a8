import { z } from 'zod';

import { isJsonObject, type JsonObject, ok, refuse, type Result } from '#contracts';

const RECORD_BYTES_MAX = 64 * 1024;

const id = z.union([z.string().min(1).max(255), z.number().transform(String)], {
  error: 'must be text of 1 to 255 characters',
});
const label = z.string().trim().min(1).max(100);

/** A time without a zone is UTC, wherever the server stands. */
export function parseTime(text: string): Date | undefined {
  const match =
    /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?) ?(Z|[+-]\d\d:?\d\d)?)?$/i.exec(
      text.trim(),
    );
  if (!match) return undefined;
  const [, day = '', time = '00:00', zone = 'Z'] = match;
  const date = new Date(`${day}T${time}${zone}`);
  const isRealDay = new Date(day).getUTCDate() === Number(day.slice(-2));
  return isRealDay && date.getUTCFullYear() >= 1 && date.getUTCFullYear() <= 9999
    ? date
    : undefined;
}

const time = z
  .string()
  .refine(parseTime, 'must be an ISO date or time, such as 2026-01-31 or 2026-01-31T09:00:00Z')
  .transform((text) => parseTime(text)?.toISOString());

const common = {
  properties: z.record(z.string(), z.unknown()).default({}),
  valid_from: time.optional(),
  valid_until: time.optional(),
};

const entity = z.strictObject({
  id,
  name: z.string().min(1).max(500),
  type: label.toLowerCase().default('concept'),
  description: z.string().default(''),
  ...common,
});
const relation = z.strictObject({ source: id, target: id, type: label, ...common });

export type Entity = z.output<typeof entity>;
export type Relation = z.output<typeof relation>;
export type GraphRecord = { entity: Entity } | { relation: Relation };

/** Other tools' names for the same fields, the MCP memory server's among them. */
const SPELLINGS = new Map([
  ['entity_id', 'id'],
  ['external_id', 'id'],
  ['entityType', 'type'],
  ['entity_type', 'type'],
  ['relationType', 'type'],
  ['relation_type', 'type'],
  ['relation', 'type'],
  ['from', 'source'],
  ['source_id', 'source'],
  ['source_entity_id', 'source'],
  ['to', 'target'],
  ['target_id', 'target'],
  ['target_entity_id', 'target'],
  ['valid_to', 'valid_until'],
  ['observations', 'description'],
]);

function respell(record: JsonObject): JsonObject {
  const isMarker = (key: string, value: unknown): boolean =>
    (key === 'type' || key === 'kind') && (value === 'entity' || value === 'relation');
  const entries = Object.entries(record)
    .filter(([key, value]) => value !== null && !isMarker(key, value))
    .map(([key, value]): [string, unknown] => [
      SPELLINGS.get(key) ?? key,
      key === 'observations' && Array.isArray(value) ? value.join('\n') : value,
    ]);
  return Object.fromEntries(entries);
}

/** A record with a source or a target is a relation, and any other an entity. */
export function parseGraphRecord(value: unknown): Result<GraphRecord> {
  if (!isJsonObject(value)) return refuse('bad_request', 'A record must be a JSON object.');
  if (Buffer.byteLength(JSON.stringify(value)) > RECORD_BYTES_MAX) {
    return refuse('too_large', `A record may have at most ${RECORD_BYTES_MAX} bytes.`);
  }
  const fields = respell(value);
  const isRelation = 'source' in fields || 'target' in fields;
  const parsed = isRelation
    ? relation.safeParse(fields)
    : entity.safeParse({ id: fields.name, name: fields.id, ...fields });
  if (!parsed.success) {
    const causes = parsed.error.issues.map(({ path, message }) => [...path, message].join(': '));
    return refuse(
      'bad_request',
      `Not a valid ${isRelation ? 'relation' : 'entity'}. ${causes.join('; ')}.`,
    );
  }
  const { data } = parsed;
  if (data.valid_from && data.valid_until && data.valid_until <= data.valid_from) {
    return refuse('bad_request', 'valid_until must be later than valid_from.');
  }
  return ok('source' in data ? { relation: data } : { entity: data });
}
