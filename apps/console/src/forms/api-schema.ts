import { useQuery, type UseQueryResult } from '@tanstack/react-query';
import { type JsonObject, request } from '../api/client.ts';
import { useIsMaster } from '../api/hooks.ts';
import { markMasterOnly } from './master-only.ts';
import { readSchema, type Schema } from './schema.ts';

/** Reads a part of the configuration's schema as the present role may use it. */
export function useSchemaReader(name: string): (source: unknown) => Schema {
  const isMaster = useIsMaster();
  return (source) => (isMaster ? readSchema(source) : markMasterOnly(readSchema(source), name));
}

/** A request body's schema, from the API's own description. */
export function useApiSchema(name: string): UseQueryResult<Schema> {
  const read = useSchemaReader(name);
  return useQuery({
    queryKey: ['openapi'],
    queryFn: () => request<{ components: { schemas: JsonObject } }>('', 'GET /openapi.json'),
    select: (document) => read(document.components.schemas[name]),
    staleTime: 'static',
  });
}
