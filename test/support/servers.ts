import { spawnSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import fs from 'node:fs/promises';
import os from 'node:os';
import path from 'node:path';
import { type LocalNats, type LocalPostgres, startNats, startPostgres } from '#local-servers';
import { resolveProgram } from '../../libs/local-servers/src/programs/program-resolver.ts';
import { startProgram } from './program.ts';
import { startStandby } from './standby.ts';

interface Restart {
  /** Runs while the server is down. */
  meanwhile?: () => unknown;
  /** Ends it with no chance to finish or flush anything. */
  crash?: boolean;
}

interface Failover {
  /** Runs while the standby is synchronous. `cutOff` leaves the commits after it hanging. */
  before: (cutOff: () => void) => unknown;
  /** Runs while the primary is gone, and the standby only reads. */
  meanwhile: () => unknown;
}

export interface Servers {
  /** Logs in as the database's owner, as the product does. */
  databaseUrl: string;
  superuserUrl: string;
  nats: Pick<LocalNats, 'url' | 'port' | 'service' | 'client'>;
  /** A temporary folder that tests may add to. `stop` removes it. */
  folder: string;
  /** Both come back on the same port, with the same passwords. `wipe` loses JetStream's disk. */
  restartNats(options?: Restart & { wipe?: boolean }): Promise<void>;
  restartPostgres(options?: Restart): Promise<void>;
  /** Starts Postgres again if it has ended by itself. */
  revivePostgres(): Promise<void>;
  /** Loses Postgres and its disk, and promotes a standby. That changes the database's URLs. */
  failOverPostgres(steps: Failover): Promise<void>;
  /** Freezes a server while the work lasts. Its connections stay open. */
  whilePaused<Value>(server: 'nats' | 'postgres', work: () => Promise<Value>): Promise<Value>;
  /** Restarts NATS without JetStream while the work lasts. The streams keep what they hold. */
  withoutJetStream(work: () => Promise<void>): Promise<void>;
  stop(): Promise<void>;
}

async function end(server: LocalNats | LocalPostgres, crashSignal?: NodeJS.Signals | false) {
  if (crashSignal) {
    process.kill(server.pid, crashSignal);
    await server.crashed;
  }
  await server.stop();
}

/** Starts a real NATS server and a real Postgres that belong to the caller alone. */
export async function startServers(
  /** Folders for their data, in place of `folder`. */
  homes: { nats?: string; postgres?: string } = {},
): Promise<Servers> {
  const folder = await fs.realpath(await fs.mkdtemp(path.join(os.tmpdir(), 'toolplane-test-')));
  const natsOptions = { folder: homes.nats ?? folder, secret: randomBytes(32) };
  const postgresOptions = { folder: homes.postgres ?? folder, disposable: true };
  let startingNats = startNats(natsOptions);
  let startingPostgres = startPostgres(postgresOptions);

  async function stop() {
    const both = [startingNats, startingPostgres];
    await Promise.allSettled(both.map(async (starting) => (await starting).stop()));
    await fs.rm(folder, { recursive: true, force: true, maxRetries: 3 });
  }

  const [nats, postgres] = await Promise.all([startingNats, startingPostgres]).catch(
    async (error: unknown) => {
      await stop();
      throw error;
    },
  );
  let { port } = postgres;
  const servers: Servers = {
    databaseUrl: postgres.url,
    superuserUrl: postgres.superuserUrl,
    nats: { url: nats.url, port: nats.port, service: nats.service, client: nats.client },
    folder,
    async restartNats({ wipe = false, meanwhile, crash } = {}) {
      await end(await startingNats, crash && 'SIGKILL');
      if (wipe) await fs.rm(path.join(natsOptions.folder, 'nats'), { recursive: true });
      await meanwhile?.();
      startingNats = startNats({ ...natsOptions, port: nats.port });
      await startingNats;
    },
    async restartPostgres({ meanwhile, crash } = {}) {
      await end(await startingPostgres, crash && 'SIGQUIT');
      await meanwhile?.();
      startingPostgres = startPostgres({ ...postgresOptions, port });
      await startingPostgres;
    },
    async revivePostgres() {
      const { pid } = await startingPostgres;
      if (spawnSync('kill', ['-0', `${pid}`]).status !== 0) await servers.restartPostgres();
    },
    async failOverPostgres({ before, meanwhile }) {
      const primary = await startingPostgres;
      const lostFolder = postgresOptions.folder;
      const standbyFolder = await fs.mkdtemp(path.join(homes.postgres ?? folder, 'standby-'));
      const { server, cutOff, promote } = await startStandby(primary, lostFolder, standbyFolder);
      try {
        await before(cutOff);
      } finally {
        cutOff();
        await end(primary, 'SIGQUIT');
        startingPostgres = Promise.resolve(server);
      }
      await fs.rm(path.join(lostFolder, 'postgres'), { recursive: true });
      [postgresOptions.folder, port] = [standbyFolder, server.port];
      [servers.databaseUrl, servers.superuserUrl] = [server.url, server.superuserUrl];
      await meanwhile();
      await promote();
    },
    async whilePaused(server, work) {
      const { pid } = await (server === 'nats' ? startingNats : startingPostgres);
      process.kill(pid, 'SIGSTOP');
      const children =
        spawnSync('pgrep', ['-P', `${pid}`], { encoding: 'utf8' }).stdout.match(/\d+/g) ?? [];
      const signal = (name: string) => spawnSync('kill', [`-${name}`, `${pid}`, ...children]);
      signal('STOP');
      try {
        return await work();
      } finally {
        signal('CONT');
      }
    },
    // Not by a reload, after which NATS 2.9 may answer nothing at all.
    withoutJetStream: (work) =>
      servers.restartNats({
        async meanwhile() {
          const config = JSON.parse(
            await fs.readFile(path.join(natsOptions.folder, 'nats/nats.conf'), 'utf8'),
          );
          delete config.jetstream;
          delete config.accounts.SERVICES.jetstream;
          const file = path.join(folder, 'without-jetstream.conf');
          await fs.writeFile(file, JSON.stringify(config, null, 2));
          const { path: program, env } = await resolveProgram('nats', {});
          const bare = await startProgram([program, '--config', file], 'Server is ready', { env });
          await work().finally(() => bare.stop());
        },
      }),
    stop,
  };
  return servers;
}
