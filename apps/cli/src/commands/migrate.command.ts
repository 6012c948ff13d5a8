import type { Command } from 'commander';
import type { Schema } from '#event-store';
import type { ServiceSettings } from '#service';
import { loadSchemas } from '../services.ts';

export function registerMigrate(program: Command): void {
  program
    .command('migrate')
    .description('bring the database at TOOLPLANE_DATABASE_URL up to date')
    .option(
      '--rebuild-projections',
      'then fill what follows from events again; needs TOOLPLANE_ENCRYPTION_KEYS',
    )
    .action(run);
}

async function run({ rebuildProjections }: { rebuildProjections?: boolean }): Promise<void> {
  const { migrate } = await import('#event-store');
  const { ServiceSettings } = await import('#service');
  const settings = new ServiceSettings(process.env);
  const { database } = settings;
  const schemas = await loadSchemas();
  for (const schema of schemas) {
    const applied = await migrate(database, schema);
    console.log(`${schema.name}: ${applied.join(', ') || 'up to date'}`);
  }
  if (rebuildProjections) await rebuild(settings, schemas);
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
