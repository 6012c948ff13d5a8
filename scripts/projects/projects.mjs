import fs from 'node:fs';
import path from 'node:path';

const LAYERS = ['apps', 'services', 'libs', 'clients'];
const NOT_SOURCE = ['node_modules', 'dist', '__pycache__'];
const ALIAS_IMPORT = /\b(?:from|import)\s*\(?\s*'#([\w/-]+)'/g;

function entriesOf(folder) {
  if (!fs.existsSync(folder)) return [];
  return fs
    .readdirSync(folder, { withFileTypes: true })
    .filter(({ name }) => !name.startsWith('.') && !NOT_SOURCE.includes(name))
    .sort((left, right) => (left.name < right.name ? -1 : 1));
}

export function filesUnder(folder) {
  return entriesOf(folder).flatMap((entry) => {
    const file = path.join(folder, entry.name);
    if (entry.isDirectory()) return filesUnder(file);
    return entry.isFile() ? [file] : [];
  });
}

export function foldersIn(parent) {
  return entriesOf(parent)
    .filter((entry) => entry.isDirectory())
    .map(({ name }) => `${parent}/${name}`);
}

/** A project is a folder of TypeScript such as `libs/bus`, and is known by that path. */
export function listProjects() {
  return LAYERS.flatMap(foldersIn).filter((folder) => !fs.existsSync(`${folder}/pyproject.toml`));
}

/** Its files, apart from tests and their helpers. */
export function sourceFilesOf(project) {
  return filesUnder(project).filter((file) => !/\.test\.tsx?$|\/testing\//.test(file));
}

export function codeFilesOf(project) {
  return sourceFilesOf(project).filter((file) => /\.tsx?$/.test(file));
}

/** The project behind `#alias`. */
export function projectOf(alias) {
  if (alias === 'client' || alias === 'wire') return 'clients/typescript';
  return alias.includes('/') ? alias : `libs/${alias}`;
}

/** The other projects whose code or types it imports. */
export function dependenciesOf(project) {
  const imported = codeFilesOf(project)
    .flatMap((file) => [...fs.readFileSync(file, 'utf8').matchAll(ALIAS_IMPORT)])
    .map(([, alias]) => projectOf(alias));
  return [...new Set(imported)].filter((other) => other !== project && fs.existsSync(other));
}
