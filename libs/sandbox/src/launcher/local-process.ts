import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Fault, isBug, isFault, messageOf } from '#contracts';
import { fixedEnvironment, SYSTEM_PATH } from '../environment.ts';
import { SandboxHome } from '../home.ts';
import type { CommandOutcome, SandboxCommand } from '../sandbox.ts';
import { writeSecretFiles } from './scratch.ts';

/** Where a command on this machine runs, and with what. */
export interface Setting {
  home: SandboxHome;
  directory: string;
  environment: Record<string, string>;
}

/** The system's folders, then the one with this Node.js, which may come from a version manager. */
export const LOCAL_PATH: readonly string[] = [
  ...new Set([...SYSTEM_PATH, dirname(process.execPath)]),
];

const LOCAL_SHELL = SYSTEM_PATH.map((folder) => join(folder, 'bash')).find(existsSync) ?? '/bin/sh';

export const localShell = (script: string): string[] => [LOCAL_SHELL, '-c', '--', script];

function settingFor(command: SandboxCommand, home: SandboxHome, path: readonly string[]): Setting {
  const scratch = home.tmp;
  const { root, access } = command.workspace;
  const environment = {
    ...fixedEnvironment(command),
    ...(home.gitSettings && { GIT_CONFIG_SYSTEM: home.gitSettingsFile }),
    PATH: path.join(':'),
    HOME: access === 'rw' && !command.isolated ? root : scratch,
    TMPDIR: scratch,
    // The data folder may lie inside someone's repository, which is not the agent's.
    GIT_CEILING_DIRECTORIES: dirname(root),
    // Caches would otherwise land in the workspace, and in the next `git add -A`.
    XDG_CACHE_HOME: join(scratch, 'cache'),
    npm_config_cache: join(scratch, 'cache/npm'),
    ...command.environment,
    ...writeSecretFiles(scratch, command),
  };
  const directory = access === 'none' ? scratch : join(root, command.workingDirectory ?? '');
  return { home, directory, environment };
}

export async function inScratch(
  command: SandboxCommand,
  path: readonly string[],
  run: (setting: Setting) => Promise<CommandOutcome>,
): Promise<CommandOutcome> {
  let home = command.isolated ? undefined : command.home;
  try {
    home ??= new SandboxHome();
    command.allowance?.note({ scratch: home.folder });
    return await run(settingFor(command, home, path));
  } catch (error) {
    if (isFault(error) || isBug(error)) throw error;
    throw new Fault('unavailable', `The command could not be started: ${messageOf(error)}`);
  } finally {
    if (home !== command.home) await home?.end();
  }
}
