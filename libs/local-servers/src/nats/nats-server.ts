import { existsSync } from 'node:fs';
import fs from 'node:fs/promises';
import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { LOOPBACK } from '../process/ports.ts';
import { replaceFile } from '../process/replace-file.ts';
import { hostServer, type RunningServer, type ServerOptions } from '../process/server-host.ts';
import { launchServer, reloadServer, type ServerHome } from '../process/server-process.ts';
import { resolveProgram } from '../programs/program-resolver.ts';
import {
  deriveLogin,
  type NatsLogins,
  renderNatsConfig,
  type TenantLogins,
} from './nats-config.ts';

const CONFIG_FILE = 'nats.conf';
/** A start needs them before anyone can name the tenants: clients give up on a refused login. */
const TENANTS_FILE = 'tenants.json';
/** NATS connects a new account's imports only at the reload after the one that adds it. */
const RELOADS = 2;
const WITHOUT_CALLOUT = /v2\.9\./;

export interface NatsOptions extends ServerOptions {
  /** Every password is derived from it, so they outlast a restart. */
  secret: string | Uint8Array;
  /** For logins with a key, if the server is new enough for them. The gateway must answer those. */
  spareAccounts?: number;
}

export interface NatsTenant {
  name: string;
  /** Tells this tenant from an earlier one of its name, whose password must not work. */
  seed: string;
}

export interface LocalNats extends RunningServer, NatsLogins {
  url: string;
  /** 0 where the server takes no keys. */
  spareAccounts: number;
  /** Gives exactly these tenants a login each. Other tenants' connections are closed. */
  admit(tenants: NatsTenant[]): Promise<TenantLogins>;
}

async function readTenants(file: string): Promise<TenantLogins> {
  return new Map(existsSync(file) ? JSON.parse(await fs.readFile(file, 'utf8')) : []);
}

/** Starts a NATS server on loopback, with its state in `<folder>/nats`. */
export async function startNats(options: NatsOptions): Promise<LocalNats> {
  const { secret } = options;
  const logins = { service: deriveLogin(secret, 'service'), client: deriveLogin(secret, 'client') };
  const folder = path.resolve(options.folder, 'nats');
  const home: ServerHome = { name: 'NATS', folder, stopSignal: 'SIGTERM' };
  const program = await resolveProgram('nats', options);
  const tenantsFile = path.join(folder, TENANTS_FILE);
  const spareAccounts = WITHOUT_CALLOUT.test(program.version) ? 0 : (options.spareAccounts ?? 0);
  let configured: TenantLogins = new Map();
  let staticUsers: string[] = [];
  const writeConfig = (port: number, tenants: TenantLogins): Promise<void> =>
    replaceFile(
      path.join(folder, CONFIG_FILE),
      renderNatsConfig(port, logins, tenants, { spareAccounts, staticUsers }),
    );

  const server = await hostServer(home, options, async () => async (port) => {
    configured = await readTenants(tenantsFile);
    staticUsers = [logins.service, logins.client, ...configured.values()].map(({ user }) => user);
    await writeConfig(port, configured);
    return launchServer(home, {
      program: program.path,
      args: ['--config', CONFIG_FILE],
      cwd: folder,
      env: program.env,
      isReady: ({ log }) => log.includes('Listening for client') && log.includes('Server is ready'),
    });
  });

  async function admit(wanted: NatsTenant[]): Promise<TenantLogins> {
    const tenants = new Map(
      wanted.map(({ name, seed }) => [name, deriveLogin(secret, `tenant-${name}`, seed)]),
    );
    if (isDeepStrictEqual(tenants, await readTenants(tenantsFile))) return tenants;
    // A server with a callout learns no new user from a reload, and asks the gateway about it.
    const kept = [...configured].filter(([name, login]) =>
      isDeepStrictEqual(login, tenants.get(name)),
    );
    const own = spareAccounts > 0 ? new Map(kept) : tenants;
    if (!isDeepStrictEqual(own, configured)) {
      await writeConfig(server.port, own);
      for (let count = 0; count < RELOADS; count++) {
        await reloadServer(home, server.pid, 'Reloaded server configuration');
      }
      configured = own;
    }
    await replaceFile(tenantsFile, JSON.stringify([...tenants]));
    return tenants;
  }
  return Object.assign(server, logins, {
    url: `nats://${LOOPBACK}:${server.port}`,
    spareAccounts,
    admit,
  });
}
