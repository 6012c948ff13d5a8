// A callout cannot make accounts, and clients that shared one could read each other's replies. So a
// server that takes keys has spare accounts, which the gateway lends out.
import { type Admission, CALLOUT_SUBJECTS, CALLOUT_USER } from './callout.ts';
import { CalloutIssuer } from './callout-issuer.ts';

export const SPARE_ACCOUNTS_DEFAULT = 256;
/** Longer than any wait: without it, NATS forgets a reply's way back across accounts. */
export const REPLY_WINDOW = '5m';
export const CALLS = 'toolplane.v1.>';
const EVENTS = 'toolplane.events.>';
const HOOKS = 'toolplane.hooks.>';
/** Where NATS routes replies that leave an account. */
const REPLIES = '_R_.>';
const SYSTEM = '$SYS';
/** A login waits for the gateway, which may wait for the policy service and Postgres. */
const LOGIN_SECONDS_MAX = 10;
/** A login is one line, and NATS's own 4 KiB are too few for a JWT that lists many groups. */
const LINE_BYTES_MAX = 20_480;

interface Export {
  service?: string;
  stream?: string;
  response_threshold?: string;
  /** Without them, it is open to all. */
  accounts?: string[];
}

export interface Account {
  jetstream?: string;
  users?: { user: string; password: string; permissions?: object }[];
  exports?: Export[];
  imports?: object[];
}

export interface AccountsConfig {
  accounts: Record<string, Account>;
  authorization?: object;
  max_control_line?: number;
}

interface KeyLoginOptions {
  spareAccounts: number;
  /** The name of the services' account. */
  services: string;
  gatewayPassword: string;
  /** For when the password is only the name of a variable, from which no key follows. */
  issuer?: string;
  /** Logins that NATS checks by itself, if not just those of the accounts. */
  staticUsers?: string[];
}

export const spareAccountName = (number: number): string => `TOOLPLANE_SPARE_${number}`;

/** Where the services reach a hook's subject in a spare account. */
export const inSpareAccount = (number: number, hookSubject: string): string =>
  hookSubject.replace('toolplane.hooks.', `toolplane.spare.${number}.`);

export const eventsOf = (tenant: string): string => `toolplane.events.${tenant}.>`;
export const hooksOf = (tenant: string): string => `toolplane.hooks.${tenant}.>`;

export const tenantRights = (
  tenant: string,
  hears: { events: boolean; hooks: boolean },
): Pick<Admission, 'publish' | 'subscribe'> => ({
  publish: hears.hooks ? [CALLS, REPLIES] : [CALLS],
  subscribe: [
    '_INBOX.>',
    ...(hears.events ? [eventsOf(tenant)] : []),
    ...(hears.hooks ? [hooksOf(tenant)] : []),
  ],
});

const spareAccount = (services: string): Account => ({
  exports: [{ service: HOOKS, response_threshold: REPLY_WINDOW, accounts: [services] }],
  imports: [
    { service: { account: services, subject: CALLS } },
    { stream: { account: services, subject: EVENTS } },
  ],
});

function systemAccount(password: string): Account {
  const { logins, connections, kick } = CALLOUT_SUBJECTS;
  const permissions = {
    publish: { allow: [connections, kick('*'), '$SYS._INBOX.>'] },
    subscribe: { allow: [logins, `_INBOX.${CALLOUT_USER}.>`] },
  };
  return { users: [{ user: CALLOUT_USER, password, permissions }] };
}

/** Lets clients of NATS 2.10 or later log in with a key. With no spare accounts, it adds nothing. */
export function withKeyLogins(
  given: Record<string, Account>,
  { spareAccounts, services, gatewayPassword, issuer, staticUsers }: KeyLoginOptions,
): AccountsConfig {
  if (spareAccounts === 0) return { accounts: given };
  const numbers = Array.from({ length: spareAccounts }, (_, index) => index + 1);
  const names = numbers.map(spareAccountName);
  const { exports = [], imports = [], ...rest } = given[services] ?? {};
  const accounts: Record<string, Account> = {
    ...given,
    [services]: {
      ...rest,
      exports: offeredTo(names, exports),
      imports: [
        ...imports,
        ...numbers.map((number) => ({
          service: { account: spareAccountName(number), subject: HOOKS },
          to: inSpareAccount(number, HOOKS),
        })),
      ],
    },
    ...Object.fromEntries(names.map((name) => [name, spareAccount(services)])),
    [SYSTEM]: systemAccount(gatewayPassword),
  };
  const users = Object.values(given).flatMap((account) => account.users ?? []);
  const auth_users = [CALLOUT_USER, ...(staticUsers ?? users.map(({ user }) => user))];
  const auth_callout = {
    issuer: issuer ?? new CalloutIssuer(gatewayPassword).name,
    account: SYSTEM,
    auth_users,
  };
  return {
    accounts,
    authorization: { timeout: LOGIN_SECONDS_MAX, auth_callout },
    max_control_line: LINE_BYTES_MAX,
  };
}

function offeredTo(names: string[], exports: Export[]): Export[] {
  const widened = exports.map((offer) =>
    offer.service === CALLS && offer.accounts
      ? { ...offer, accounts: [...offer.accounts, ...names] }
      : offer,
  );
  const hasEvents = exports.some(({ stream }) => stream === EVENTS);
  return hasEvents ? widened : [...widened, { stream: EVENTS, accounts: names }];
}
