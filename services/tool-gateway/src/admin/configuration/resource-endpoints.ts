import {
  Configuration,
  Fault,
  type Input,
  isJsonObject,
  type JsonObject,
  Resources,
  UserCredentials,
} from '#contracts';
import type { Endpoint, HttpRequest } from '../../front-ends/http/endpoints.ts';
import {
  credentialSchema,
  PATCH_SCHEMA,
  removalSchema,
  resourceSchemas,
} from './resource-schemas.ts';
import {
  COLLECTIONS,
  itemPath,
  PLATFORM,
  type Resource,
  SECRETS,
  sectionPath,
  TENANT,
} from './resources.ts';

const inQuery = (name: string, type: Input['type'], description?: string): Input => ({
  name,
  field: name,
  in: 'query',
  type,
  ...(description && { description }),
});

const PAGE = [inQuery('page_token', 'string'), inQuery('page_size', 'uint')];
const IF_READ = {
  'if-match': 'The version that was read, or * for any. A PUT over a value needs it.',
};
const IF_ABSENT = { 'if-none-match': '* only creates.' };
/** For a PUT that replaces unless it is told otherwise. */
const IF_LISTED = { 'if-match': 'The version that was listed.', ...IF_ABSENT };

function conditionsOf(match = '', noneMatch = ''): JsonObject {
  if (!['', '*'].includes(noneMatch)) {
    throw new Fault('bad_request', 'If-None-Match takes only *. Send a version in If-Match.');
  }
  const version = match.trim().replace(/^(?:W\/)?"(.*)"$/, '$1');
  return { version, if_absent: noneMatch === '*' };
}

type Verb = 'list' | 'get' | 'put' | 'patch' | 'remove';

function endpointsOf(resource: Resource): Record<Verb, Endpoint> {
  const { name, group = name, route, item } = resource;
  const schemas = resourceSchemas(name, itemPath(resource, {}));
  const one = {
    path: `/v1/admin/${route}${item ? `/${item}` : ''}`,
    keys: route.startsWith('tenants/') ? ['admin', 'master'] : ['master'],
    inputs: [],
  };
  const change = (mode: string, { params, headers }: HttpRequest): JsonObject => ({
    path: itemPath(resource, params),
    mode,
    ...conditionsOf(headers['if-match'], headers['if-none-match']),
  });
  const write = (mode: 'put' | 'patch', summary: string, bodySchema: JsonObject): Endpoint => ({
    ...one,
    id: `${group}_${mode}`,
    summary,
    method: mode === 'put' ? 'PUT' : 'PATCH',
    operation: Configuration.write,
    complete: (http) => ({ ...change(mode, http), value: http.body }),
    headers: { ...IF_READ, ...(mode === 'put' && IF_ABSENT) },
    bodySchema,
    replySchema: schemas.written,
  });
  return {
    list: {
      ...one,
      id: `${group}_list`,
      summary: 'Lists them, sorted by name. Secrets are masked.',
      method: 'GET',
      path: `/v1/admin/${route}`,
      inputs: PAGE,
      operation: Resources.list,
      complete: ({ params }) => ({ path: sectionPath(resource, params) }),
      replySchema: schemas.page,
    },
    get: {
      ...one,
      id: `${group}_get`,
      summary: 'Reads it, with its version. Secrets are masked.',
      method: 'GET',
      operation: Resources.read,
      complete: ({ params }) => ({ path: itemPath(resource, params) }),
      replySchema: schemas.read,
    },
    put: write('put', 'Creates or replaces it.', schemas.value),
    patch: write('patch', 'Changes part of it.', PATCH_SCHEMA),
    remove: {
      ...one,
      id: `${group}_remove`,
      summary: 'Removes it.',
      method: 'DELETE',
      inputs: [
        inQuery('if_revision', 'uint', 'Refuses if its tenant has changed since this revision.'),
      ],
      operation: Configuration.remove,
      complete: (http) => change('delete', http),
      headers: IF_READ,
      replySchema: removalSchema,
    },
  };
}

/** Each user's own credential for the items of one collection. */
function credentialEndpoints(resource: Resource): Endpoint[] {
  const group = `${resource.name}Credentials`;
  const path = `/v1/admin/${resource.route}/${resource.item}/credentials`;
  const keys = ['admin', 'master'];
  const one = { path: `${path}/{user}`, keys, changes_config: true };
  const placeOf = ({ params }: HttpRequest): JsonObject => ({
    tenant: params.tenant,
    resource: itemPath(resource, params).slice(-2).join('/'),
    user_id: params.user,
  });
  const hostScope = inQuery('host_scope', 'string', 'Left out: the credentials for every host.');
  return [
    {
      id: `${group}_list`,
      summary: 'Lists who has a credential. Values are never shown.',
      method: 'GET',
      path,
      keys,
      inputs: PAGE,
      operation: UserCredentials.list,
      complete: placeOf,
    },
    {
      ...one,
      id: `${group}_put`,
      summary: "Sets a user's credential, for one host if it names one.",
      method: 'PUT',
      inputs: [],
      operation: UserCredentials.set,
      complete(http) {
        const { body, headers } = http;
        if (!isJsonObject(body)) throw new Fault('bad_request', 'The body must be a JSON object.');
        const conditions = conditionsOf(headers['if-match'], headers['if-none-match']);
        return { ...placeOf(http), credential: body, ...conditions };
      },
      headers: IF_LISTED,
      bodySchema: credentialSchema,
    },
    {
      ...one,
      id: `${group}_remove`,
      summary: "Removes a user's credentials.",
      method: 'DELETE',
      inputs: [{ ...hostScope, within: 'credential' }],
      operation: UserCredentials.remove,
      complete: (http) => ({ ...placeOf(http), ...conditionsOf(http.headers['if-match']) }),
      headers: IF_READ,
    },
  ];
}

const platform = endpointsOf(PLATFORM);
const tenant = endpointsOf(TENANT);
const secrets = endpointsOf(SECRETS);

/** A secret cannot be read back, so it is replaced without its version. */
const putSecret: Endpoint = {
  ...secrets.put,
  inputs: [{ name: 'value', field: 'value', in: 'body', type: 'string', required: true }],
  complete: ({ params, headers }) => ({
    path: itemPath(SECRETS, params),
    mode: 'put',
    ...conditionsOf(headers['if-match'] ?? '*', headers['if-none-match']),
  }),
  headers: IF_LISTED,
  bodySchema: undefined,
};

const openToViewers = (endpoint: Endpoint): Endpoint =>
  endpoint.method === 'GET' && endpoint.keys.includes('admin')
    ? { ...endpoint, keys: ['admin', 'viewer', 'master'] }
    : endpoint;

/** The configuration's schema says what these take, so they are not declared in `proto/`. */
export const RESOURCE_ENDPOINTS: Endpoint[] = [
  platform.get,
  platform.put,
  platform.patch,
  tenant.get,
  { ...tenant.put, summary: 'Replaces a tenant. The master may also create one.' },
  tenant.patch,
  {
    ...tenant.remove,
    keys: ['master'],
    summary: 'Removes a tenant with its keys and secrets. Master only.',
  },
  ...COLLECTIONS.flatMap((resource) => Object.values(endpointsOf(resource))),
  ...COLLECTIONS.filter(({ hasCredentials }) => hasCredentials).flatMap(credentialEndpoints),
  secrets.list,
  secrets.get,
  putSecret,
  secrets.remove,
].map(openToViewers);
