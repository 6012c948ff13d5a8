import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import type { StdioEndpoint } from './endpoint.ts';

const INHERITED_VARIABLES = ['PATH', 'LANG', 'TZ'];

/** Where launchers find programs, which stays in the service's home so that all share one copy. */
const PROGRAM_PLACES = {
  npm_config_cache: '.npm',
  npm_config_userconfig: '.npmrc',
  PLAYWRIGHT_BROWSERS_PATH: '.cache/ms-playwright',
  PUPPETEER_CACHE_DIR: '.cache/puppeteer',
  PYTHONUSERBASE: '.local',
  UV_CACHE_DIR: '.cache/uv',
  UV_PYTHON_INSTALL_DIR: '.local/share/uv/python',
  UV_TOOL_DIR: '.local/share/uv/tools',
};

export interface Launch {
  command: string;
  args: string[];
  env: NodeJS.ProcessEnv;
}

/** How to start a server so that whatever it keeps on disk is its owner's alone. */
export function launchOf({ command, args, env, home }: StdioEndpoint, temporary: string): Launch {
  const usual = Object.fromEntries([
    ...INHERITED_VARIABLES.map((name) => [name, process.env[name]]),
    ...Object.entries(PROGRAM_PLACES).map(([name, place]) => [name, join(homedir(), place)]),
  ]) as NodeJS.ProcessEnv;
  const own = {
    HOME: home.path,
    TMPDIR: temporary,
    // The reference memory server would keep everyone's graph in one file beside its code.
    MEMORY_FILE_PATH: join(home.path, 'memory.jsonl'),
  };
  return {
    command: command.includes('/') ? resolve(command) : command,
    args: args.map(anchored),
    env: { ...usual, ...own, ...env },
  };
}

/** The server runs in its own folder, and must still find a script that is named from ours. */
function anchored(argument: string): string {
  const [flag = ''] = /^--[\w-]+=/.exec(argument) ?? [];
  const path = argument.slice(flag.length);
  return /^(?!\/).*[./]/.test(path) && existsSync(path) ? flag + resolve(path) : argument;
}
