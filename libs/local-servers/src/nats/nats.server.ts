import fs from 'node:fs/promises';
import path from 'node:path';
import { LOOPBACK } from '../process/ports.ts';
import { hostServer, type RunningServer, type ServerOptions } from '../process/server.host.ts';
import { launchServer, type ServerHome } from '../process/server.process.ts';
import { resolveProgram } from '../programs/program.resolver.ts';
import { deriveLogins, type NatsLogins, renderNatsConfig } from './nats.config.ts';

const CONFIG_FILE = 'nats.conf';

export interface NatsOptions extends ServerOptions {
  /** Both passwords are derived from it, so they outlast a restart. */
  secret: string | Uint8Array;
}

export interface LocalNats extends RunningServer, NatsLogins {
  url: string;
}

/** Starts a NATS server on loopback, with its state in `<folder>/nats`. */
export async function startNats(options: NatsOptions): Promise<LocalNats> {
  const logins = deriveLogins(options.secret);
  const folder = path.resolve(options.folder, 'nats');
  const home: ServerHome = { name: 'NATS', folder, stopSignal: 'SIGTERM' };
  const program = await resolveProgram('nats', options);

  const server = await hostServer(home, options, async () => async (port) => {
    const config = renderNatsConfig(port, logins);
    await fs.writeFile(path.join(folder, CONFIG_FILE), config, { mode: 0o600 });
    return launchServer(home, {
      program: program.path,
      args: ['--config', CONFIG_FILE],
      cwd: folder,
      env: program.env,
      isReady: ({ log }) => log.includes('Listening for client') && log.includes('Server is ready'),
    });
  });
  return { ...server, ...logins, url: `nats://${LOOPBACK}:${server.port}` };
}
