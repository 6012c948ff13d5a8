import pg from 'pg';
import { DataSource, type DataSourceOptions, type ObjectLiteral, type QueryRunner } from 'typeorm';
import type { PostgresDriver } from 'typeorm/driver/postgres/PostgresDriver.js';
import { asFinal, retryUntil } from '#concurrency';
import { DatabaseFault } from '#contracts';
import { log } from '#telemetry';
import { isDeadlock, isDiskFull, translate } from './errors.ts';
import { type EntityClass, type Repository, repositoryOn, sendThrough } from './repository.ts';

const CONNECT_TIMEOUT_MS = 5_000;
/** Longer than the server's own statement timeout: this one catches a silent network. */
const QUERY_TIMEOUT_MS = 35_000;
const DEADLOCK_ATTEMPTS_MAX = 3;
const READ_BACK_MS_MAX = 5_000;
/** About a megabyte, which is gone again with the statement. */
const TRY_DISK_SQL = `DO $$ BEGIN
  CREATE TEMPORARY TABLE disk_probe ON COMMIT DROP AS SELECT generate_series(1, 30000); END $$`;

export const LOCK_SQL = 'SELECT pg_advisory_xact_lock(hashtextextended($1, 0))';

export interface DatabaseSettings {
  url: string;
  poolSize: number;
  /** Off for a pooler that cannot carry named prepared statements. */
  preparedStatements: boolean;
  /** 0 for none. */
  queryTimeoutMs?: number;
}

export interface Sql {
  /** A statement that runs often may be given a `name`, under which it is prepared. */
  query<Row = never>(text: string, values?: unknown[], name?: string): Promise<Row[]>;
  /** The entity must be listed by one of the schemas that the database was opened with. */
  repository<Row extends ObjectLiteral>(entity: EntityClass<Row>): Repository<Row>;
}

export interface Transaction extends Sql {
  /** Waits for a named lock, which is held until the transaction ends. Asking again is free. */
  lock(name: string): Promise<void>;
  tryLock(name: string): Promise<boolean>;
  afterCommit(action: () => void): void;
  /** Gives a way to find out whether the commit happened, should its acknowledgement be lost. */
  proveBy(proof: (tx: Transaction) => Promise<boolean>): void;
}

interface Ending {
  actions: (() => void)[];
  proof?: (tx: Transaction) => Promise<boolean>;
}

const types: pg.CustomTypesConfig = {
  getTypeParser: (oid, format) =>
    oid === pg.types.builtins.INT8 ? Number : pg.types.getTypeParser(oid, format),
};

export function dataSourceOptions(settings: DatabaseSettings): DataSourceOptions {
  const { url, poolSize, queryTimeoutMs = QUERY_TIMEOUT_MS } = settings;
  return {
    type: 'postgres',
    url,
    poolSize,
    applicationName: 'toolplane',
    installExtensions: false,
    connectTimeoutMS: CONNECT_TIMEOUT_MS,
    poolErrorHandler: (error: unknown) => log.info({ error }, 'A database connection broke'),
    extra: { types, query_timeout: queryTimeoutMs, keepAlive: true },
  };
}

/** A pool that keeps no state in a session, and so works through a transaction-mode pooler. */
export class Database implements Sql {
  private readonly pool: pg.Pool;
  private readonly pooled: QueryRunner;
  private wasDiskFull = false;

  private constructor(
    private readonly source: DataSource,
    private readonly settings: DatabaseSettings,
  ) {
    // The driver's public field. A query runner can neither name a statement nor count who waits.
    this.pool = (source.driver as PostgresDriver).master as pg.Pool;
    this.pooled = sendThrough(source.createQueryRunner(), this.send.bind(this, this.pool));
    // A connection that breaks between two statements of a transaction must not end the process.
    this.pool.on('acquire', (client) => {
      if (client.listenerCount('error') < 2) client.on('error', () => undefined);
    });
  }

  static async open(
    settings: DatabaseSettings,
    schemas: { entities?: EntityClass[] }[] = [],
  ): Promise<Database> {
    const entities = schemas.flatMap((schema) => schema.entities ?? []);
    const source = new DataSource({ ...dataSourceOptions(settings), entities });
    return new Database(await source.initialize(), settings);
  }

  /** How many statements wait for a connection. */
  get waitingCount(): number {
    return this.pool.waitingCount;
  }

  async query<Row = never>(text: string, values?: unknown[], name?: string): Promise<Row[]> {
    return (await this.send(this.pool, text, values, name)).rows as Row[];
  }

  repository<Row extends ObjectLiteral>(entity: EntityClass<Row>): Repository<Row> {
    return repositoryOn(this.pooled, entity);
  }

  /** The work may run again after a deadlock, so it must touch nothing but the database. */
  transaction<Value>(work: (tx: Transaction) => Promise<Value>): Promise<Value> {
    let attempts = 0;
    return retryUntil(
      () => this.attempt(work),
      (error) => !isDeadlock(error) || (attempts += 1) >= DEADLOCK_ATTEMPTS_MAX,
    );
  }

  /** A server that answers may still be read-only, or out of disk. */
  async takesWrites(): Promise<boolean> {
    const sql = "SELECT WHERE current_setting('transaction_read_only') = 'off'";
    if ((await this.query(sql)).length === 0) return false;
    if (!this.wasDiskFull) return true;
    this.wasDiskFull = await this.pool.query(TRY_DISK_SQL).then(() => false, isDiskFull);
    return !this.wasDiskFull;
  }

  close(): Promise<void> {
    return this.source.destroy();
  }

  private requireOpen(): void {
    if (this.pool.ending) throw asFinal(new DatabaseFault('The database is closed.'));
  }

  private async send(
    client: pg.Pool | pg.PoolClient,
    text: string,
    values?: unknown[],
    name?: string,
  ): Promise<pg.QueryResult> {
    if (client === this.pool) this.requireOpen();
    try {
      const prepared = this.settings.preparedStatements ? name : undefined;
      return await client.query({ text, values, name: prepared });
    } catch (error) {
      this.wasDiskFull ||= isDiskFull(error);
      throw translate(error);
    }
  }

  private async attempt<Value>(work: (tx: Transaction) => Promise<Value>): Promise<Value> {
    this.requireOpen();
    const runner = this.source.createQueryRunner();
    const ending: Ending = { actions: [] };
    let done: { value: Value } | undefined;
    try {
      done = { value: await work(await this.begin(runner, ending)) };
      await runner.commitTransaction();
    } catch (error) {
      await runner.rollbackTransaction().catch(() => undefined);
      await runner.release();
      if (!done || !(error instanceof DatabaseFault)) throw error;
      const committed = ending.proof && (await this.readBack(ending.proof));
      if (!committed) throw new DatabaseFault(error.message, committed === undefined);
    }
    await runner.release();
    for (const action of ending.actions) action();
    return done.value;
  }

  private async begin(runner: QueryRunner, ending: Ending): Promise<Transaction> {
    const client = (await runner.connect().catch(rethrowTranslated)) as pg.PoolClient;
    const send = this.send.bind(this, client);
    await sendThrough(runner, send).startTransaction();
    const query: Sql['query'] = async (text, values, name) => (await send(text, values, name)).rows;
    const held = new Set<string>();
    return {
      query,
      repository: (entity) => repositoryOn(runner, entity),
      async lock(name) {
        if (!held.has(name)) await query(LOCK_SQL, [name]);
        held.add(name);
      },
      async tryLock(name) {
        const sql = 'SELECT pg_try_advisory_xact_lock(hashtextextended($1, 0)) AS held';
        return (await query<{ held: boolean }>(sql, [name]))[0]?.held === true;
      },
      afterCommit: (action) => void ending.actions.push(action),
      proveBy: (proof) => void (ending.proof ??= proof),
    };
  }

  /** Undefined when the database stays out of reach. */
  private readBack(proof: (tx: Transaction) => Promise<boolean>): Promise<boolean | undefined> {
    const deadline = performance.now() + READ_BACK_MS_MAX;
    return retryUntil(
      () => this.attempt(proof),
      () => performance.now() > deadline,
    ).catch(() => undefined);
  }
}

function rethrowTranslated(error: unknown): never {
  throw translate(error);
}
