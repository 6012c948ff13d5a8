import type { Plane } from '#testing';

/** Calls the admin API with one key. */
export function adminOf(plane: Plane, key = plane.masterKey, url = plane.gateway.httpUrl) {
  async function send(method: string, route: string, body?: unknown, version?: string, more = {}) {
    const headers = {
      authorization: `Bearer ${key}`,
      'content-type': 'application/json',
      ...(version !== undefined && { 'if-match': version }),
      ...more,
    };
    const init = { method, headers, body: JSON.stringify(body) };
    const response = await fetch(`${url}/v1/admin/${route}`, init);
    return { status: response.status, ...((await response.json()) as any) };
  }
  return {
    get: (route: string) => send('GET', route),
    post: (route: string, body = {}) => send('POST', route, body),
    put: (route: string, body: unknown, version?: string) => send('PUT', route, body, version),
    create: (route: string, body: unknown) =>
      send('PUT', route, body, undefined, { 'if-none-match': '*' }),
    patch: (route: string, body: unknown, version?: string) => send('PATCH', route, body, version),
    remove: (route: string, version?: string) => send('DELETE', route, undefined, version),
  };
}
