import { type Finding, messageOf } from '#contracts';
import { migrationStatus, type Schema, type Sql } from '#event-store';
import { found } from './finding.ts';

const VERSION_MIN = 14;

export const postgresFailure = (error: unknown): Finding =>
  found.failed(
    'connections',
    `Postgres cannot be used: ${messageOf(error)}`,
    'Check that it runs, and the host, password and sslmode in TOOLPLANE_DATABASE_URL.',
  );

export async function checkPostgres(sql: Sql, schemas: Schema[]): Promise<Finding[]> {
  try {
    const [server] = await sql.query<{ server_version: string }>('SHOW server_version');
    const version = server?.server_version.split(' ')[0] ?? '0';
    const name = `Postgres ${version}`;
    return [
      found.ok('connections', 'Postgres answers.'),
      Number.parseInt(version) >= VERSION_MIN
        ? found.ok('versions', name)
        : found.failed('versions', name, `Upgrade it to ${VERSION_MIN} or later.`),
      ...(await Promise.all(schemas.map((schema) => checkMigrations(sql, schema)))),
    ];
  } catch (error) {
    return [postgresFailure(error)];
  }
}

async function checkMigrations(sql: Sql, schema: Schema): Promise<Finding> {
  const { pending, unknown } = await migrationStatus(sql, schema);
  if (pending.length > 0) {
    const message = `The schema ${schema.name} lacks ${pending.join(', ')}.`;
    return found.failed('migrations', message, 'Run "toolplane migrate".');
  }
  if (unknown.length > 0) {
    const message = `The schema ${schema.name} has ${unknown.join(', ')}, of a later release.`;
    return found.warning('migrations', message, 'This is usual during an upgrade. Finish it.');
  }
  return found.ok('migrations', 'The database is up to date.');
}
