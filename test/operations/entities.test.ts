import { afterAll, beforeAll, describe, expect, it } from '@jest/globals';
import { Column, DataSource, Entity, PrimaryColumn } from 'typeorm';
import { DatabaseFault } from '#contracts';
import { Database, migrate } from '#event-store';
import { SERVICES } from '../../apps/cli/src/services.ts';
import { startServers } from '../support/servers.ts';

@Entity('hall.seats')
class Seat {
  @PrimaryColumn('text') id!: string;
  @Column('text', { unique: true }) label!: string;
  @Column('bigint') price!: number;
  @Column('text', { array: true }) tags!: string[];
  @Column('json', { nullable: true }) notes!: string[] | null;
}

@Entity('hall.seats')
class WrongSeat {
  @Column('text') id!: string;
  @Column('text') label!: string;
  @PrimaryColumn('bigint') price!: number;
  @Column('text') tags!: string;
  @Column('json') notes!: string[];
  @Column('int') row!: number;
}

const sql = `CREATE TABLE hall.seats (
  id text PRIMARY KEY, label text NOT NULL UNIQUE, price bigint NOT NULL, tags text[] NOT NULL,
  notes json)`;
const hall = {
  name: 'hall',
  migrations: [{ name: 'Seats', at: '2026-02-01T00:00:00Z', sql }],
  entities: [Seat],
};

let servers, settings, schemas, database: Database;
beforeAll(async () => {
  servers = await startServers();
  settings = { url: servers.databaseUrl, poolSize: 1, preparedStatements: true };
  schemas = [hall];
  // In turn, since jest cannot link one module for two imports at once.
  for (const load of Object.values(SERVICES)) schemas.push(...((await load()).schemas ?? []));
  for (const schema of schemas) await migrate(settings, schema);
  database = await Database.open(settings, schemas);
});
afterAll(async () => {
  await database?.close();
  await servers?.stop();
});

const FACTS_SQL = `
  SELECT attname || ' ' || format_type(atttypid, NULL)
    || CASE WHEN attnotnull THEN '' ELSE ' or null' END AS fact
  FROM pg_attribute WHERE attrelid = to_regclass($1) AND attnum > 0 AND NOT attisdropped
  UNION ALL
  SELECT CASE contype WHEN 'p' THEN 'key ' ELSE 'unique ' END
    || string_agg(attname, ', ' ORDER BY attname)
  FROM pg_constraint JOIN pg_attribute ON attrelid = conrelid AND attnum = ANY(conkey)
  WHERE conrelid = to_regclass($1) AND contype IN ('p', 'u') GROUP BY conname, contype`;

const namesOf = (columns) =>
  columns
    .map(({ databaseName }) => databaseName)
    .toSorted()
    .join(', ');

/** What only an entity says of its table, and what only the table says. */
async function differences(entities): Promise<string[]> {
  const source = await new DataSource({
    type: 'postgres',
    url: settings.url,
    entities,
  }).initialize();
  await source.destroy();
  const found: string[] = [];
  for (const { tablePath, columns, primaryColumns, uniques } of source.entityMetadatas) {
    const declared = [
      ...columns.map((column) => {
        const type = source.driver.normalizeType(column) + (column.isArray ? '[]' : '');
        return `${column.databaseName} ${type}${column.isNullable ? ' or null' : ''}`;
      }),
      `key ${namesOf(primaryColumns)}`,
      ...uniques.map((unique) => `unique ${namesOf(unique.columns)}`),
    ];
    const rows = await database.query<{ fact: string }>(FACTS_SQL, [tablePath]);
    const migrated = rows.map(({ fact }) => fact);
    const only = (side: string, facts: string[], others: string[]) =>
      facts.filter((fact) => !others.includes(fact)).map((fact) => `${tablePath} ${side}: ${fact}`);
    found.push(...only('entity', declared, migrated), ...only('table', migrated, declared));
  }
  return found.toSorted();
}

describe('entities', () => {
  it('have the columns, types, nullability and keys of the migrated tables', async () => {
    expect(await differences(schemas.flatMap(({ entities }) => entities ?? []))).toEqual([]);
  });

  it('are found out when they do not', async () => {
    expect(await differences([WrongSeat])).toEqual([
      'hall.seats entity: key price',
      'hall.seats entity: notes json',
      'hall.seats entity: row integer',
      'hall.seats entity: tags text',
      'hall.seats table: key id',
      'hall.seats table: notes json or null',
      'hall.seats table: tags text[]',
      'hall.seats table: unique label',
    ]);
  });
});

describe('a repository', () => {
  const seat = (id: string) => ({ id, label: id, price: 2 ** 40, tags: ["a'b"], notes: [':id'] });

  it('reads what it wrote, and counts what it changed', async () => {
    const seats = database.repository(Seat);
    await seats.insert(seat('a'));
    await seats.upsert({ ...seat('a'), label: 'front' }, ['id']);
    expect(await seats.findBy({ id: 'a' })).toEqual([{ ...seat('a'), label: 'front' }]);
    expect(await seats.delete({ id: 'a' })).toMatchObject({ affected: 1 });
  });

  it('is part of its transaction', async () => {
    const undone = database.transaction(async (tx) => {
      await tx.repository(Seat).insert(seat('b'));
      throw new Error(`Saw ${await tx.repository(Seat).countBy({ id: 'b' })}.`);
    });
    await expect(undone).rejects.toThrow('Saw 1.');
    expect(await database.repository(Seat).existsBy({ id: 'b' })).toBe(false);
  });

  it('refuses a condition that is undefined, which would match every row', async () => {
    const seats = database.repository(Seat);
    await expect(seats.findBy({ id: undefined })).rejects.toThrow(/undefined/i);
    await expect(seats.delete({ id: undefined, price: 1 })).rejects.toThrow(/undefined/i);
  });

  it("reports a mistake as Postgres does, without the statement's values", async () => {
    const twice = database.repository(Seat).insert([seat('c'), seat('c')]);
    const error = await twice.catch((thrown) => thrown);
    expect(error.code).toBe('23505');
    expect(error).not.toHaveProperty('parameters');
  });

  it('is unavailable when a statement times out, and drops that connection', async () => {
    const hasty = await Database.open({ ...settings, queryTimeoutMs: 2_000 }, [hall]);
    try {
      await database.transaction(async (tx) => {
        await tx.query('LOCK hall.seats');
        await expect(hasty.repository(Seat).find()).rejects.toBeInstanceOf(DatabaseFault);
        expect(await hasty.query('SELECT 1 AS one')).toEqual([{ one: 1 }]);
      });
    } finally {
      await hasty.close();
    }
  });
});
