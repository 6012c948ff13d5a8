import { randomBytes } from 'node:crypto';
import { setMaxListeners } from 'node:events';
import { isIP, isIPv4 } from 'node:net';
import { Fault, isFault } from '#contracts';
import { classifyAddress } from '../address-classifier.ts';
import { Allowance } from '../allowance.ts';
import type { EgressOptions } from '../egress.types.ts';
import { planRoute, resolveName, type Route, type RouteRules } from '../route-planner.ts';
import { askNameServer } from './datagram-exchange.ts';
import { type Question, RECORD_TYPE, REPLY_CODE, replyTo } from './dns-message.ts';
import { HostPattern } from './host-pattern.ts';
import { localNamesOf, withoutSearchDomain } from './machine-names.ts';

const CONTACTS_MAX = 64;
const NAMES_MAX = 4_096;
const ADDRESSES_IN_REPLY_MAX = 8;
const OWN_LOOPBACK = new Set(['127.0.0.1', '::1', '0.0.0.0', '::']);
/** One for all, since every command has a pass and an error is dear to make. */
const ENDED = new Fault('cancelled', 'The command has ended.');
const LOCALHOST = /(^|\.)localhost$/;

/** What one command may reach beyond its sandbox. */
export interface NetworkRules extends Pick<
  EgressOptions,
  'allowPrivate' | 'resolve' | 'environment'
> {
  /** Whether every public host is open. */
  isOpen: boolean;
  /** Names, `*.` patterns and addresses, each with an optional `:port`. */
  domains: readonly string[];
  /** Whose share of the gate's connections it uses. */
  owner?: string;
  /** Hears once of each host and outcome. */
  onContact?: (contact: HostContact) => void;
}

export interface HostContact {
  host: string;
  /** Left out where it got no further than looking the name up. */
  port?: number;
  /** `closed` is a port of the sandbox's own loopback on which nothing listens. */
  outcome: 'reached' | 'failed' | 'unlisted' | 'private' | 'closed';
}

export interface Destination {
  host: string;
  url: URL;
  route: Route;
}

export const authorityOf = ({ host, port }: Pick<HostContact, 'host' | 'port'>): string =>
  port === undefined ? host : `${host.includes(':') ? `[${host}]` : host}:${port}`;

const urlOf = (host: string, port: number, scheme = 'http'): URL | undefined =>
  URL.parse(`${scheme}://${authorityOf({ host, port })}`) ?? undefined;

/** One command's right of way through the gate, and the record of where it went. */
export class Pass {
  readonly token: string = randomBytes(16).toString('hex');
  /** Connections whose outcome is not known yet. */
  readonly dials = new Set<Promise<unknown>>();
  private readonly patterns: HostPattern[];
  private readonly life = new AbortController();
  private readonly routing: RouteRules;
  private readonly noted = new Set<string>();
  /** The names for which each address was given out, the latest first. */
  private readonly namesByAddress = new Map<string, string[]>();
  private readonly standIns = new Map<string, string>();
  private nameCount = 0;

  constructor(readonly rules: NetworkRules) {
    const { allowPrivate, resolve = resolveName, environment = process.env } = rules;
    this.routing = { allowance: new Allowance(allowPrivate), resolve, environment };
    this.patterns = rules.domains.map((entry) => new HostPattern(entry));
    setMaxListeners(0, this.life.signal);
  }

  get ended(): AbortSignal {
    return this.life.signal;
  }

  /** Its connections end with it. */
  end(): void {
    this.life.abort(ENDED);
  }

  /** Past the bound, hosts are noted together as `*`, so that no kind of outcome goes unseen. */
  note(contact: HostContact): void {
    const keyOf = (each: HostContact): string => `${each.outcome} ${authorityOf(each)}`;
    const hasRoom = this.noted.size < CONTACTS_MAX || this.noted.has(keyOf(contact));
    const kept = hasRoom ? contact : { host: '*', outcome: contact.outcome };
    if (!this.noted.has(keyOf(kept))) this.rules.onContact?.(kept);
    this.noted.add(keyOf(kept));
  }

  /** No question about a name that is closed leaves the machine. */
  async answer(question: Question): Promise<Buffer> {
    const { name, type } = question;
    const isLocal = LOCALHOST.test(name);
    if (!isLocal && !this.rules.isOpen && !this.lists(name)) {
      const host = await withoutSearchDomain(name);
      if (!host.endsWith('.arpa') && !this.lists(host)) this.note({ host, outcome: 'unlisted' });
      return replyTo(question, REPLY_CODE.noSuchName);
    }
    if (type === RECORD_TYPE.A) {
      const found = isLocal && !this.lists(name) ? ['127.0.0.1'] : await this.addressesFor(name);
      return replyTo(question, found.length > 0 ? REPLY_CODE.fine : REPLY_CODE.noSuchName, found);
    }
    // The gate dials, so a sandbox needs only IPv4, whatever the host has.
    if (type === RECORD_TYPE.AAAA || isLocal) return replyTo(question, REPLY_CODE.fine);
    const reply = await askNameServer(question.bytes, this.ended);
    return reply ?? replyTo(question, REPLY_CODE.failure);
  }

  /** Where a connection to this address may go. */
  async destinationOf(address: string, port: number): Promise<Destination | 'closed' | 'refused'> {
    const isOwn = OWN_LOOPBACK.has(address);
    const asked = this.namesByAddress.get(address);
    const local = isOwn ? ['localhost', '127.0.0.1'] : [];
    const names = asked ?? [address, ...local, ...(await localNamesOf(address))];
    const listed = names.find((name) => this.lists(name, port));
    const host = listed ?? names[0] ?? address;
    if (!listed && (isOwn || (!this.rules.isOpen && classifyAddress(host) === 'loopback'))) {
      this.note({ host, port, outcome: 'closed' });
      return 'closed';
    }
    if (listed || this.rules.isOpen) return (await this.plan(host, port)) ?? 'refused';
    this.note({ host, port, outcome: 'unlisted' });
    return 'refused';
  }

  private lists(host: string, port?: number): boolean {
    return this.patterns.some((pattern) => pattern.covers(host, port));
  }

  private async plan(host: string, port?: number): Promise<Destination | undefined> {
    try {
      // The scheme only chooses between the service's proxies. The command speaks TLS by itself.
      const [url, asked] = ['http', port === 80 ? 'http' : 'https'].map((scheme) =>
        urlOf(host, port ?? 443, scheme),
      );
      if (!url || !asked) throw new Fault('unavailable', `${host} is no host's name.`);
      const route = await planRoute(asked, this.routing);
      const found = route.via === 'direct' ? route.addresses : [route.target];
      const isMeant = this.lists(host, port) || this.routing.allowance.trustsName(host);
      if (isMeant || !found.some((each) => OWN_LOOPBACK.has(each))) return { host, url, route };
      this.note({ host, port, outcome: 'unlisted' });
    } catch (error) {
      if (!isFault(error)) throw error;
      if (error.code === 'denied') this.note({ host, port, outcome: 'private' });
      else if ((await withoutSearchDomain(host)) === host)
        this.note({ host, port, outcome: 'failed' });
    }
    return undefined;
  }

  private async addressesFor(name: string): Promise<string[]> {
    if (isIP(name) || this.nameCount >= NAMES_MAX) return [];
    const route = (await this.plan(name))?.route;
    if (!route) return [];
    const real = (route.via === 'direct' ? route.addresses : [route.target])
      .filter((each) => isIPv4(each) && classifyAddress(each) !== 'loopback')
      .slice(0, ADDRESSES_IN_REPLY_MAX);
    const given = real.length > 0 ? real : [this.standInFor(name)];
    for (const address of given) {
      const earlier = this.namesByAddress.get(address) ?? [];
      if (!earlier.includes(name)) this.nameCount += 1;
      this.namesByAddress.set(address, [name, ...earlier.filter((each) => each !== name)]);
    }
    return given;
  }

  /** From the range for benchmarks, for a host that has no IPv4 address that a sandbox could use. */
  private standInFor(name: string): string {
    const number = this.standIns.size + 1;
    const address = this.standIns.get(name) ?? `198.18.${number >> 8}.${number & 0xff}`;
    this.standIns.set(name, address);
    return address;
  }
}
