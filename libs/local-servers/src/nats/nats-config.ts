import { createHmac } from 'node:crypto';
import { type Account, withKeyLogins } from '#bus';
import { LOOPBACK } from '../process/ports.ts';

/** Longer than any wait: without it, NATS forgets a reply's way back across accounts. */
const REPLY_WINDOW = '5m';
/**
 * Where NATS routes replies that leave an account. `allow_responses` would do, but a reload resets
 * it, and a hook that was being asked could then not answer.
 */
const REPLIES = '_R_.>';
const SERVICES = 'SERVICES';
const CALLS = 'toolplane.v1.>';
const EVENTS = 'toolplane.events.>';

export interface NatsLogin {
  user: string;
  password: string;
}

export interface NatsLogins {
  service: NatsLogin;
  /** The operator's, which hears every tenant's events and hooks. */
  client: NatsLogin;
}

export type TenantLogins = ReadonlyMap<string, NatsLogin>;

export interface KeyLogins {
  spareAccounts: number;
  staticUsers?: string[];
}

interface ClientAccount {
  name: string;
  login: NatsLogin;
  events: string;
  hooks: string;
}

export function deriveLogin(secret: string | Uint8Array, user: string, seed = ''): NatsLogin {
  if (secret.length === 0) throw new Error('The secret for NATS passwords is empty.');
  const password = createHmac('sha256', secret).update(`nats password of ${user}${seed}`);
  return { user, password: password.digest('hex') };
}

/** JSON is a form of NATS's own syntax, and keeps a name from being read as anything else. */
export function renderNatsConfig(
  port: number,
  { service, client }: NatsLogins,
  tenants: TenantLogins,
  { spareAccounts, staticUsers }: KeyLogins = { spareAccounts: 0 },
): string {
  const clients: ClientAccount[] = [
    { name: 'CLIENTS', login: client, events: EVENTS, hooks: 'toolplane.hooks.>' },
    ...[...tenants].map(([tenant, login]) => ({
      name: `TENANT_${tenant}`,
      login,
      events: `toolplane.events.${tenant}.>`,
      hooks: `toolplane.hooks.${tenant}.>`,
    })),
  ];
  const services = {
    jetstream: 'enabled',
    users: [service],
    exports: [{ service: CALLS, response_threshold: REPLY_WINDOW }, { stream: EVENTS }],
    imports: clients.map(({ name, hooks }) => ({ service: { account: name, subject: hooks } })),
  };
  const accounts = Object.fromEntries<Account>([
    [SERVICES, services] as const,
    ...clients.map((account) => [account.name, renderAccount(account)] as const),
  ]);
  const config = {
    listen: `${LOOPBACK}:${port}`,
    jetstream: { store_dir: 'store' },
    ...withKeyLogins(accounts, {
      spareAccounts,
      staticUsers,
      services: SERVICES,
      gatewayPassword: service.password,
    }),
  };
  return `${JSON.stringify(config, null, 2)}\n`;
}

function renderAccount({ login, events, hooks }: ClientAccount): Account {
  const permissions = {
    publish: { allow: [CALLS, REPLIES] },
    subscribe: { allow: ['_INBOX.>', events, hooks] },
  };
  return {
    users: [{ ...login, permissions }],
    exports: [{ service: hooks, response_threshold: REPLY_WINDOW, accounts: [SERVICES] }],
    imports: [
      { service: { account: SERVICES, subject: CALLS } },
      { stream: { account: SERVICES, subject: events } },
    ],
  };
}
