import { spawnSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import fs from 'node:fs/promises';
import os from 'node:os';
import path from 'node:path';
import { type LocalNats, type LocalPostgres, startNats, startPostgres } from '#local-servers';

interface Restart {
  /** Runs while the server is down. */
  meanwhile?: () => unknown;
  /** Ends it with no chance to finish or flush anything. */
  crash?: boolean;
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
  /** Freezes a server while the work lasts. Its connections stay open. */
  whilePaused<Value>(server: 'nats' | 'postgres', work: () => Promise<Value>): Promise<Value>;
  /** NATS goes on carrying requests while the work lasts, and its streams keep what they hold. */
  withoutJetStream<Value>(work: () => Promise<Value>): Promise<Value>;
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
export async function startServers(): Promise<Servers> {
  const folder = await fs.realpath(await fs.mkdtemp(path.join(os.tmpdir(), 'toolplane-test-')));
  const natsOptions = { folder, secret: randomBytes(32) };
  const postgresOptions = { folder, disposable: true };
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
  return {
    databaseUrl: postgres.url,
    superuserUrl: postgres.superuserUrl,
    nats: { url: nats.url, port: nats.port, service: nats.service, client: nats.client },
    folder,
    async restartNats({ wipe = false, meanwhile, crash } = {}) {
      await end(await startingNats, crash && 'SIGKILL');
      if (wipe) await fs.rm(path.join(folder, 'nats'), { recursive: true });
      await meanwhile?.();
      startingNats = startNats({ ...natsOptions, port: nats.port });
      await startingNats;
    },
    async restartPostgres({ meanwhile, crash } = {}) {
      await end(await startingPostgres, crash && 'SIGQUIT');
      await meanwhile?.();
      startingPostgres = startPostgres({ ...postgresOptions, port: postgres.port });
      await startingPostgres;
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
    async withoutJetStream(work) {
      const file = path.join(folder, 'nats', 'nats.conf');
      const config = await fs.readFile(file, 'utf8');
      const reload = async (text: string) => {
        await fs.writeFile(file, text);
        process.kill((await startingNats).pid, 'SIGHUP');
      };
      await reload(config.replace('"jetstream": "enabled"', '"jetstream": "disabled"'));
      try {
        return await work();
      } finally {
        await reload(config);
      }
    },
    stop,
  };
}
