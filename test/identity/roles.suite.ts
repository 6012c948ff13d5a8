import { beforeAll, describe, expect, it } from '@jest/globals';
import { OPERATIONS } from '#contracts';
import { adminOf } from '../admin/admin.ts';
import { type Role, ROLE_TABLE, ROLES } from './role-table.ts';
import type { Stage } from './stage.ts';

const TENANT_PATH = '/v1/admin/tenants/{tenant}';
const OTHERS_TEXT = 'text-of-the-other-tenant';
const SUBJECTS = new Map(
  OPERATIONS.filter(({ reach }) => reach === 'public').map(({ subject, routes: [route] }) => [
    route ? `POST ${route.path}` : subject,
    subject.replace('toolplane.v1.', ''),
  ]),
);

export function describeRoles(stage: Stage) {
  const keys: Record<string, string> = {};

  /** Names things that are not there, at a stale version, so that being let in changes nothing. */
  async function attempt(row: string, key: string, tenant: string) {
    const [method, template] = row.replace('~', TENANT_PATH).split(' ') as [string, string];
    const path = template.replace('{tenant}', tenant).replace(/\{\w+\}/g, 'absent');
    const response = await fetch(`${stage.url}${path}`, {
      method,
      headers: {
        authorization: `Bearer ${key}`,
        'toolplane-tenant': tenant,
        'content-type': 'application/json',
        'if-match': 'stale',
      },
      body: method === 'GET' ? undefined : '{}',
    });
    const text = await response.text();
    return { row, status: response.status, text };
  }

  const attemptAll = (rows: string[], key: string, tenant: string) =>
    Promise.all(rows.map((row) => attempt(row, key, tenant)));
  const verdictOf = (status: number) =>
    ({ 401: 'unknown', 403: 'refused', 500: 'broken' })[status] ?? 'let in';
  const expectedFor = (role: Role, rows: string[]) =>
    rows.map((row) => `${row}: ${ROLE_TABLE[row]!.includes(role) ? 'let in' : 'refused'}`);
  const HOLDERS = ROLES.flatMap((role) => ['key', 'token'].map((form) => [role, form] as const));

  describe('every operation', () => {
    beforeAll(async () => {
      const { plane } = stage;
      await plane.apply({ tenants: { globex: { description: OTHERS_TEXT } } });
      for (const role of ROLES) {
        keys[`${role} token`] = await stage.tokenOf(role, [role]);
        keys[`${role} key`] =
          role === 'master' ? plane.masterKey : (await stage.newKey({ kind: role })).key;
      }
    });

    it('has a row in test/identity/role-table.ts', async () => {
      const { paths } = (await stage.plane.http('GET', '/openapi.json')).body;
      const described = Object.entries<object>(paths).flatMap(([path, methods]) =>
        Object.keys(methods).map((method) => `${method.toUpperCase()} ${path}`),
      );
      const served = [...new Set([...described, ...SUBJECTS.keys(), 'POST /mcp'])].map((row) =>
        row.replace(TENANT_PATH, '~'),
      );
      const missing = served.filter((row) => !ROLE_TABLE[row]);
      const stale = Object.keys(ROLE_TABLE).filter((row) => !served.includes(row));
      expect([
        ...missing.map((row) => `Add to ROLE_TABLE:  '${row}': <the roles that may use it>,`),
        ...stale.map((row) => `Take out of ROLE_TABLE:  '${row}'`),
      ]).toEqual([]);
    });

    it('is closed to a viewer unless it only reads', () => {
      const open = Object.keys(ROLE_TABLE).filter((row) => ROLE_TABLE[row]!.includes('viewer'));
      expect(open.filter((row) => !row.startsWith('GET '))).toEqual([]);
    });

    it.each(HOLDERS)('treats the %s %s as the table says, on HTTP and NATS', async (role, form) => {
      const [rows, key] = [Object.keys(ROLE_TABLE), keys[`${role} ${form}`]!];
      const answers = await attemptAll(rows, key, 'acme');
      expect(answers.map(({ row, status }) => `${row}: ${verdictOf(status)}`)).toEqual(
        expectedFor(role, rows),
      );
      const onNats = [...SUBJECTS].map(async ([row, subject]) => {
        const { error } = await stage.plane.request(subject, {}, key, {
          'Toolplane-Tenant': 'acme',
        });
        return `${row}: ${verdictOf({ unauthenticated: 401, denied: 403 }[error?.code] ?? 200)}`;
      });
      expect(await Promise.all(onNats)).toEqual(expectedFor(role, [...SUBJECTS.keys()]));
    });

    it.each(HOLDERS.filter(([role]) => role !== 'master'))(
      'keeps another tenant from the %s %s',
      async (role, form) => {
        const history = () => adminOf(stage.plane).get('history?tenant=globex');
        const before = await history();
        const answers = await attemptAll(
          Object.keys(ROLE_TABLE),
          keys[`${role} ${form}`]!,
          'globex',
        );
        const slips = answers.filter(
          ({ row, status, text }) =>
            text.includes(OTHERS_TEXT) || (row.includes('~') && status !== 403),
        );
        expect(slips).toEqual([]);
        expect(await history()).toEqual(before);
      },
    );
  });
}
