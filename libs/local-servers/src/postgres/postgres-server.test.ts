import fs from 'node:fs/promises';
import os from 'node:os';
import path from 'node:path';
import { afterAll, beforeAll, expect, it } from '@jest/globals';
import pg from 'pg';
import { type LocalPostgres, startPostgres } from './postgres-server.ts';

let root: string;
let folder: string;
let postgres: LocalPostgres;

async function query(sql: string, url = postgres.url) {
  const client = new pg.Client(url);
  try {
    await client.connect();
    return (await client.query(sql)).rows;
  } finally {
    await client.end();
  }
}

beforeAll(async () => {
  root = await fs.mkdtemp(path.join(os.tmpdir(), 'toolplane-test-'));
  folder = path.join(root, `it's a "long" $path é`, 'x'.repeat(150));
  postgres = await startPostgres({ folder });
});
afterAll(async () => {
  await postgres.stop();
  await fs.rm(root, { recursive: true });
});

it('runs under a private parent and leaves it private', async () => {
  expect(await query('SELECT 1 AS one')).toEqual([{ one: 1 }]);
  expect((await fs.stat(root)).mode & 0o777).toBe(0o700);
});

it('gives the product a durable UTF-8 database on loopback, and no superuser', async () => {
  const [facts] = await query(`
    SELECT current_setting('is_superuser') AS superuser, current_setting('fsync') AS fsync,
           current_setting('synchronous_commit') AS commits,
           current_setting('listen_addresses') AS address,
           current_setting('server_encoding') AS encoding, datdba::regrole::text AS owner
    FROM pg_database WHERE datname = current_database()`);
  expect(facts).toEqual({
    superuser: 'off',
    fsync: 'on',
    commits: 'on',
    address: '127.0.0.1',
    encoding: 'UTF8',
    owner: 'toolplane',
  });
});

it.each(['url', 'superuserUrl'] as const)('refuses a wrong password in %s', async (key) => {
  const url = new URL(postgres[key]);
  url.password = 'wrong';
  await expect(query('SELECT 1', url.href)).rejects.toThrow('password authentication failed');
});

it('refuses a second server in the same folder', () =>
  expect(startPostgres({ folder })).rejects.toThrow('is in use'));

it('reports a crash, and recovers what was committed', async () => {
  await query('CREATE TABLE kept AS SELECT 7 AS seven');
  process.kill(postgres.pid, 'SIGKILL');
  expect((await postgres.crashed).message).toContain('ended unexpectedly (SIGKILL)');
  await postgres.stop();
  postgres = await startPostgres({ folder });
  expect(await query('SELECT * FROM kept')).toEqual([{ seven: 7 }]);
});
