import { mkdir, readFile, rename, rm, writeFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import type { SignedIn } from '#contracts';

/** What `toolplane login` keeps for later commands. */
export interface SavedLogin extends SignedIn {
  url: string;
}

const loginPath = (): string =>
  join(process.env.XDG_CONFIG_HOME || join(homedir(), '.config'), 'toolplane', 'login.json');

export async function readLogin(): Promise<SavedLogin | undefined> {
  const file = loginPath();
  try {
    return JSON.parse(await readFile(file, 'utf8')) as SavedLogin;
  } catch (error) {
    if (!(error instanceof SyntaxError)) return undefined;
    throw new Error(`${file} is damaged. Remove it, and run "toolplane login".`, { cause: error });
  }
}

export async function saveLogin(login: SavedLogin): Promise<void> {
  const file = loginPath();
  await mkdir(dirname(file), { recursive: true, mode: 0o700 });
  await writeFile(`${file}.${process.pid}`, JSON.stringify(login), { mode: 0o600 });
  await rename(`${file}.${process.pid}`, file);
}

export const forgetLogin = (): Promise<void> => rm(loginPath(), { force: true });
