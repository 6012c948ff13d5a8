import { createHmac, hash, pbkdf2Sync } from 'node:crypto';
import pg from 'pg';
import { retryUntil } from '#concurrency';
import { DatabaseFault } from '#contracts';
import { Database, type DatabaseSettings, type Sql } from './database.ts';

const NAME_BYTES_MAX = 63;
const SCRAM_ITERATIONS = 4_096;
/** A table changes hands under a lock that calls queue behind, so the wait is short, and repeated. */
const LOCK_WAIT = { each: '1s', attemptsMax: 30 };
const MAY_CREATE_ROLES_SQL =
  'SELECT FROM pg_roles WHERE rolname = current_user AND (rolcreaterole OR rolsuper)';

/** Indexes, and the sequences of columns, follow their tables. */
const HANDOVERS_SQL = `
  SELECT format('ALTER %s %s OWNER TO %I', kind, name, $2::text) AS statement FROM (
    SELECT 'TABLE' AS kind, oid::regclass::text AS name, relowner AS owner, relnamespace AS home
    FROM pg_class WHERE relkind IN ('r', 'p', 'v', 'm') OR relkind = 'S' AND NOT EXISTS (
      SELECT FROM pg_depend
      WHERE classid = 'pg_class'::regclass AND objid = pg_class.oid AND deptype IN ('a', 'i'))
    UNION ALL SELECT 'ROUTINE', oid::regprocedure::text, proowner, pronamespace FROM pg_proc
    UNION ALL SELECT 'TYPE', oid::regtype::text, typowner, typnamespace FROM pg_type
    WHERE typtype IN ('d', 'e') OR typrelid IN (SELECT oid FROM pg_class WHERE relkind = 'c')
  ) AS objects
  WHERE home = $1::regnamespace AND pg_get_userbyid(owner) <> $2`;

export interface DatabaseLogin {
  user: string;
  password: string;
}

const { escapeIdentifier: quoted, escapeLiteral } = pg;

/** Follows from the owner's, so that nothing more is stored. No service can work out another's. */
export function serviceLogin(owner: DatabaseLogin, service: string): DatabaseLogin {
  const user = `${owner.user}_${service.replaceAll('-', '_')}`;
  if (Buffer.byteLength(user) > NAME_BYTES_MAX) {
    throw new Error(`The role name ${user} is longer than Postgres's ${NAME_BYTES_MAX} bytes.`);
  }
  if (!owner.password) {
    throw new Error(`The services' passwords follow from ${owner.user}'s, and it has none.`);
  }
  const password = createHmac('sha256', owner.password).update(`database password of ${user}`);
  return { user, password: password.digest('hex') };
}

/** What Postgres stores. Sending that keeps the password out of its log of statements. */
function verifierOf({ user, password }: DatabaseLogin): string {
  const salt = hash('sha256', user, 'buffer').subarray(0, 16);
  const salted = pbkdf2Sync(password, salt, SCRAM_ITERATIONS, 32, 'sha256');
  const keyOf = (name: string): Buffer => createHmac('sha256', salted).update(name).digest();
  const keys = `${hash('sha256', keyOf('Client Key'), 'base64')}:${keyOf('Server Key').toString('base64')}`;
  return `SCRAM-SHA-256$${SCRAM_ITERATIONS}:${salt.toString('base64')}$${keys}`;
}

export function withLogin(settings: DatabaseSettings, login: DatabaseLogin): DatabaseSettings {
  const url = new URL(settings.url);
  url.username = encodeURIComponent(login.user);
  url.password = encodeURIComponent(login.password);
  return { ...settings, url: url.href };
}

export const mayCreateRoles = async (sql: Sql): Promise<boolean> =>
  (await sql.query(MAY_CREATE_ROLES_SQL)).length > 0;

export async function allowCreatingRoles(superuser: DatabaseSettings, user: string): Promise<void> {
  const database = await Database.open(superuser);
  await database.query(`ALTER ROLE ${quoted(user)} CREATEROLE`).finally(() => database.close());
}

/**
 * Makes a role that owns these schemas and nothing else, since a service adds partitions and indexes
 * as it runs. The database's owner is a member of it, so that it can still back up, and
 * an earlier release can still run. It changes only what is not yet so.
 */
export async function giveSchemas(
  database: Database,
  login: DatabaseLogin,
  schemas: string[],
): Promise<void> {
  const role = quoted(login.user);
  await database.transaction(async (tx) => {
    await tx.lock('toolplane migrations');
    const [known] = await tx.query('SELECT FROM pg_roles WHERE rolname = $1', [login.user]);
    const [here] = await tx.query<{ name: string }>('SELECT current_database() AS name');
    const password = escapeLiteral(verifierOf(login));
    await tx.query(`${known ? 'ALTER' : 'CREATE'} ROLE ${role} LOGIN PASSWORD ${password}`);
    await tx.query(`GRANT ${role} TO CURRENT_USER`);
    await tx.query(`GRANT CONNECT, TEMPORARY ON DATABASE ${quoted(here?.name ?? '')} TO ${role}`);
    for (const schema of schemas) {
      await tx.query(`CREATE SCHEMA IF NOT EXISTS ${schema}`);
      await tx.query(`ALTER SCHEMA ${schema} OWNER TO ${role}`);
      // An earlier release, which runs as the owner, goes on making partitions until it is gone.
      for (const kind of ['TABLES', 'SEQUENCES']) {
        await tx.query(
          `ALTER DEFAULT PRIVILEGES IN SCHEMA ${schema} GRANT ALL ON ${kind} TO ${role}`,
        );
      }
    }
  });
  for (const schema of schemas) {
    const rows = await database.query<{ statement: string }>(HANDOVERS_SQL, [schema, login.user]);
    for (const { statement } of rows) await handOver(database, statement);
  }
}

/** One at a time: holding several tables would deadlock with the calls of a running service. */
async function handOver(database: Database, statement: string): Promise<void> {
  let attempts = 0;
  await retryUntil(
    () =>
      database.transaction(async (tx) => {
        await tx.lock('toolplane migrations');
        await tx.query(`SET LOCAL lock_timeout = '${LOCK_WAIT.each}'; ${statement}`);
      }),
    (error) => !(error instanceof DatabaseFault) || (attempts += 1) >= LOCK_WAIT.attemptsMax,
  );
}
