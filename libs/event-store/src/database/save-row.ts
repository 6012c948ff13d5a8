import type { Sql } from './database.ts';
import type { EntityClass } from './repository.ts';

/**
 * Writes a whole row, as a projection does with every event. The statement is prepared: a
 * repository's `upsert` builds and plans its own each time, and took four times as long.
 */
export async function saveRow<Row extends object>(
  sql: Sql,
  entity: EntityClass<Row>,
  row: NoInfer<Row>,
): Promise<void> {
  const { tablePath, columns, primaryColumns } = sql.repository(entity).metadata;
  const names = columns.map(({ databaseName }) => databaseName);
  await sql.query(
    `INSERT INTO ${tablePath} (${names.join()}) VALUES (${names.map((_, at) => `$${at + 1}`).join()})
     ON CONFLICT (${primaryColumns.map(({ databaseName }) => databaseName).join()})
     DO UPDATE SET ${names.map((name) => `${name} = excluded.${name}`).join()}`,
    columns.map(({ propertyName }) => row[propertyName as keyof Row]),
    `save ${tablePath}`,
  );
}
