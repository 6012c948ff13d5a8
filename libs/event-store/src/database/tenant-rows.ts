import type { Sql } from './database.ts';

/** 8 MiB. */
const PAGES_PER_STEP = 1_000;

/** Partitions go first, since other tables are counted from them. */
const TABLES_SQL = `
  SELECT oid::regclass::text AS name,
    pg_relation_size(oid) / current_setting('block_size')::int AS pages
  FROM pg_class JOIN pg_attribute ON attrelid = oid
  WHERE relnamespace = $1::regnamespace AND relkind = 'r' AND attname = 'tenant'
  ORDER BY relispartition DESC, relname`;

/**
 * Deletes a tenant's rows from every table of a schema that has a `tenant` column, so that no new
 * table can be forgotten. It goes by place on disk, in short steps that need no index.
 */
export async function* deleteTenantRows(
  sql: Sql,
  schema: string,
  tenant: string,
): AsyncGenerator<void> {
  const tables = await sql.query<{ name: string; pages: number }>(TABLES_SQL, [schema]);
  for (const { name, pages } of tables) {
    for (let page = 0; page < pages; page += PAGES_PER_STEP) {
      await sql.query(`DELETE FROM ${name} WHERE ctid >= $2 AND ctid < $3 AND tenant = $1`, [
        tenant,
        `(${page},0)`,
        `(${page + PAGES_PER_STEP},0)`,
      ]);
      yield;
    }
  }
}
