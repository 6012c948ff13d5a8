import { DataSource, MigrationExecutor, type MigrationInterface, type QueryRunner } from 'typeorm';
import type { Projection } from '../decider.ts';
import { eventTablesMigration, owedPurgesMigration } from '../tables.ts';
import {
  type DatabaseSettings,
  dataSourceOptions,
  type Sql,
  type Transaction,
} from './database.ts';
import type { EntityClass } from './repository.ts';

/** A released migration is never edited: add another. */
export interface Migration {
  /** In PascalCase. */
  name: string;
  /** When it was written, in ISO form. Migrations run in this order. */
  at: string;
  sql: string;
}

/** The tables of one owner. SQL names them with the schema, since there is no search path. */
export interface Schema {
  name: string;
  migrations: Migration[];
  /** Migrations make the tables, and a test holds each entity to its table. */
  entities?: EntityClass[];
  /** Gives the schema its event tables. At most one schema of a service has them. */
  events?: {
    streamTypes: string[];
    projections?: Projection[];
    /** Rebuilds what the owner derives from events by other means than a projection. */
    rebuildOwn?(tx: Transaction): Promise<void>;
  };
}

/** Set on the role, because a pooler passes on neither start-up options nor a session's `SET`. */
const TIMEOUTS_SQL = `
  DO $$
  DECLARE setting text;
  BEGIN
    FOREACH setting IN ARRAY ARRAY[
      'statement_timeout=30s', 'lock_timeout=15s', 'idle_in_transaction_session_timeout=30s'
    ] LOOP
      IF NOT EXISTS (
        SELECT FROM pg_db_role_setting, unnest(setconfig) AS chosen
        WHERE setrole = (SELECT oid FROM pg_roles WHERE rolname = current_user)
          AND setdatabase IN (0, (SELECT oid FROM pg_database WHERE datname = current_database()))
          AND split_part(chosen, '=', 1) = split_part(setting, '=', 1)
      ) THEN
        EXECUTE format('ALTER ROLE CURRENT_USER IN DATABASE %I SET %s = %L',
          current_database(), split_part(setting, '=', 1), split_part(setting, '=', 2));
      END IF;
    END LOOP;
  END $$`;

const migrationsOf = ({ name, events, migrations }: Schema): Migration[] =>
  events ? [eventTablesMigration(name), owedPurgesMigration(name), ...migrations] : migrations;

/** TypeORM keeps a migration's time at the end of its name. */
const withoutTime = ({ name }: { name: string }): string => name.replace(/\d{13}$/, '');

const toTypeOrm = ({ name, at, sql }: Migration): new () => MigrationInterface =>
  class {
    name = `${name}${Date.parse(at)}`;

    async up(runner: QueryRunner): Promise<void> {
      await runner.query(sql);
    }

    down(): Promise<void> {
      return Promise.reject(new Error('Migrations only go forward. Restore a backup instead.'));
    }
  };

/** Applies what is pending in one transaction, under a lock, and returns the names applied. */
export async function migrate(settings: DatabaseSettings, schema: Schema): Promise<string[]> {
  const source = await new DataSource({
    ...dataSourceOptions({ ...settings, poolSize: 1 }),
    schema: schema.name,
    migrations: migrationsOf(schema).map(toTypeOrm),
    extra: {},
  } as ReturnType<typeof dataSourceOptions>).initialize();
  const runner = source.createQueryRunner();
  try {
    await runner.startTransaction();
    await runner.query('SET LOCAL statement_timeout = 0; SET LOCAL lock_timeout = 0');
    await runner.query(`SELECT pg_advisory_xact_lock(hashtextextended('toolplane migrations', 0))`);
    await runner.query(TIMEOUTS_SQL);
    if (!(await runner.hasSchema(schema.name))) await runner.createSchema(schema.name);
    const applied = await new MigrationExecutor(source, runner).executePendingMigrations();
    await runner.commitTransaction();
    return applied.map(withoutTime);
  } finally {
    await runner.release();
    await source.destroy();
  }
}

/** The migrations that the database lacks, and those that it has from a later release. */
export async function migrationStatus(
  sql: Sql,
  schema: Schema,
): Promise<{ pending: string[]; unknown: string[] }> {
  const table = `${schema.name}.migrations`;
  const exists = await sql.query('SELECT WHERE to_regclass($1) IS NOT NULL', [table]);
  const rows =
    exists.length > 0 ? await sql.query<{ name: string }>(`SELECT name FROM ${table}`) : [];
  const applied = rows.map(withoutTime);
  const known = migrationsOf(schema).map(({ name }) => name);
  return {
    pending: known.filter((name) => !applied.includes(name)),
    unknown: applied.filter((name) => !known.includes(name)),
  };
}
