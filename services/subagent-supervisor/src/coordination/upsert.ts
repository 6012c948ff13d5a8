import type { Sql } from '#event-store';

/** Writes one row of a projection whose key is (tenant, id). Names come from code, never input. */
export async function upsert(sql: Sql, table: string, row: Record<string, unknown>): Promise<void> {
  const columns = Object.keys(row);
  await sql.query(
    `INSERT INTO ${table} (${columns.join()}) VALUES (${columns.map((_, at) => `$${at + 1}`).join()})
     ON CONFLICT (tenant, id) DO UPDATE
     SET ${columns.map((column) => `${column} = excluded.${column}`).join()}`,
    Object.values(row).map((value) => (value === Infinity ? null : value)),
    `upsert ${table}`,
  );
}
