import { randomBytes } from 'node:crypto';
import { startIdentityProvider, startPlane, TestClock } from '#testing';
import { supervisorService } from '#services/subagent-supervisor';
import { adminOf } from '../admin/admin.ts';

const PEOPLE = {
  ada: { email: 'ada@example.com', groups: ['admin'] },
  bo: { email: 'bo@example.com', groups: ['staff'] },
  vic: { email: 'vic@example.com', groups: ['viewer'] },
};

const TENANT = {
  agents: { coder: {} },
  tools: {
    rules: [{ name: 'held', tools: ['write_file'], when: 'args.path == "held"', verdict: 'ask' }],
  },
};

const inGroup = (group: string) => `"${group}" in claims.groups`;

export const BINDINGS = [
  { when: inGroup('master'), role: 'master' },
  ...['admin', 'viewer', 'approver', 'agent'].map((role) => ({
    when: inGroup(role),
    role,
    tenant: 'acme',
  })),
  { when: inGroup('staff'), role: 'agent', tenant: 'acme', user_claim: 'sub' },
  { when: inGroup('by-email'), role: 'agent', tenant: 'acme', user_claim: 'email' },
  { when: inGroup('by-number'), role: 'agent', tenant: 'acme', user_claim: 'employee' },
  { when: 'claims.sub == "workload"', role: 'agent', tenant: 'globex' },
];

export type Stage = Awaited<ReturnType<typeof startStage>>;

/** A plane with two tenants that trusts a real provider, at which people can sign in. */
export async function startStage() {
  const provider = await startIdentityProvider({ people: PEOPLE });
  const client = { client_id: 'toolplane-console', client_secret: randomBytes(16).toString('hex') };
  const issuer = { issuer: provider.issuer, audience: 'toolplane', ...client, bindings: BINDINGS };
  const clock = new TestClock();
  const plane = await startPlane({
    config: { identity: { issuers: [issuer] }, tenants: { acme: TENANT, globex: TENANT } },
    services: [supervisorService],
    clock,
  });
  const url = plane.gateway.httpUrl!;
  provider.addClient({ ...client, redirect_uris: [`${url}/auth/callback`] });
  const nowSeconds = () => Math.floor(clock.now().getTime() / 1_000);
  return {
    provider,
    issuer,
    plane,
    clock,
    url,
    nowSeconds,
    tokenOf: (sub: string, groups: string[], more = {}) =>
      provider.token({ sub, groups, exp: nowSeconds() + 3_600, ...more }),
    loop: (key: string, user_id = '') => plane.as('acme', 'coder', { user_id }, key),
    whoami: (key: string, at = url) => adminOf(plane, key, at).get('whoami'),
    async newKey(terms: object) {
      const created = await adminOf(plane).post('tenants/acme/keys', { name: 'a key', ...terms });
      await plane.settle();
      return created;
    },
    async stop() {
      await plane.stop();
      provider.stop();
    },
  };
}
