import { retryUntil } from '#concurrency';
import { Fault, messageOf } from '#contracts';
import {
  allowCreatingRoles,
  Database,
  type DatabaseLogin,
  type DatabaseSettings,
  giveSchemas,
  mayCreateRoles,
  type Schema,
  serviceLogin,
  withLogin,
} from '#event-store';
import type { ServiceSettings } from '#service';

/** A pod may start before its database does. */
const PATIENCE_MS = 120_000;
/** Postgres has answered: the login or the database is wrong. */
const REFUSED = /^(28|3D|42)/;

function reach(settings: DatabaseSettings): Promise<Database> {
  const giveUpAtMs = Date.now() + PATIENCE_MS;
  let reported = '';
  return retryUntil(
    () => Database.open(settings),
    (error) => {
      if (REFUSED.test((error as { code?: string }).code ?? '')) return true;
      if (messageOf(error) !== reported) console.error(`Waiting for Postgres: ${messageOf(error)}`);
      reported = messageOf(error);
      return Date.now() > giveUpAtMs;
    },
  );
}

/** Makes a service's role, or brings it up to date, as the database's owner. */
export async function prepareRole(
  { database: settings, env }: ServiceSettings,
  service: string,
  schemas: Schema[],
): Promise<DatabaseLogin> {
  const database = await reach(settings);
  try {
    const [me] = await database.query<{ name: string }>('SELECT current_user AS name');
    const user = me?.name ?? '';
    const password = decodeURIComponent(new URL(settings.url).password) || (env.PGPASSWORD ?? '');
    const login = serviceLogin({ user, password }, service);
    if (!(await mayCreateRoles(database))) {
      const superuser = {
        user: 'postgres',
        password: env.TOOLPLANE_DATABASE_SUPERUSER_PASSWORD ?? '',
      };
      if (!superuser.password) {
        const step = `Have an administrator run: ALTER ROLE "${user}" CREATEROLE`;
        throw new Fault('denied', `The role ${user} may not create the services' roles. ${step}`);
      }
      await allowCreatingRoles(withLogin(settings, superuser), user);
    }
    await giveSchemas(
      database,
      login,
      schemas.map(({ name }) => name),
    );
    return login;
  } finally {
    await database.close();
  }
}
