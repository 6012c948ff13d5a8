import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { basename, delimiter, join, resolve } from 'node:path';
import { anchored, type Variables } from '../upstream/stdio-environment.ts';

// A confined server works in a folder that the agent writes to. Its code must come from elsewhere.

/** What runtimes, launchers and common libraries take from the working folder without being asked. */
export const CODE_AND_SETTINGS = `
  .env .env.* *.env .envrc .tool-versions mise.toml .mise* *.sh *.so
  node_modules package.json .npmrc .yarnrc* .pnp.* .nvmrc .node-version [jt]sconfig*.json
  bunfig.toml deno.json* .babelrc* .swcrc *.[jt]s *.[cm][jt]s *.[jt]sx *.node
  *.py *.pyc *.dist-info *.egg-info .venv pyvenv.cfg .python-version pyproject.toml uv.toml
  fastmcp.json *.rb Gemfile* .bundle .ruby-version *.php php.ini go.mod go.work
  *.class *.jar application*.properties application*.y*ml appsettings*.json`
  .trim()
  .split(/\s+/);

const SEARCH_PATH = /^(|PYTHON|NODE_|CLASS|LD_LIBRARY_)PATH$|^(RUBY|PERL5)LIB$/;
const PRELOAD_FLAG = /^(-r|--require|--import|--(experimental-)?loader)$/;
/** Python with `-m` or `-c` before any script. It may stand in a shell's line. */
const PYTHON_WITHOUT_SCRIPT =
  /(python[\d.]*|uv run)(?: (?!\S*\.py\b)\S+)*? -[a-zA-Z]*?(c|m ?(\w*))/;

export interface Program {
  args: string[];
  env: Variables;
}

/** Whatever the configuration names by a relative path is found from the service's folder. */
export function fromOurFolder(command: string, { args, env }: Program): Program {
  const given = Object.entries({ PATH: process.env.PATH ?? '', ...env });
  const variables = Object.fromEntries(given.map(([name, value]) => [name, located(name, value)]));
  // Python would search the workspace at each import, also once the veil is lifted.
  if (pythonCallIn(command, args)) variables.PYTHONSAFEPATH ??= '1';
  if (hasModule(command, args))
    variables.PYTHONPATH = [resolve(), variables.PYTHONPATH ?? []].flat().join(delimiter);
  return {
    args: /^(node|tsx)$/.test(basename(command)) ? withPreloads(args) : args,
    env: variables,
  };
}

/** Whether the module that `python -m` names is in the service's folder. */
function hasModule(command: string, args: string[]): boolean {
  const name = pythonCallIn(command, args)?.[3];
  return !!name && [`${name}.py`, `${name}/__main__.py`, `${name}/__init__.py`].some(existsSync);
}

const pythonCallIn = (command: string, args: string[]): RegExpExecArray | null =>
  PYTHON_WITHOUT_SCRIPT.exec([command, ...args].join(' '));

function located(name: string, value: string): string {
  if (name === 'NODE_OPTIONS') return withPreloads(value.split(' ')).join(' ');
  if (!SEARCH_PATH.test(name)) return value === '.' ? value : anchored(value);
  return (
    value &&
    value
      .split(delimiter)
      .map((folder) => resolve(folder))
      .join(delimiter)
  );
}

/** Node looks for these from the working folder, and not from the script. */
const withPreloads = (words: string[]): string[] =>
  words.map((word, at) => {
    const [flag = '', joined] = word.split(/=(.*)/);
    if (joined && PRELOAD_FLAG.test(flag)) return `${flag}=${moduleFile(joined)}`;
    return PRELOAD_FLAG.test(words[at - 1] ?? '') ? moduleFile(word) : word;
  });

function moduleFile(specifier: string): string {
  try {
    return createRequire(join(resolve(), 'server')).resolve(specifier);
  } catch {
    // The veil keeps Node from finding it in the workspace, and Node then names what is missing.
    return specifier;
  }
}
