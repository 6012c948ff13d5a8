import { applyDecorators } from '@nestjs/common';
import { ApiBody, ApiHeader } from '@nestjs/swagger';
import { type Path, schemaAt } from '#config';
import { isJsonObject, type JsonObject } from '#contracts';
import { component, objectOf } from '../kit/index.ts';

type Reference = { $ref: string };

const TEXT = { type: 'string' };
const PATCH = {
  type: 'object',
  additionalProperties: true,
  description: 'Any part of the value. Null removes a key.',
};

export interface ResourceSchemas {
  value: Reference;
  read: Reference;
  page: Reference;
  written: Reference;
}

export function resourceSchemas(name: string, path: Path): ResourceSchemas {
  const value = component(`${name}Config`, () => storedSchema(path));
  const read = component(`${name}Resource`, () => objectOf({ name: TEXT, version: TEXT, value }));
  const page = component(`${name}ResourcePage`, () =>
    objectOf({ items: { type: 'array', items: read }, next_page_token: TEXT }),
  );
  const written = component(`${name}Written`, () =>
    objectOf({
      name: TEXT,
      version: TEXT,
      value,
      revision: { type: 'integer' },
      warnings: { type: 'array', items: TEXT },
    }),
  );
  return { value, read, page, written };
}

export const removalSchema = component('Removal', () =>
  objectOf({ revision: { type: 'integer' } }),
);

/** Documents a write's If-Match and its body, if it has one. */
export function Writes(body?: Reference | 'patch'): MethodDecorator {
  const description = 'The version that was read, or * for any. A PUT over a value needs it.';
  const header = ApiHeader({ name: 'if-match', required: false, description });
  if (!body) return header;
  return applyDecorators(header, ApiBody({ schema: body === 'patch' ? PATCH : body }));
}

/** Documents the conditions of a PUT that replaces unless it is told otherwise. */
export const SetsUnread = (): MethodDecorator =>
  applyDecorators(
    ApiHeader({ name: 'if-match', required: false, description: 'The version that was listed.' }),
    ApiHeader({ name: 'if-none-match', required: false, description: '* only creates.' }),
  );

function storedSchema(path: Path): JsonObject {
  const { $schema: _dialect, ...schema } = schemaAt(path);
  if (path.length > 0 || !isJsonObject(schema.properties)) return schema;
  const { tenants: _tenants, ...properties } = schema.properties;
  return { ...schema, properties };
}
