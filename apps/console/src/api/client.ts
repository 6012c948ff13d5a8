// Not openapi-fetch: version 0.17 sends a DELETE of the agent `..` to its tenant, and rounds a
// call's large integers. Guarding against both takes most of this file.
import { keepDigits, showsCalls } from './exact-numbers.ts';
import type { CallError } from './generated/api.ts';
import { currentKey, dropKey } from './session.ts';
import type { JsonObject } from './values.ts';

const REQUEST_MS_MAX = 90_000;
const UNREACHABLE = 'unreachable';

export type { Input, Reply, Route } from './routes.ts';
export { isObject, type JsonObject } from './values.ts';

export class ApiError extends Error {
  constructor(
    readonly code: string,
    message: string,
  ) {
    super(message);
  }
}

/** Whether the thing has changed or gone since it was shown. */
export const isOvertaken = (error: Error): boolean =>
  error instanceof ApiError && ['conflict', 'not_found'].includes(error.code);

/** Whether the request may have been carried out all the same. */
export const isUnanswered = (error: unknown): error is ApiError =>
  error instanceof ApiError && error.code === UNREACHABLE;

function urlOf(template: string, parameters: JsonObject): string {
  const query = new URLSearchParams();
  let path = template;
  for (const [name, value] of Object.entries(parameters)) {
    if (typeof value !== 'string' && typeof value !== 'number') continue;
    if (template.includes(`{${name}}`)) path = path.replace(`{${name}}`, segmentOf(String(value)));
    else if (value !== '') query.set(name, String(value));
  }
  return query.size > 0 ? `${path}?${query}` : path;
}

/** A browser resolves dots and an empty name to the route above, which a write must never reach. */
function segmentOf(name: string): string {
  if (!/^\.{0,2}$/.test(name)) return encodeURIComponent(name);
  throw new ApiError('bad_request', `"${name}" cannot be a name here.`);
}

function urlAndOptions(tenant: string, route: string, input: object): [string, RequestInit] {
  const [method, template = ''] = route.split(' ');
  const given: JsonObject = { ...input };
  const { body, 'if-match': version, 'if-none-match': none, ...parameters } = given;
  const url = template.startsWith('~')
    ? urlOf(`/v1/admin/tenants/{tenant}${template.slice(1)}`, { ...parameters, tenant })
    : urlOf(template, parameters);
  const headers = new Headers({ authorization: `Bearer ${currentKey()}` });
  if (tenant) headers.set('toolplane-tenant', encodeURIComponent(tenant));
  if (typeof version === 'string') headers.set('if-match', version);
  if (typeof none === 'string') headers.set('if-none-match', none);
  if (body !== undefined) headers.set('content-type', 'application/json');
  return [url, { method, headers, body: JSON.stringify(body), cache: 'no-store' }];
}

/** Throws unless the answer begins as a success. */
async function respond(
  tenant: string,
  route: string,
  input: object,
  signal?: AbortSignal,
): Promise<Response> {
  const key = currentKey();
  const [url, options] = urlAndOptions(tenant, route, input);
  const response = await fetch(url, { ...options, signal }).catch(() => {
    throw new ApiError(UNREACHABLE, 'Toolplane does not answer. Check that it is running.');
  });
  if (response.ok) return response;
  const answer = (await response.json().catch(() => undefined)) as
    | { error?: CallError }
    | undefined;
  const { code = UNREACHABLE, message = `The server answered with status ${response.status}.` } =
    answer?.error ?? {};
  if (code === 'unauthenticated') dropKey(key, message);
  throw new ApiError(code, message);
}

function brokeOff(): never {
  throw new ApiError(UNREACHABLE, "Toolplane's answer broke off.");
}

/** `input` holds the path's and the query's parameters, `if-match`, `if-none-match` and `body`. */
export async function request<Answer>(
  tenant: string,
  route: string,
  input: object = {},
): Promise<Answer> {
  const response = await respond(tenant, route, input, AbortSignal.timeout(REQUEST_MS_MAX));
  const reviver = showsCalls(route.split(' ')[1] ?? '') ? keepDigits : undefined;
  return response
    .text()
    .then((text) => JSON.parse(text, reviver) as Answer)
    .catch(brokeOff);
}

/** All of a file, however long that takes, or none of it. */
export const download = async (tenant: string, route: string, input: object): Promise<Blob> =>
  (await respond(tenant, route, input)).blob().catch(brokeOff);

/** `randomUUID` is missing where the console is served over plain HTTP. */
export const newCallId = (): string =>
  `console-${[...crypto.getRandomValues(new Uint32Array(3))].map((part) => part.toString(36)).join('')}`;
