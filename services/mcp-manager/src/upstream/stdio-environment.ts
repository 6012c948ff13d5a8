import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { StdioEndpoint } from './endpoint.ts';

const INHERITED_VARIABLES = ['PATH', 'LANG', 'TZ'];

export const BROWSER_PLACES = {
  PLAYWRIGHT_BROWSERS_PATH: '.cache/ms-playwright',
  PUPPETEER_CACHE_DIR: '.cache/puppeteer',
};

/** Where launchers find programs, which stays in the service's home so that all share one copy. */
export const PROGRAM_PLACES = {
  ...BROWSER_PLACES,
  npm_config_cache: '.npm',
  npm_config_userconfig: '.npmrc',
  PYTHONUSERBASE: '.local',
  UV_CACHE_DIR: '.cache/uv',
  UV_PYTHON_INSTALL_DIR: '.local/share/uv/python',
  UV_TOOL_DIR: '.local/share/uv/tools',
};

export type Variables = Record<string, string>;

export interface Launch {
  command: string;
  args: string[];
  env: Variables;
}

export const placesIn = (folder: string, places: Variables): Variables =>
  Object.fromEntries(Object.entries(places).map(([name, place]) => [name, join(folder, place)]));

/** How to start a server so that whatever it keeps on disk is its owner's alone. */
export function launchOf(
  { command, args, env, home, confined }: StdioEndpoint,
  usual: Variables,
): Launch {
  const inherited = Object.entries(process.env).filter(([name]) =>
    INHERITED_VARIABLES.includes(name),
  );
  // The reference memory server would keep everyone's graph in one file beside its code.
  const own = { HOME: home.path, MEMORY_FILE_PATH: join(home.path, 'memory.jsonl') };
  const isWorkspace = (argument: string): boolean =>
    !!confined && /^(--[\w-]+=)?\.\/?$/.test(argument);
  return {
    command: command.includes('/') ? resolve(command) : command,
    args: args.map((argument) => (isWorkspace(argument) ? argument : anchored(argument))),
    env: { ...(Object.fromEntries(inherited) as Variables), ...usual, ...own, ...env },
  };
}

/** The server runs in its own folder, and must still find a script that is named from ours. */
export function anchored(argument: string): string {
  const [flag = ''] = /^--[\w-]+=/.exec(argument) ?? [];
  const path = argument.slice(flag.length);
  return /^(?!\/).*[./]/.test(path) && existsSync(path) ? flag + resolve(path) : argument;
}
