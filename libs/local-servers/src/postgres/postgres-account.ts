import fs from 'node:fs/promises';
import { type Launch, runProgram } from '../process/run-program.ts';

const STAND_INS = ['postgres', 'daemon', 'nobody'];

export interface Account {
  uid: number;
  gid: number;
}

export function isRoot(): boolean {
  return process.getuid?.() === 0;
}

/** Postgres refuses to run as root, so root borrows an account. Undefined for everyone else. */
export async function standInAccount(): Promise<Account | undefined> {
  if (!isRoot()) return undefined;
  for (const name of STAND_INS) {
    const ids = await runProgram('id', [name]).catch(() => '');
    const [, uid, gid] = /^uid=(\d+)\S* gid=(\d+)/.exec(ids) ?? [];
    if (uid !== undefined && uid !== '0') return { uid: Number(uid), gid: Number(gid) };
  }
  throw new Error(
    `Postgres cannot run as root, and there is no user ${STAND_INS.join(' or ')}. ` +
      'Add one (useradd --system postgres), or run as an ordinary user.',
  );
}

/** The account that owns the folder, after handing it over if root does. */
async function ownerOf(folder: string): Promise<Account | undefined> {
  if (!isRoot()) return undefined;
  const { uid, gid } = await fs.stat(folder);
  if (uid !== 0) return { uid, gid };
  const account = await standInAccount();
  if (account) await runProgram('chown', ['-hR', `${account.uid}:${account.gid}`, `${folder}/.`]);
  return account;
}

/**
 * Runs `work` with what a Postgres program needs to use this data folder. A borrowed account may
 * be unable to pass through the folder's parents, so it reaches it through an open descriptor.
 */
export async function withDataFolder<T>(
  folder: string,
  env: NodeJS.ProcessEnv,
  work: (launch: Launch) => Promise<T>,
): Promise<T> {
  await fs.chmod(folder, 0o700);
  const account = await ownerOf(folder);
  if (account === undefined) return work({ cwd: '/', env: { ...env, PGDATA: folder } });
  if (process.platform !== 'linux') {
    throw new Error('On this system Postgres cannot be started by root. Run without sudo.');
  }
  const handle = await fs.open(folder, 'r');
  try {
    const reachable = { ...env, PGDATA: '/proc/self/fd/3' };
    return await work({ ...account, cwd: '/', env: reachable, descriptor: handle.fd });
  } finally {
    await handle.close();
  }
}
