import {
  type Admission,
  Callout,
  type ClientConnection,
  type LoginAttempt,
  spareAccountName,
  tenantRights,
} from '#bus';
import { Repeater } from '#concurrency';
import type { ConfigCache } from '#config-cache';
import { Fault, isFault } from '#contracts';
import type { ServiceSettings } from '#service';
import type { Principal } from '../calls/access.ts';
import type { Authenticator } from '../calls/authenticator.ts';
import { SIGN_IN_KEY } from '../calls/identity/sign-ins.ts';
import { holderOf, type Reach, type SpareAccounts } from '../calls/spare-accounts.ts';

/** A change of configuration is acted on at once. This round marks the accounts that are in use. */
const REVIEW_MS = 15_000;
const NAME = /^(?<means>key|password) (?<tenant>\S+) (?<id>\S+)(?: (?<user>\S+))?$/;

/** A hook can block or rewrite any call, so answering one takes more than a key that makes calls. */
function reachOf({ kind, agentIds, userId }: Principal, byPassword: boolean): Reach {
  if (agentIds.length > 0 || userId) return { agentIds: agentIds.toSorted(), userId };
  return kind === 'admin' || byPassword ? 'hooks' : 'events';
}

/** Lets a client log in to NATS with its key, and cuts it off when that key is no longer good. */
export class KeyLogins {
  /** The key that a tenant's user and password stand for, where NATS cannot know them yet. */
  keyOfLogin: (user: string, password: string) => string | undefined = () => undefined;
  private readonly reviewer = new Repeater('Reviewing the logins to NATS', REVIEW_MS, () =>
    this.review(),
  );
  private callout?: Callout;

  constructor(
    private readonly settings: ServiceSettings,
    private readonly config: ConfigCache,
    private readonly authenticator: Authenticator,
    private readonly accounts: SpareAccounts,
  ) {}

  async start(): Promise<void> {
    if (this.accounts.count === 0) return;
    // The reviewer reports a failure, and goes on trying.
    await this.connect().catch(() => undefined);
    this.config.onChange(() => this.reviewer.wake());
    this.reviewer.start();
  }

  async stop(): Promise<void> {
    await this.reviewer.stop();
    await this.callout?.close();
  }

  private async connect(): Promise<Callout> {
    this.callout ??= await Callout.answer(this.settings.nats, (attempt) => this.admit(attempt));
    return this.callout;
  }

  private async admit({
    token,
    user = '',
    password = '',
    address,
  }: LoginAttempt): Promise<Admission> {
    const key = token ?? this.keyOfLogin(user, password);
    if (!key) throw new Fault('unauthenticated', 'The login has no key as its token.');
    // Signing out could not end the connection.
    if (SIGN_IN_KEY.test(key)) throw new Fault('denied', 'A sign-in cannot log in to NATS.');
    const header = (name: string): string => (name === 'Authorization' ? `Bearer ${key}` : '');
    const { principal, tenant, snapshot } = await this.authenticator.admit({
      header,
      source: address,
    });
    const reach = reachOf(principal, !token);
    const number = await this.accounts.lend(snapshot, reach, () => this.review());
    // A review finds a key's user in the configuration, but has no token to read it from.
    const ofToken =
      principal.subject && principal.userId ? ` ${encodeURIComponent(principal.userId)}` : '';
    return {
      name: `${token ? 'key' : 'password'} ${tenant} ${principal.id}${ofToken}`,
      account: spareAccountName(number),
      ...tenantRights(tenant, { events: typeof reach === 'string', hooks: reach === 'hooks' }),
      expiresAtMs: principal.expiresAt?.getTime(),
    };
  }

  /** NATS says who is connected, so any gateway can end a login that another one let in. */
  private async review(): Promise<void> {
    const callout = await this.connect();
    const connections = await callout.connections();
    // Read after the list, so that they know of every login in it.
    const [lent] = await Promise.all([this.accounts.lent(), this.config.confirm()]);
    const loans = new Map(lent.map((loan) => [spareAccountName(loan.number), loan]));
    const inUse = new Set<number>();
    const unwelcome: ClientConnection[] = [];
    for (const connection of connections) {
      const login = NAME.exec(connection.name)?.groups;
      if (!login) continue;
      const loan = loans.get(connection.account);
      if (loan) inUse.add(loan.number);
      if (!loan || loan.holder !== (await this.holderNow(login))) unwelcome.push(connection);
    }
    await Promise.all(unwelcome.map((connection) => callout.disconnect(connection)));
    await this.accounts.noteInUse([...inUse]);
  }

  private async holderNow(login: Record<string, string>): Promise<string | undefined> {
    const { means, tenant = '', id = '', user } = login;
    const holder = { id, name: '', userId: user && decodeURIComponent(user) };
    try {
      const { snapshot, principal } = await this.authenticator.reenter(tenant, holder, '');
      return holderOf(snapshot, reachOf(principal, means === 'password'));
    } catch (error) {
      if (isFault(error, 'denied', 'unauthenticated', 'not_found')) return undefined;
      throw error;
    }
  }
}
