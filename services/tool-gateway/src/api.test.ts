import { describe, expect, it } from '@jest/globals';
import { KEY_KINDS } from '#config';
import { EXPORT_FORMATS, OUTCOME_GROUPS, RANGES } from '#journal';
import { ENDPOINTS } from './api.ts';
import { WAIT_MS_MAX } from './calls/call-outcomes.ts';
import type { HttpRequest } from './front-ends/http/endpoints.ts';
import { readerOf } from './front-ends/http/requests.ts';

const endpoint = (id: string) => ENDPOINTS.find((each) => each.id === id)!;
const input = (id: string, name: string) => endpoint(id).inputs.find((it) => it.name === name)!;

const read = (id: string, { params = {}, query = {}, body = undefined as unknown }) =>
  readerOf(endpoint(id))(
    { params: { tenant: 'acme', ...params }, query, body, headers: {} } as unknown as HttpRequest,
    { id: 'k1', name: 'ada', kind: 'admin', tenant: 'acme', agentIds: [] },
  );

describe('the routes', () => {
  it('have an address and an id each', () => {
    expect(new Set(ENDPOINTS.map(({ id }) => id)).size).toBe(ENDPOINTS.length);
    expect(new Set(ENDPOINTS.map(({ method, path }) => method + path)).size).toBe(ENDPOINTS.length);
  });

  it('take the values that their handlers know', () => {
    expect(input('Keys_create', 'kind').choices).toEqual(KEY_KINDS);
    expect(input('Audit_export', 'format').choices).toEqual(EXPORT_FORMATS);
    expect(input('Overview_activity', 'range').choices).toEqual(Object.keys(RANGES));
    expect(input('Calls_list', 'outcome').choices).toEqual(['ok', ...Object.keys(OUTCOME_GROUPS)]);
    expect(input('Approvals_approve', 'wait_ms').max).toBe(WAIT_MS_MAX);
  });
});

describe("an admin route's request", () => {
  it.each([
    ['Runs_list', { query: { page_size: '5' } }, { tenant: 'acme', limit: 5 }],
    ['Runs_get', { params: { id: 'r1' } }, { run_id: 'r1' }],
    [
      'Keys_create',
      { body: { name: 'a', kind: null } },
      { kind: 'agent', actor: { key_id: 'k1' } },
    ],
    ['Providers_test', { body: { providers: ['brave'] } }, { test: true, only: ['brave'] }],
    ['McpServers_accept', {}, { actor: 'ada' }],
    ['McpAccess_approve', { body: { tool_allow: ['a'] } }, { approve: true, tool_allow: ['a'] }],
    ['McpAccess_reject', { body: { tool_allow: ['a'] } }, { approve: false, tool_allow: [] }],
    ['Vault_list', { query: { team: '' } }, { scope: { team: '' } }],
    [
      'Link_get',
      { params: { source: 'a', target: 'b' } },
      { path: ['tenants', 'acme', 'links', 'a->b'] },
    ],
    [
      'SecureCliCredentials_remove',
      { params: { name: 'gh', user: 'bo' }, query: { host_scope: 'h' } },
      { resource: 'secure_cli/gh', user_id: 'bo', credential: { host_scope: 'h' } },
    ],
  ])('is filled for %s', async (id, http, request) => {
    expect(await read(id, http)).toMatchObject(request);
  });

  it.each([
    ['Keys_create', { body: { name: 'a', actor: {} } }, 'property actor should not exist.'],
    ['Keys_create', { body: { name: 'a', tenant: 'b' } }, 'property tenant should not exist.'],
    ['Keys_create', { body: { name: 'a\n' } }, 'name must be 1 to 100 printable characters.'],
    ['Keys_create', {}, 'name must be a string.'],
    ['Keys_create', { body: [] }, 'The body must be a JSON object.'],
    ['Keys_create', { body: { constructor: 1 } }, 'constructor is not a known field.'],
    ['Keys_list', { query: { page_size: '501' } }, 'page_size must not be greater than 500.'],
    ['Keys_list', { query: { page_size: '0' } }, 'page_size must not be less than 1.'],
    ['Keys_revoke', { params: { id: '\0' } }, 'The URL holds a NUL character.'],
    ['McpAccess_reject', { body: { approve: true } }, 'property approve should not exist.'],
    ['Providers_test', { body: { providers: [] } }, 'providers should not be empty.'],
  ])('is refused for %s with %j', async (id, http, message) => {
    await expect(read(id, http)).rejects.toMatchObject({
      failure: { code: 'bad_request', message },
    });
  });
});
