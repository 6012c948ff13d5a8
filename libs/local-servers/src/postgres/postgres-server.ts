import { existsSync } from 'node:fs';
import fs from 'node:fs/promises';
import path from 'node:path';
import { LOOPBACK } from '../process/ports.ts';
import { hostServer, type RunningServer, type ServerOptions } from '../process/server-host.ts';
import { launchServer, type ServerHome, type ServerProcess } from '../process/server-process.ts';
import { removeDrafts } from '../programs/program-cache.ts';
import type { Program } from '../programs/program-finder.ts';
import { resolveProgram } from '../programs/program-resolver.ts';
import { withDataFolder } from './postgres-account.ts';
import {
  copyTemplateCluster,
  createCluster,
  dataFolderOf,
  majorVersionOf,
  OWNER,
  readPasswords,
  SUPERUSER,
} from './postgres-cluster.ts';

const SETTINGS = {
  listen_addresses: LOOPBACK,
  unix_socket_directories: '',
  max_connections: '200',
  shared_buffers: '256MB',
  checkpoint_timeout: '15min',
  random_page_cost: '1.1',
  // Statements here are small: compiling them or spreading them over workers only costs time.
  jit: 'off',
  max_parallel_workers_per_gather: '0',
  // Containers have a small /dev/shm, and a killed server would leave its segments there.
  dynamic_shared_memory_type: 'mmap',
  // Statements and error details can quote users' data.
  log_min_error_statement: 'panic',
  log_error_verbosity: 'terse',
  log_checkpoints: 'off',
};
/** The log of changes is kept within this share of its disk, and between these sizes. */
const WAL = { share: 1 / 16, mbMin: 32, mbMax: 2_048 };
const DISPOSABLE_SETTINGS = { fsync: 'off', full_page_writes: 'off', shared_buffers: '32MB' };

export interface PostgresOptions extends ServerOptions {
  /** For tests: starts from a cached cluster, and does not survive a crash of the machine. */
  disposable?: boolean;
}

export interface LocalPostgres extends RunningServer {
  /** Logs in as the owner of the database, who is no superuser. */
  url: string;
  superuserUrl: string;
}

async function walSettings(folder: string): Promise<Record<string, string>> {
  const { blocks, bsize } = await fs.statfs(folder);
  const shareMb = Math.floor(((blocks * bsize) / 1024 ** 2) * WAL.share);
  const sizeMb = Math.min(Math.max(shareMb, WAL.mbMin), WAL.mbMax);
  return { min_wal_size: `${WAL.mbMin}MB`, max_wal_size: `${sizeMb}MB` };
}

async function launchPostgres(
  home: ServerHome,
  program: Program,
  data: string,
  settings: Record<string, string>,
): Promise<ServerProcess> {
  // Its writer has ended by now, but Postgres would take a reused pid for a running server.
  const pidFile = path.join(data, 'postmaster.pid');
  await fs.rm(pidFile, { force: true });
  return withDataFolder(data, program.env, (launch) =>
    launchServer(home, {
      ...launch,
      program: program.path,
      args: Object.entries(settings).flatMap(([name, value]) => ['-c', `${name}=${value}`]),
      async isReady({ pid }) {
        const status = await fs.readFile(pidFile, 'utf8').catch(() => '');
        return status.startsWith(`${pid}\n`) && /^ready/m.test(status);
      },
    }),
  );
}

/** Only a superuser may create pgvector, and it may have been installed since the last start. */
async function offerVectors(superuserUrl: string): Promise<void> {
  const { default: pg } = await import('pg');
  // Spelled out, so that a PGOPTIONS meant for another server does not apply.
  const client = new pg.Client({
    connectionString: superuserUrl,
    options: '-c search_path=public',
  });
  await client.connect();
  try {
    const found = await client.query(
      "SELECT FROM pg_available_extensions WHERE name = 'vector' AND installed_version IS NULL",
    );
    if (found.rowCount === 1) await client.query('CREATE EXTENSION IF NOT EXISTS vector');
  } finally {
    await client.end();
  }
}

/** Starts a Postgres server on loopback, with its state in `<folder>/postgres`. */
export async function startPostgres(options: PostgresOptions): Promise<LocalPostgres> {
  const folder = path.resolve(options.folder, 'postgres');
  const cluster = path.join(folder, 'cluster');
  const home: ServerHome = { name: 'Postgres', folder, stopSignal: 'SIGINT' };
  const major = await majorVersionOf(cluster);
  const program = await resolveProgram('postgres', { say: options.say, major });
  const settings = { ...SETTINGS, ...(options.disposable ? DISPOSABLE_SETTINGS : {}) };

  const server = await hostServer(home, options, async () => {
    await removeDrafts(cluster);
    if (!existsSync(cluster)) {
      options.say?.(`Creating a database in ${folder}`);
      await (options.disposable ? copyTemplateCluster : createCluster)(cluster, program);
    }
    const wal = await walSettings(folder);
    return (port) =>
      launchPostgres(home, program, dataFolderOf(cluster), {
        ...settings,
        ...wal,
        port: String(port),
      });
  });
  try {
    const passwords = await readPasswords(cluster);
    const address = `${LOOPBACK}:${server.port}/${OWNER}?sslmode=disable`;
    const superuserUrl = `postgres://${SUPERUSER}:${passwords.superuser}@${address}`;
    await offerVectors(superuserUrl);
    const url = `postgres://${OWNER}:${passwords.owner}@${address}`;
    return Object.assign(server, { superuserUrl, url });
  } catch (error) {
    await server.stop();
    throw error;
  }
}
