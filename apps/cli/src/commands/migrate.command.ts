import { writeFile } from 'node:fs/promises';
import { type Command, Option } from 'commander';
import { Fault, type ServiceName } from '#contracts';
import type { Schema } from '#event-store';
import type { ServiceSettings } from '#service';
import { loadSchemas, loadServices, SERVICES } from '../services.ts';

interface Options {
  roles?: boolean;
  service?: ServiceName;
  passwordFile?: string;
  rebuildProjections?: boolean;
}

export function registerMigrate(program: Command): void {
  program
    .command('migrate')
    .description('bring the database at TOOLPLANE_DATABASE_URL up to date')
    .option('--roles', 'give each service a role that owns its schemas and no others')
    .addOption(
      new Option('--service <name>', 'only this service')
        .choices(Object.keys(SERVICES))
        .conflicts('rebuildProjections'),
    )
    .option('--password-file <path>', "write the password of that service's role there")
    .option(
      '--rebuild-projections',
      'then fill what follows from events again; needs TOOLPLANE_ENCRYPTION_KEYS',
    )
    .action(run);
}

async function run(options: Options): Promise<void> {
  const { roles, service, passwordFile, rebuildProjections } = options;
  if (passwordFile && !(roles && service)) {
    throw new Fault('bad_request', '--password-file needs --roles and --service.');
  }
  const { migrate, withLogin } = await import('#event-store');
  const { ServiceSettings } = await import('#service');
  const { prepareRole } = await import('../support/service-role.ts');
  const settings = new ServiceSettings(process.env);
  const definitions = service ? [await SERVICES[service]()] : await loadServices();
  for (const { name, schemas } of definitions) {
    if (!schemas) continue;
    const login = roles ? await prepareRole(settings, name, schemas) : undefined;
    // As the service, or a trigger that it had planted would run with the owner's rights.
    const database = login ? withLogin(settings.database, login) : settings.database;
    for (const schema of schemas) {
      const applied = await migrate(database, schema);
      console.log(`${schema.name}: ${applied.join(', ') || 'up to date'}`);
    }
    if (login && passwordFile) await writeFile(passwordFile, login.password, { mode: 0o600 });
  }
  if (rebuildProjections) await rebuild(settings, await loadSchemas());
}

/** One transaction for each schema, so a failure leaves that schema's projections as they were. */
async function rebuild(settings: ServiceSettings, schemas: Schema[]): Promise<void> {
  const { Clock } = await import('#concurrency');
  const { Database, EventStore } = await import('#event-store');
  const { Vault } = await import('#services/policy');
  const { encryptionKeys } = settings;
  const database = await Database.open({ ...settings.database, queryTimeoutMs: 0 }, schemas);
  try {
    const vault = await Vault.open(database, encryptionKeys);
    for (const schema of schemas.filter(({ events }) => events)) {
      const store = new EventStore(schema, (tenant) => vault.cipherOf(tenant), new Clock());
      await database.transaction(async (tx) => {
        await tx.query('SET LOCAL statement_timeout = 0');
        await store.rebuild(tx);
        await schema.events?.rebuildOwn?.(tx);
      });
      console.log(`${schema.name}: projections rebuilt`);
    }
  } finally {
    await database.close();
  }
}
