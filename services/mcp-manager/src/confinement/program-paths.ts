import { accessSync, constants, existsSync, readdirSync, statSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { basename, delimiter, dirname, isAbsolute, join } from 'node:path';
import { realPath } from '#sandbox';

const SCRIPT = /\.([cm]?[jt]s|py|rb|sh)$/;
const MANIFESTS = ['package.json', 'pyproject.toml', 'requirements.txt', 'Gemfile'];
/** Of an environment that has `bin`, as Python's, conda's and nvm's have. */
const ENVIRONMENT_PARTS = ['bin', 'lib', 'lib64', 'pyvenv.cfg'];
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
export function programPaths(program: string, words: string[]): string[] {
  const given = words.map((word) => word.replace(/^--[\w-]+=/, ''));
  const files = given.filter((path) => isAbsolute(path) && isFile(path));
  const code = [program, ...files].flatMap((path) => [path, realPath(path)]);
  return [...new Set([...code, ...code.flatMap(surroundingsOf)])];
}

function surroundingsOf(file: string): string[] {
  const folder = dirname(file);
  const above = foldersAbove(file);
  // Node looks for a script's imports in each of these.
  const modules = above.map((each) => join(each, 'node_modules'));
  if (file.includes('/node_modules/')) return modules;
  const environment =
    basename(folder) === 'bin' ? ENVIRONMENT_PARTS.map((part) => join(folder, '..', part)) : [];
  if (!SCRIPT.test(file)) return environment;

  const project = above.find(
    (each) => !isCommon(each) && MANIFESTS.some((name) => existsSync(join(each, name))),
  );
  // Python lists its script's folder to import from it.
  const listed = file.endsWith('.py') && !isCommon(folder) ? [folder] : [];
  const neighbours = isCommon(folder) ? [] : entriesOf(folder).filter((path) => SCRIPT.test(path));
  return [...modules, ...environment, ...listed, ...(project ? entriesOf(project) : neighbours)];
}

/** These hold much besides a program that happens to lie in them. */
const isCommon = (folder: string): boolean => ['/', homedir(), tmpdir()].includes(folder);

function foldersAbove(path: string): string[] {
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
