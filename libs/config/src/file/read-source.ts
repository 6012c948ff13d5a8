import { readdir, readFile, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { Fault, isJsonObject, messageOf, type JsonObject } from '#contracts';
import { diff, merge } from '../document/merge.ts';
import { normalise } from '../document/normalise.ts';
import { originOf, type Origins } from '../document/path.ts';
import { refuseProblems, type Problem } from '../document/problem.ts';
import { decodeText } from './decode-text.ts';
import type { Variables } from './variables.ts';

/** A configuration as read from files: in its stored spelling, with variables filled in. */
export interface ConfigSource {
  document: JsonObject;
  origins: Origins;
}

export interface ConfigFile {
  name: string;
  bytes: Buffer;
}

const FILE_BYTES_MAX = 8 * 1024 * 1024;
const FOLDER_DEPTH_MAX = 8;
const EXTENSION = /\.(ya?ml|json)$/i;

/** Reads a file, a folder of them, or `-` for standard input. Throws a fault with file and line. */
export async function readConfigSource(
  path: string,
  variables: Variables = process.env,
): Promise<ConfigSource> {
  const files = await loadFiles(path).catch((error: NodeJS.ErrnoException) => {
    const cause = error.code === 'ENOENT' ? `there is no ${error.path}` : messageOf(error);
    throw new Fault('bad_request', `Cannot read the configuration: ${cause}.`);
  });
  if (files.length === 0) throw new Fault('bad_request', `${path} has no .yaml or .json file.`);
  return parseConfigSource(files, variables);
}

export async function parseConfigSource(
  files: ConfigFile[],
  variables: Variables,
): Promise<ConfigSource> {
  const { parseText } = await import('./parse-text.ts');
  const source: ConfigSource = { document: {}, origins: {} };
  const problems: Problem[] = [];
  const documents = files.flatMap(({ name, bytes }) =>
    parseText(decodeText(bytes, name), name, variables),
  );
  if (documents.length === 0) {
    throw new Fault('bad_request', `${files[0]?.name} is empty. To change nothing, write {}.`);
  }
  for (const parsed of documents) {
    const read = parsed.problems.length > 0 ? parsed : normalise(parsed.value, parsed);
    problems.push(...read.problems, ...(read === parsed ? [] : add(source, read)));
  }
  refuseProblems(problems);
  return source;
}

/** Files may share a section, but none overrules another: their order would decide unseen. */
function add(
  source: ConfigSource,
  { value, origins }: { value: unknown; origins: Origins },
): Problem[] {
  if (!isJsonObject(value)) {
    const message = 'must be a map with keys such as "tools" and "tenants"';
    return [{ path: [], message, origin: originOf(origins, []) }];
  }
  const merged = merge(source.document, value);
  const clashes = diff(source.document, merged).filter(({ action }) => action === 'changed');
  const problems = clashes.map(({ path }) => ({
    path,
    message: `has another value at ${originOf(source.origins, path)}`,
    origin: originOf(origins, path),
  }));
  source.document = merged;
  Object.assign(source.origins, origins);
  return problems;
}

async function loadFiles(path: string, depth = 0): Promise<ConfigFile[]> {
  if (path === '-') return [{ name: 'stdin', bytes: await buffer(process.stdin) }];
  const status = await stat(path);
  if (!status.isDirectory()) {
    if (depth > 0 && !EXTENSION.test(path)) return [];
    if (status.size > FILE_BYTES_MAX) throw new Error(`${path} is over ${FILE_BYTES_MAX} bytes`);
    return [{ name: path, bytes: await readFile(path) }];
  }
  if (depth > FOLDER_DEPTH_MAX) throw new Error(`${path} is over ${FOLDER_DEPTH_MAX} folders deep`);
  // Hidden names cover .git, editors' copies and the ..data links of a mounted ConfigMap.
  const names = (await readdir(path)).filter((name) => !name.startsWith('.')).sort();
  const files: ConfigFile[] = [];
  for (const name of names) files.push(...(await loadFiles(join(path, name), depth + 1)));
  return files;
}
