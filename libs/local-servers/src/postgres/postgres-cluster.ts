import { createHash, randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import fs from 'node:fs/promises';
import path from 'node:path';
import { messageOf } from '#contracts';
import { type Launch, runProgram } from '../process/run-program.ts';
import { buildOnce, cacheFolder } from '../programs/program-cache.ts';
import type { Program } from '../programs/program-finder.ts';
import { withDataFolder } from './postgres-account.ts';

/** The product's role, and the database that it owns. */
export const OWNER = 'toolplane';
export const SUPERUSER = 'postgres';
/** Raise it when a change here makes cached templates out of date. */
const TEMPLATE_REVISION = 1;
const LOCALES = ['C.UTF-8', 'en_US.UTF-8', 'C'];

export interface Passwords {
  owner: string;
  superuser: string;
}

/** A cluster is a folder with Postgres's `data` and, out of the server's reach, the passwords. */
export const dataFolderOf = (cluster: string): string => path.join(cluster, 'data');
const passwordFileOf = (cluster: string): string => path.join(cluster, 'passwords.json');

export async function readPasswords(cluster: string): Promise<Passwords> {
  try {
    return JSON.parse(await fs.readFile(passwordFileOf(cluster), 'utf8'));
  } catch (error) {
    throw new Error(`Cannot read ${passwordFileOf(cluster)}: ${messageOf(error)}`);
  }
}

/** The major version that wrote the cluster, which is the only one that can read it. */
export async function majorVersionOf(cluster: string): Promise<number | undefined> {
  const file = path.join(dataFolderOf(cluster), 'PG_VERSION');
  return existsSync(file) ? Number.parseInt(await fs.readFile(file, 'utf8'), 10) : undefined;
}

async function initdb(program: Program, flags: string[], launch: Launch): Promise<void> {
  const executable = path.join(path.dirname(program.path), 'initdb');
  const common = [`--username=${SUPERUSER}`, '--encoding=UTF8', '--auth=reject', ...flags];
  for (const locale of LOCALES) {
    try {
      await runProgram(executable, [...common, `--locale=${locale}`], launch);
      return;
    } catch (error) {
      if (locale === LOCALES.at(-1) || !messageOf(error).includes('locale')) throw error;
    }
  }
}

async function initialise(cluster: string, program: Program, flags: string[]): Promise<void> {
  const data = dataFolderOf(cluster);
  const newPassword = (): string => randomBytes(24).toString('hex');
  const passwords: Passwords = { owner: newPassword(), superuser: newPassword() };
  await fs.mkdir(data);
  await fs.writeFile(passwordFileOf(cluster), JSON.stringify(passwords), {
    mode: 0o600,
    flush: true,
  });
  const input = `SET password_encryption = 'scram-sha-256'
ALTER ROLE ${SUPERUSER} PASSWORD '${passwords.superuser}'
CREATE ROLE ${OWNER} LOGIN PASSWORD '${passwords.owner}'
CREATE DATABASE ${OWNER} OWNER ${OWNER}
`;
  const settings = ['-c', 'exit_on_error=on', '-c', 'log_min_error_statement=panic'];
  await withDataFolder(data, program.env, async (launch) => {
    await initdb(program, flags, launch);
    await runProgram(program.path, ['--single', ...settings, 'postgres'], { ...launch, input });
  });
  const access = 'host all all 127.0.0.1/32 scram-sha-256\n';
  await fs.writeFile(path.join(data, 'pg_hba.conf'), access, { flush: true });
}

export function createCluster(cluster: string, program: Program): Promise<void> {
  return buildOnce(cluster, (draft) => initialise(draft, program, []));
}

/** Copies a cached cluster, which costs a tenth of making one. All copies share its passwords. */
export async function copyTemplateCluster(cluster: string, program: Program): Promise<void> {
  const key = JSON.stringify([
    TEMPLATE_REVISION,
    program.path,
    program.version,
    process.getuid?.(),
  ]);
  const digest = createHash('sha256').update(key).digest('hex').slice(0, 12);
  const template = path.join(await cacheFolder(), `template-${digest}`);
  const flags = ['--no-sync', '--wal-segsize=1'];
  await buildOnce(template, (draft) => initialise(draft, program, flags));
  await buildOnce(cluster, (draft) => runProgram('cp', ['-Rp', `${template}/.`, draft]));
}
