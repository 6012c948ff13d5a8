import { execFile } from 'node:child_process';
import fs from 'node:fs/promises';
import path from 'node:path';
import { promisify } from 'node:util';
import pg from 'pg';
import { type LocalPostgres, startPostgres } from '#local-servers';
import { eventually } from './eventually.ts';
import { startLossyProxy } from './lossy-proxy.ts';

const CATCH_UP_MS_MAX = 240_000;
const CLUSTER = 'postgres/cluster';

/** Gives the first value of the last statement. */
async function ask({ superuserUrl }: LocalPostgres, ...statements: string[]) {
  const client = new pg.Client(superuserUrl).on('error', () => undefined);
  await client.connect();
  try {
    let value: unknown;
    for (const text of statements)
      value = (await client.query({ text, rowMode: 'array' })).rows[0]?.[0];
    return value;
  } finally {
    await client.end();
  }
}

/** Copies a running Postgres. Once this resolves, no commit is acknowledged before the copy has it. */
export async function startStandby(primary: LocalPostgres, primaryFolder: string, folder: string) {
  const [from, to] = [path.join(primaryFolder, CLUSTER), path.join(folder, CLUSTER)];
  const access = 'host replication all 127.0.0.1/32 scram-sha-256\n';
  await fs.appendFile(path.join(from, 'data/pg_hba.conf'), access);
  const programs = await ask(
    primary,
    'SELECT pg_reload_conf()',
    "SELECT setting FROM pg_config WHERE name = 'BINDIR'",
  );
  const copy = [
    '--checkpoint=fast',
    '--no-sync',
    '--no-manifest',
    '--create-slot',
    '--slot=standby',
  ];
  const places = [`--dbname=${primary.superuserUrl}`, `--pgdata=${to}/data`];
  await promisify(execFile)(`${programs as string}/pg_basebackup`, [...copy, ...places]);
  await fs.copyFile(path.join(from, 'passwords.json'), path.join(to, 'passwords.json'));

  const line = await startLossyProxy(primary.superuserUrl);
  const following = `primary_conninfo = '${line.url}'\nprimary_slot_name = 'standby'\n`;
  await fs.appendFile(path.join(to, 'data/postgresql.auto.conf'), following);
  await fs.writeFile(path.join(to, 'data/standby.signal'), '');
  let server: LocalPostgres | undefined;
  try {
    server = await startPostgres({ folder, disposable: true });
    const until = (condition: string) =>
      eventually(async () => {
        if (!(await ask(primary, `SELECT true FROM pg_stat_replication WHERE ${condition}`)))
          throw new Error(`The standby never had ${condition}.`);
      }, CATCH_UP_MS_MAX);
    await until("state = 'streaming'");
    await ask(
      primary,
      "ALTER SYSTEM SET synchronous_standby_names = '*'",
      'SELECT pg_reload_conf()',
    );
    await until("sync_state = 'sync'");
    // The checkpointer tells the others to wait. A commit that has waited vouches for all before it.
    await ask(primary, 'CHECKPOINT', "SELECT pg_logical_emit_message(true, 'standby', '')");
  } catch (error) {
    line.stop();
    await server?.stop();
    throw error;
  }
  return {
    server,
    /** From now on the primary's commits hang, and the standby never hears of them. */
    cutOff: () => line.stop(),
    promote: async () => {
      if (!(await ask(server, `SELECT pg_promote(true, ${CATCH_UP_MS_MAX / 1_000})`)))
        throw new Error('The standby was not promoted.');
    },
  };
}
