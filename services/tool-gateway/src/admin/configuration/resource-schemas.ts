import { z } from 'zod';
import { type Path, schemaAt, userCredentialSchema } from '#config';
import { isJsonObject, type JsonObject } from '#contracts';
import { component, objectOf } from '../../front-ends/http/components.ts';

const TEXT = { type: 'string' };
const INTEGER = { type: 'integer' };

export const PATCH_SCHEMA = {
  type: 'object',
  additionalProperties: true,
  description: 'Any part of the value. Null removes a key.',
};

export const removalSchema = component('Removal', () => objectOf({ revision: INTEGER }));

export const credentialSchema = component('UserCredential', () =>
  z.toJSONSchema(userCredentialSchema, { io: 'input' }),
);

export function resourceSchemas(
  name: string,
  path: Path,
): Record<'value' | 'read' | 'page' | 'written', JsonObject> {
  const value = component(`${name}Config`, () => storedSchema(path));
  const fields = { name: TEXT, version: TEXT, value };
  const read = component(`${name}Resource`, () => objectOf(fields));
  const page = component(`${name}ResourcePage`, () =>
    objectOf({ items: { type: 'array', items: read }, next_page_token: TEXT }),
  );
  const written = component(`${name}Written`, () =>
    objectOf({ ...fields, revision: INTEGER, warnings: { type: 'array', items: TEXT } }),
  );
  return { value, read, page, written };
}

function storedSchema(path: Path): JsonObject {
  const { $schema: _dialect, ...schema } = schemaAt(path);
  if (path.length > 0 || !isJsonObject(schema.properties)) return schema;
  const { tenants: _tenants, ...properties } = schema.properties;
  return { ...schema, properties };
}
