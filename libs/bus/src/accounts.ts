// The chart's templates/_nats.tpl makes the same accounts, which a test holds it to.
import { TENANT_NAME } from '#config';
import { Fault, Policy } from '#contracts';
import { servicePermissions } from './permissions.ts';
import {
  type Account,
  type AccountsConfig,
  CALLS,
  eventsOf,
  hooksOf,
  REPLY_WINDOW,
  withKeyLogins,
} from './spare-accounts.ts';

const ONE_REPLY = { max: 1, expires: REPLY_WINDOW };
const SERVICES = 'TOOLPLANE';

/** What the services of the release before ask for, and today's may not. */
const ASKED_BEFORE: Record<string, string[] | undefined> = {
  'mcp-manager': [Policy.getSecrets.subject, Policy.getCredentials.subject],
  'media-workers': [Policy.getSecrets.subject],
  'subagent-supervisor': [Policy.getSecrets.subject],
  'team-board': [Policy.getSecrets.subject],
};

type PasswordOf = (user: string) => string;

export interface AccountsOptions {
  spareAccounts?: number;
  issuer?: string;
  /** Services of the release before still run. */
  upgrading?: boolean;
}

const accountOf = (tenant: string): string => `TOOLPLANE_TENANT_${tenant}`;

function servicesAccount(tenants: string[], passwordOf: PasswordOf, upgrading: boolean): Account {
  return {
    jetstream: 'enabled',
    users: Object.entries(servicePermissions()).map(([user, { publish, subscribe }]) => ({
      user,
      password: passwordOf(user),
      permissions: {
        publish: { allow: [...publish.allow, ...((upgrading && ASKED_BEFORE[user]) || [])] },
        subscribe,
        allow_responses: ONE_REPLY,
      },
    })),
    exports: [
      { service: CALLS, response_threshold: REPLY_WINDOW, accounts: tenants.map(accountOf) },
      ...tenants.map((tenant) => ({ stream: eventsOf(tenant), accounts: [accountOf(tenant)] })),
    ],
    imports: tenants.map((tenant) => ({
      service: { account: accountOf(tenant), subject: hooksOf(tenant) },
    })),
  };
}

function tenantAccount(tenant: string, passwordOf: PasswordOf): Account {
  const user = `tenant-${tenant}`;
  const permissions = {
    publish: { allow: [CALLS] },
    subscribe: { allow: ['_INBOX.>', eventsOf(tenant), hooksOf(tenant)] },
    allow_responses: ONE_REPLY,
  };
  return {
    users: [{ user, password: passwordOf(user), permissions }],
    exports: [{ service: hooksOf(tenant), response_threshold: REPLY_WINDOW, accounts: [SERVICES] }],
    imports: [
      { service: { account: SERVICES, subject: CALLS } },
      { stream: { account: SERVICES, subject: eventsOf(tenant) } },
    ],
  };
}

/** The configuration of a NATS server on which each service and each tenant has its own login. */
export function natsAccounts(
  tenants: string[],
  passwordOf: PasswordOf,
  { spareAccounts = 0, issuer, upgrading = false }: AccountsOptions,
): AccountsConfig {
  // A name becomes part of subjects, where `*` would open every tenant's events.
  const misnamed = tenants.find((tenant) => !TENANT_NAME.test(tenant));
  if (misnamed !== undefined) {
    const message = `The tenant "${misnamed}" must be named with letters, digits, - and _.`;
    throw new Fault('bad_request', message);
  }
  const accounts = Object.fromEntries([
    [SERVICES, servicesAccount(tenants, passwordOf, upgrading)] as const,
    ...tenants.map((tenant) => [accountOf(tenant), tenantAccount(tenant, passwordOf)] as const),
  ]);
  const gatewayPassword = passwordOf('tool-gateway');
  return withKeyLogins(accounts, { spareAccounts, services: SERVICES, gatewayPassword, issuer });
}
