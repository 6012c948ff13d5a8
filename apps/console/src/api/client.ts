// Not openapi-fetch: version 0.17 sends a DELETE of the agent `..` to its tenant, and rounds a
// call's large integers. Guarding against both takes most of this file.
import { keepDigits, showsCalls } from './exact-numbers.ts';
import type { CallError } from './generated/api.ts';
import { currentKey, dropKey } from './session.ts';

const REQUEST_MS_MAX = 90_000;
const UNREACHABLE = 'unreachable';

export type { Input, Reply, Route } from './routes.ts';
export type JsonObject = Record<string, unknown>;

export const isObject = (value: unknown): value is JsonObject =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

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

/** `input` holds the path's and the query's parameters, `if-match`, `if-none-match` and `body`. */
export async function request<Answer>(
  tenant: string,
  route: string,
  input: object = {},
): Promise<Answer> {
  const [method, template = ''] = route.split(' ');
  const given: JsonObject = { ...input };
  const { body, 'if-match': version, 'if-none-match': none, ...parameters } = given;
  const url = template.startsWith('~')
    ? urlOf(`/v1/admin/tenants/{tenant}${template.slice(1)}`, { ...parameters, tenant })
    : urlOf(template, parameters);
  const key = currentKey();
  const headers = new Headers({ authorization: `Bearer ${key}` });
  if (tenant) headers.set('toolplane-tenant', encodeURIComponent(tenant));
  if (typeof version === 'string') headers.set('if-match', version);
  if (typeof none === 'string') headers.set('if-none-match', none);
  if (body !== undefined) headers.set('content-type', 'application/json');

  const signal = AbortSignal.timeout(REQUEST_MS_MAX);
  const sent = { method, headers, signal, body: JSON.stringify(body), cache: 'no-store' } as const;
  const response = await fetch(url, sent).catch(() => {
    throw new ApiError(UNREACHABLE, 'Toolplane does not answer. Check that it is running.');
  });
  const answer: (Answer & { error?: CallError }) | undefined = await response
    .text()
    .then((text) => JSON.parse(text, showsCalls(template) ? keepDigits : undefined))
    .catch(() => undefined);
  if (response.ok && answer) return answer;
  const { code = UNREACHABLE, message = `The server answered with status ${response.status}.` } =
    answer?.error ?? {};
  if (code === 'unauthenticated') dropKey(key, message);
  throw new ApiError(code, message);
}
