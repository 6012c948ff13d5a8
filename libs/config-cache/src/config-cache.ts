import type { Bus } from '#bus';
import {
  Batcher,
  cacheBytes,
  type Clock,
  isFinal,
  jsonBytes,
  Repeater,
  retryUntil,
  TenantCache,
} from '#concurrency';
import { makeSnapshot, type PlatformConfig, type Snapshot } from '#config';
import {
  type Credentials,
  Fault,
  isFault,
  messageOf,
  Policy,
  type ServiceName,
  type SignInSecrets,
} from '#contracts';
import { Cipher } from '#event-store';
import { Scrubber } from '#scrubber';

const POLL_MS = 750;
const REQUEST_TIMEOUT_MS = 3_000;
const ATTEMPTS_MAX = 2;
const UNCONFIRMED_MS_MAX = 60_000;
const CONFIRMATIONS_WAITING_MAX = 10_000;
/** A tenant has one entry in each cache. */
const ONLY = '';
const CIPHER_AND_SCRUBBER_BYTES = 8 * 1024;
/** A part fits a message however JSON escapes it, and the overlap holds a long private key. */
const SEARCH = { partLength: 150_000, overlap: 20_000, patienceMs: 20_000 };

/** Each service may ask only for the secrets of its own purpose. The gateway has them all. */
const OWN_SECRETS: Record<string, typeof Policy.getSecrets | undefined> = {
  'mcp-manager': Policy.getMcpSecrets,
  'media-workers': Policy.getProviderSecrets,
  'subagent-supervisor': Policy.getDataKey,
  'team-board': Policy.getDataKey,
} satisfies Partial<Record<ServiceName, unknown>>;

/** Every key and value, as text. */
const textOf = (value: unknown): string =>
  typeof value === 'object' && value !== null
    ? Object.entries(value)
        .map(([key, child]) => `${key}\n${textOf(child)}`)
        .join('\n')
    : String(value);

/** During a rollout, the policy service of the release before leaves out what it does not know. */
const withDefaults = (snapshot: Snapshot): Snapshot =>
  Object.hasOwn(snapshot.platform, 'identity') ? snapshot : makeSnapshot(snapshot);

/** Those that this service may have. */
export interface TenantSecrets {
  /** By path, as `secretPath` spells it. */
  values: Record<string, string>;
  /** Seals and digests the tenant's stored text. */
  cipher: Cipher;
  /** Knows these secrets. See `findSecrets` for the tenant's others. */
  scrubber: Scrubber;
}

/** A service's copy of the configuration, so that no call waits for the policy service. */
export class ConfigCache {
  private readonly known = new Set<string>();
  private readonly snapshots = new TenantCache<Promise<Snapshot>>(cacheBytes('snapshots'));
  private readonly secretSets = new TenantCache<Promise<TenantSecrets>>(cacheBytes('secrets'));
  private readonly listeners = new Set<(tenants: string[]) => void>();
  private readonly poller = new Repeater('Confirming the configuration', POLL_MS, () =>
    this.poll(),
  );
  /** A confirmation must have begun after it was asked for, which a batch guarantees. */
  private readonly confirmations = new Batcher<void, void>({
    name: 'confirming the configuration',
    batchSizeMax: CONFIRMATIONS_WAITING_MAX,
    queueSizeMax: CONFIRMATIONS_WAITING_MAX,
    flush: () => this.fetchRevisions().then(() => []),
  });
  private revision = 0;
  private confirmedAtMs = -Infinity;
  private platformConfig?: PlatformConfig;
  private stopListening?: () => void;

  constructor(
    private readonly bus: Bus,
    private readonly clock: Clock,
  ) {}

  start(): void {
    this.stopListening = this.bus.listen(Policy.noteChange, () => this.poller.wake());
    this.poller.start();
  }

  async stop(): Promise<void> {
    this.stopListening?.();
    await this.poller.stop();
  }

  /** Since the policy service last answered. Infinite until it has. */
  get ageMs(): number {
    return this.clock.now().getTime() - this.confirmedAtMs;
  }

  get isConfirmed(): boolean {
    return this.ageMs < UNCONFIRMED_MS_MAX;
  }

  /** Catches up with every change that was committed before now, or throws `unavailable`. */
  confirm(): Promise<void> {
    return this.confirmations.submit();
  }

  /** Called with the tenants whose configuration has changed, and once with all of them. */
  onChange(listener: (tenants: string[]) => void): () => void {
    this.listeners.add(listener);
    if (this.known.size > 0) listener([...this.known]);
    return () => void this.listeners.delete(listener);
  }

  async tenants(): Promise<string[]> {
    if (!this.isConfirmed) await this.confirm();
    return [...this.known].sort();
  }

  async platform(): Promise<PlatformConfig> {
    if (!this.isConfirmed) await this.confirm();
    if (!this.platformConfig) throw new Fault('unavailable', 'There is no configuration yet.');
    return this.platformConfig;
  }

  /** Throws `not_found` for an unknown tenant. */
  snapshot(tenant: string, revisionMin = 0): Promise<Snapshot> {
    if (this.revision < revisionMin) return this.confirm().then(() => this.snapshot(tenant));
    return this.cached(this.snapshots, tenant, async () => {
      const reply = await this.ask(() => this.bus.request(Policy.getSnapshot, { tenant }));
      return { value: withDefaults(reply.snapshot as Snapshot), bytes: jsonBytes(reply) };
    });
  }

  secrets(tenant: string): Promise<TenantSecrets> {
    return this.cached(this.secretSets, tenant, async () => {
      const operation = OWN_SECRETS[this.bus.name] ?? Policy.getSecrets;
      const reply = await this.ask(() => this.bus.request(operation, { tenant }));
      const scrubber = new Scrubber(reply.scrub_values);
      const cipher = reply.data_key ? new Cipher([reply.data_key]) : undefined;
      const value = {
        values: reply.values,
        scrubber,
        get cipher(): Cipher {
          if (!cipher) throw new Error('This service is given no key to stored text.');
          return cipher;
        },
      };
      return { value, bytes: jsonBytes(reply) + CIPHER_AND_SCRUBBER_BYTES };
    });
  }

  async cipherOf(tenant: string): Promise<Cipher> {
    return (await this.secrets(tenant)).cipher;
  }

  /** The tenant's secrets that a text or JSON value holds, as it spells them, for `Scrubber.with`. */
  async findSecrets(tenant: string, value: unknown): Promise<string[]> {
    const whole = textOf(value);
    const found = new Set<string>();
    for (let start = 0; start < whole.length; start += SEARCH.partLength - SEARCH.overlap) {
      const text = whole.slice(start, start + SEARCH.partLength);
      const giveUpAtMs = performance.now() + SEARCH.patienceMs;
      const { spans } = await retryUntil(
        () => this.ask(() => this.bus.request(Policy.findStoredSecrets, { tenant, text })),
        (error) => !isFault(error, 'unavailable') || performance.now() > giveUpAtMs,
      );
      for (const span of spans) found.add(text.slice(span.start, span.end));
    }
    return [...found];
  }

  /** Never cached: a credential that cannot be confirmed now is not used. */
  credentials(tenant: string, resource: string, userId: string): Promise<Credentials> {
    const request = { tenant, resource, user_id: userId };
    const isMcp = resource.startsWith('mcp_servers/');
    const operation = isMcp ? Policy.getMcpCredentials : Policy.getCredentials;
    return this.ask(() => this.bus.request(operation, request));
  }

  signInSecrets(): Promise<SignInSecrets> {
    return this.ask(() => this.bus.request(Policy.getSignInSecrets, {}));
  }

  /** Every request asks several times, so a hit makes no promise of its own. */
  private cached<Value>(
    cache: TenantCache<Promise<Value>>,
    tenant: string,
    fetch: () => Promise<{ value: Value; bytes: number }>,
  ): Promise<Value> {
    const isCurrent = this.isConfirmed && this.known.has(tenant);
    return (isCurrent ? cache.get(tenant, ONLY) : undefined) ?? this.load(cache, tenant, fetch);
  }

  private async load<Value>(
    cache: TenantCache<Promise<Value>>,
    tenant: string,
    fetch: () => Promise<{ value: Value; bytes: number }>,
  ): Promise<Value> {
    if (!this.isConfirmed || !this.known.has(tenant)) await this.confirm();
    if (!this.known.has(tenant)) throw new Fault('not_found', `There is no tenant ${tenant}.`);
    const held = cache.get(tenant, ONLY);
    if (held) return held;
    const weighed = fetch();
    const fetched = weighed.then(({ value }) => value);
    const isCurrent = (): boolean => cache.get(tenant, ONLY) === fetched;
    cache.set(tenant, ONLY, fetched, 0);
    weighed.then(
      ({ bytes }) => isCurrent() && cache.set(tenant, ONLY, fetched, bytes),
      () => isCurrent() && cache.delete(tenant, ONLY),
    );
    return fetched;
  }

  private async poll(): Promise<void> {
    await this.confirm().catch((error: unknown) => {
      // Services start in any order, so a policy service that was never seen is no news.
      if (this.platformConfig) throw error;
    });
  }

  private async fetchRevisions(): Promise<void> {
    const askedAtMs = this.clock.now().getTime();
    const { revision, platform, changed, removed } = await this.ask(() =>
      this.bus.request(
        Policy.getRevisions,
        { since: this.revision },
        { timeoutMs: REQUEST_TIMEOUT_MS },
      ),
    );
    if (revision < this.revision) return this.startOver();
    this.revision = revision;
    this.confirmedAtMs = askedAtMs;
    if (platform) this.platformConfig = withDefaults({ platform } as Snapshot).platform;
    for (const tenant of removed) this.known.delete(tenant);
    for (const tenant of changed) this.known.add(tenant);
    this.forget([...(platform ? this.known : changed), ...removed]);
  }

  /** The revision goes back when the database is restored from a backup. */
  private startOver(): Promise<void> {
    const tenants = [...this.known];
    this.revision = 0;
    this.known.clear();
    this.forget(tenants);
    return this.fetchRevisions();
  }

  private forget(tenants: string[]): void {
    if (tenants.length === 0) return;
    for (const tenant of tenants) {
      this.snapshots.delete(tenant, ONLY);
      this.secretSets.delete(tenant, ONLY);
    }
    for (const listener of this.listeners) listener(tenants);
  }

  /** Every request only reads, so one that a dying or stalled replica took can be sent again. */
  private async ask<Reply>(request: () => Promise<Reply>): Promise<Reply> {
    let attempts = 0;
    try {
      return await retryUntil(
        request,
        (error) => !isFault(error, 'timeout') || (attempts += 1) >= ATTEMPTS_MAX,
      );
    } catch (error) {
      if (!isFault(error) || isFault(error, 'not_found', 'internal') || isFinal(error)) throw error;
      const cause = messageOf(error);
      throw new Fault('unavailable', `The policy service cannot confirm the rules. ${cause}`);
    }
  }
}
