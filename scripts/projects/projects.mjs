import fs from 'node:fs';
import path from 'node:path';

const LAYERS = ['apps', 'services', 'libs'];
const ALIAS_IMPORT = /\b(?:from|import)\s*\(?\s*'#([\w/-]+)'/g;

function entriesOf(folder) {
  if (!fs.existsSync(folder)) return [];
  return fs
    .readdirSync(folder, { withFileTypes: true })
    .filter(({ name }) => !name.startsWith('.') && name !== 'node_modules')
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

/** A project is a folder such as `libs/bus`, and is known by that path. */
export function listProjects() {
  return LAYERS.flatMap(foldersIn);
}

/** Its files, apart from tests and their helpers. */
export function sourceFilesOf(project) {
  return filesUnder(project).filter((file) => !/\.test\.tsx?$|\/testing\//.test(file));
}

export function codeFilesOf(project) {
  return sourceFilesOf(project).filter((file) => /\.tsx?$/.test(file));
}

/** The other projects whose code or types it imports. */
export function dependenciesOf(project) {
  const imported = codeFilesOf(project)
    .flatMap((file) => [...fs.readFileSync(file, 'utf8').matchAll(ALIAS_IMPORT)])
    .map(([, alias]) => (alias.includes('/') ? alias : `libs/${alias}`));
  return [...new Set(imported)].filter((other) => other !== project && fs.existsSync(other));
}
