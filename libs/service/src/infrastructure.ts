import { Bus, Responder } from '#bus';
import { type Clock, planeTime, Repeater, retryUntil, within } from '#concurrency';
import { ConfigCache } from '#config-cache';
import { messageOf } from '#contracts';
import { type Cipher, Database, EventStore, migrate, Outbox, Relay } from '#event-store';
import { log } from '#telemetry';
import type { ServiceDefinition } from './definition.ts';
import type { ServiceSettings } from './settings.ts';

const PING_MS_MAX = 2_000;
const TIME_READING_MS = 2_000;
const PROBLEMS = {
  nats: 'NATS is out of reach',
  jetstream: 'JetStream takes no events',
  postgres: 'Postgres is out of reach',
  postgres_writes: 'Postgres takes no writes: its disk is full, or it is read-only',
  policy: 'the policy service is out of reach',
};

type Dependency = keyof typeof PROBLEMS;

/** What every service stands on. */
export class Infrastructure {
  readonly responder: Responder;
  readonly config: ConfigCache;
  readonly events?: EventStore;
  private readonly relay?: Relay;
  private readonly timekeeper = new Repeater("Reading the database's time", TIME_READING_MS, () =>
    this.readTime(),
  );
  cipherOf = (tenant: string): Promise<Cipher> => this.config.cipherOf(tenant);

  private constructor(
    readonly definition: ServiceDefinition,
    readonly settings: ServiceSettings,
    readonly clock: Clock,
    readonly bus: Bus,
    readonly database?: Database,
  ) {
    this.responder = new Responder(bus);
    this.config = new ConfigCache(bus, clock);
    const schema = definition.schemas?.find(({ events }) => events);
    if (!schema?.events || !database) return;
    const table = { name: `${schema.name}.events`, streamTypes: schema.events.streamTypes };
    const relay = new Relay(database, bus, new Outbox(table), settings.natsReplicas);
    this.relay = relay;
    this.events = new EventStore(
      schema,
      (tenant) => this.cipherOf(tenant),
      clock,
      () => relay.wake(),
    );
  }

  /** Waits for NATS and Postgres for up to `patienceMs`, and applies pending migrations. */
  static async connect(
    definition: ServiceDefinition,
    settings: ServiceSettings,
    clock: Clock,
    patienceMs: number,
  ): Promise<Infrastructure> {
    const { name, schemas } = definition;
    const { nats } = settings;
    const databaseSettings = schemas && settings.database;
    const database = await waitFor('Postgres', patienceMs, async () => {
      if (!schemas || !databaseSettings) return undefined;
      for (const schema of schemas) await migrate(databaseSettings, schema);
      return Database.open(databaseSettings, schemas);
    });
    const bus = await waitFor('NATS', patienceMs, () => Bus.connect(name, nats)).catch(
      async (error: unknown) => {
        await database?.close();
        throw error;
      },
    );
    return new Infrastructure(definition, settings, clock, bus, database);
  }

  async start(): Promise<void> {
    await this.readTime();
    if (this.database) this.timekeeper.start();
    if (!this.definition.ciphers) this.config.start();
    this.relay?.start();
  }

  /** Whether each of the things that this service needs is within reach. */
  async dependencies(): Promise<Map<Dependency, boolean>> {
    const reached = new Map<Dependency, boolean>([['nats', this.bus.isConnected]]);
    if (this.database) {
      const ping = this.database.takesWrites().catch(() => undefined);
      const takesWrites = await within(PING_MS_MAX, ping);
      reached.set('postgres', takesWrites !== undefined);
      if (takesWrites !== undefined) reached.set('postgres_writes', takesWrites);
    }
    // The gateway has no streams here: calls go on without JetStream.
    if (this.relay?.hasStreams) reached.set('jetstream', !this.relay.isRefused);
    if (!this.definition.ciphers) reached.set('policy', this.config.isConfirmed);
    return reached;
  }

  async problems(): Promise<string[]> {
    const lost = [...(await this.dependencies())].filter(([, isReached]) => !isReached);
    return lost.map(([dependency]) => PROBLEMS[dependency]);
  }

  async stop(): Promise<void> {
    await Promise.all([this.relay?.stop(), this.config.stop(), this.timekeeper.stop()]);
    await this.bus.close();
    await this.database?.close();
  }

  private async readTime(): Promise<void> {
    const askedAtMs = performance.now();
    const rows = await this.database?.query<{ now: Date }>('SELECT clock_timestamp() AS now');
    if (rows?.[0]) planeTime.correct(rows[0].now.getTime(), askedAtMs);
  }
}

function waitFor<Value>(
  what: string,
  patienceMs: number,
  reach: () => Promise<Value>,
): Promise<Value> {
  const giveUpAtMs = performance.now() + patienceMs;
  let reported = '';
  const giveUp = (error: unknown): boolean => {
    if (performance.now() >= giveUpAtMs) return true;
    if (messageOf(error) !== reported) log.warn(`Waiting for ${what}: ${messageOf(error)}`);
    reported = messageOf(error);
    return false;
  };
  return retryUntil(reach, giveUp).catch((error: unknown) => {
    throw new Error(`${what} cannot be used: ${messageOf(error)}`);
  });
}
