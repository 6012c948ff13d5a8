// Runs before everything else. It makes the secrets on first use, and gives each container a
// volume that holds only its own.
import { createHmac, randomBytes } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { parse } from 'yaml';
import { natsAccounts, SPARE_ACCOUNTS_DEFAULT } from '#bus';
import { SERVICE_NAMES } from '#contracts';
import { serviceLogin } from '#event-store';

const VOLUMES = '/secrets';
const CONFIG_FILE = '/app/compose/toolplane.yaml';

function write(volume, name, text, mode = 0o644) {
  const file = path.join(VOLUMES, volume, name);
  fs.writeFileSync(`${file}.part`, text, { mode, flush: true });
  fs.renameSync(`${file}.part`, file);
}

function loadSeed() {
  const file = path.join(VOLUMES, 'seed', 'seed');
  if (fs.existsSync(file)) return fs.readFileSync(file, 'utf8');
  if (fs.existsSync(path.join(VOLUMES, 'policy', 'env'))) {
    throw new Error('The seed volume is empty, but secrets were made before. Restore it.');
  }
  const made = randomBytes(32).toString('hex');
  write('seed', 'seed', made, 0o600);
  return made;
}

const seed = loadSeed();
const secretOf = (purpose) => createHmac('sha256', seed).update(purpose).digest('hex');
const natsPasswordOf = (user) => secretOf(`nats password of ${user}`);
const owner = { user: 'toolplane', password: secretOf('database password') };
const superuserPassword = secretOf('database superuser password');

function environmentOf(service) {
  const role = serviceLogin(owner, service);
  const masterKey = secretOf('master key');
  return {
    TOOLPLANE_NATS_USER: service,
    TOOLPLANE_NATS_PASSWORD: natsPasswordOf(service),
    ...(service !== 'secure-cli-exec' && { PGUSER: role.user, PGPASSWORD: role.password }),
    ...(service === 'policy' && { TOOLPLANE_ENCRYPTION_KEYS: secretOf('encryption key') }),
    ...(service === 'tool-gateway' && {
      TOOLPLANE_MASTER_KEYS: masterKey,
      TOOLPLANE_KEY: masterKey,
      TOOLPLANE_NATS_SPARE_ACCOUNTS: SPARE_ACCOUNTS_DEFAULT,
    }),
  };
}

const asLines = (entries) => entries.map(([name, value]) => `${name}=${value}\n`).join('');

const config = parse(fs.readFileSync(CONFIG_FILE, 'utf8'), { merge: true, stringKeys: true });
const tenants = Object.keys(config?.tenants ?? {});
const accounts = natsAccounts(tenants, natsPasswordOf, { spareAccounts: SPARE_ACCOUNTS_DEFAULT });

for (const service of SERVICE_NAMES) {
  write(service, 'env', asLines(Object.entries(environmentOf(service))));
}
write('configure', 'env', asLines([['TOOLPLANE_KEY', secretOf('master key')]]));
write(
  'migrate',
  'env',
  asLines([
    ['PGUSER', owner.user],
    ['PGPASSWORD', owner.password],
    ['TOOLPLANE_DATABASE_SUPERUSER_PASSWORD', superuserPassword],
  ]),
);

// Monitoring has no login, and only the health check needs it.
const nats = { http: '127.0.0.1:8222', jetstream: { store_dir: '/data' }, ...accounts };
write('nats', 'nats.conf', `${JSON.stringify(nats, undefined, 2)}\n`);
const tenantUsers = tenants.map((tenant) => `tenant-${tenant}`);
write('nats', 'tenants', asLines(tenantUsers.map((user) => [user, natsPasswordOf(user)])));

write('postgres', 'superuser-password', superuserPassword);
write('postgres', 'password', owner.password);
write('grafana', 'password', secretOf('grafana password'));
console.log(`Secrets are in place. NATS has accounts for: ${tenants.join(', ') || 'no tenant'}.`);
