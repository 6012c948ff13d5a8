import {
  accessSync,
  closeSync,
  constants,
  existsSync,
  openSync,
  readdirSync,
  readSync,
  statSync,
} from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { basename, delimiter, dirname, isAbsolute, join } from 'node:path';
import { condaSslPaths, realPath } from '#sandbox';
import type { Variables } from '../upstream/stdio-environment.ts';

const SCRIPT = /\.([cm]?[jt]s|py|rb|sh)$/;
const MANIFESTS = ['package.json', 'pyproject.toml', 'requirements.txt', 'Gemfile'];
/** Of an environment that has `bin`, as Python's, conda's and nvm's have. */
const ENVIRONMENT_PARTS = ['bin', 'lib', 'lib64', 'pyvenv.cfg'];
/** Of pyenv and its likes, whose `shims` choose a version and start it. */
const MANAGER_PARTS = [
  'bin',
  'libexec',
  'plugins',
  'pyenv.d',
  'rbenv.d',
  'shims',
  'version',
  'versions',
];
const FIRST_LINE_BYTES_MAX = 256;
const CODE_FOLDERS = ['lib', 'src', 'tools', 'utils'];
const LINKED_PARTS = ['node_modules', '.venv'];

function isFile(path: string, mode = constants.R_OK): boolean {
  try {
    accessSync(path, mode);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

export function findProgram(command: string, searchPath = ''): string | undefined {
  const folders = searchPath.split(delimiter).filter(isAbsolute);
  const candidates = command.includes('/')
    ? [command]
    : folders.map((folder) => join(folder, command));
  return candidates.find((path) => isFile(path, constants.X_OK));
}

/** What a server must read to run: its program, its scripts' projects, and the files that it is given. */
export function programPaths(program: string, words: string[], env: Variables): string[] {
  const given = words.map((word) => word.replace(/^--[\w-]+=/, ''));
  const files = given.filter((path) => isAbsolute(path) && isFile(path));
  const code = [program, ...interpreterOf(program, env.PATH), ...files].flatMap((path) => [
    path,
    realPath(path),
  ]);
  const modules = pythonFolders([program, ...files], env.PYTHONPATH).flatMap((folder) =>
    isCommon(folder) || folder === process.cwd()
      ? entriesOf(folder).filter(isPython)
      : entriesOf(folder),
  );
  return [...new Set([...code, ...code.flatMap(surroundingsOf), ...modules])];
}

/** Python lists these to import from them. */
export function pythonFolders(words: string[], pythonPath = ''): string[] {
  const scripts = words.filter((path) => isAbsolute(path) && path.endsWith('.py') && isFile(path));
  const searched = pythonPath.split(delimiter).filter(isFolder);
  return [...searched, ...scripts.map((script) => dirname(realPath(script)))];
}

const isFolder = (path: string): boolean => isAbsolute(path) && existsSync(`${path}/.`);

const isPython = (path: string): boolean =>
  path.endsWith('.py') || existsSync(join(path, '__init__.py'));

/** That which a script's first line names. A virtual environment's may lie anywhere. */
function interpreterOf(program: string, searchPath?: string): string[] {
  if (!isFile(program)) return [];
  const [file, head] = [openSync(program, 'r'), Buffer.alloc(FIRST_LINE_BYTES_MAX)];
  readSync(file, head);
  closeSync(file);
  const [, name] = /^#! *(?:\S*\/env +(?:-S +)?)?(\S+)/.exec(head.toString()) ?? [];
  const found = name && findProgram(name, searchPath);
  return found ? [found] : [];
}

function surroundingsOf(file: string): string[] {
  const folder = dirname(file);
  const above = foldersAbove(file);
  // Node looks for a script's imports in each of these.
  const modules = above.map((each) => join(each, 'node_modules'));
  if (file.includes('/node_modules/')) return modules;
  if (basename(folder) === 'shims') return MANAGER_PARTS.map((part) => join(folder, '..', part));
  const environment = basename(folder) === 'bin' ? partsOfEnvironment(dirname(folder)) : [];
  if (!SCRIPT.test(file)) return environment;

  const project = above.find(
    (each) => !isCommon(each) && MANIFESTS.some((name) => existsSync(join(each, name))),
  );
  return [...modules, ...environment, ...(project ? entriesOf(project) : scriptsBeside(folder))];
}

const partsOfEnvironment = (prefix: string): string[] => [
  ...ENVIRONMENT_PARTS.map((part) => join(prefix, part)),
  ...condaSslPaths(prefix),
];

/** Nothing says where a script with no manifest ends, so it gets code and no data. */
const scriptsBeside = (folder: string): string[] =>
  isCommon(folder)
    ? []
    : [folder, ...CODE_FOLDERS.map((name) => join(folder, name)).filter(isFolder)]
        .flatMap(entriesOf)
        .filter((path) => SCRIPT.test(path));

/** These hold much besides a program that happens to lie in them. */
const isCommon = (folder: string): boolean => ['/', homedir(), tmpdir()].includes(folder);

export function foldersAbove(path: string): string[] {
  const folder = dirname(path);
  return folder === path ? [] : [folder, ...foldersAbove(folder)];
}

/** Without the likes of `.env` and `.git`, or links, which may lead anywhere. */
const entriesOf = (folder: string): string[] =>
  readdirSync(folder, { withFileTypes: true })
    .filter(
      (entry) =>
        LINKED_PARTS.includes(entry.name) ||
        !(entry.name.startsWith('.') || entry.isSymbolicLink()),
    )
    .map(({ name }) => join(folder, name));
