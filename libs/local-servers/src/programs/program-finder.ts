import { existsSync } from 'node:fs';
import fs from 'node:fs/promises';
import path from 'node:path';
import { messageOf } from '#contracts';
import { standInAccount } from '../postgres/postgres-account.ts';
import { runProgram } from '../process/run-program.ts';
import { cacheCandidates, isOurs } from './program-cache.ts';
import { type ProgramId, PROGRAMS } from './program-catalogue.ts';

export interface Program {
  path: string;
  version: string;
  /** Its whole environment: the caller's PG* and NATS_* variables must not reach it. */
  env: NodeJS.ProcessEnv;
}

export interface Search {
  env: NodeJS.ProcessEnv;
  major?: number;
}

interface Place {
  folder: string;
  libraries?: string;
}

/** The existing paths that match, highest version first. */
async function expand(root: string, pattern: string): Promise<string[]> {
  let paths = [root];
  for (const part of pattern.split('/').filter(Boolean)) {
    const [prefix = '', suffix] = part.split('*');
    const matches = paths.map(async (parent) => {
      if (suffix === undefined) return [path.join(parent, part)];
      const names = await fs.readdir(parent).catch(() => []);
      return names
        .filter((name) => name.startsWith(prefix) && name.endsWith(suffix))
        .sort((left, right) => right.localeCompare(left, 'en', { numeric: true }))
        .map((name) => path.join(parent, name));
    });
    paths = (await Promise.all(matches)).flat();
  }
  return paths.filter((found) => existsSync(found));
}

async function expandAll(root: string, patterns: string[]): Promise<string[]> {
  return (await Promise.all(patterns.map((pattern) => expand(root, pattern)))).flat();
}

async function placesFor(id: ProgramId, env: NodeJS.ProcessEnv): Promise<Place[]> {
  const { folders } = PROGRAMS[id];
  const chosen = env.TOOLPLANE_PROGRAM_PATH;
  const installed = (chosen ?? env.PATH ?? '').split(path.delimiter).filter(Boolean);
  if (chosen === undefined) installed.push(...(await expandAll('/', folders)));
  const places: Place[] = installed.map((folder) => ({ folder, libraries: env.LD_LIBRARY_PATH }));

  for (const cache of cacheCandidates(env)) {
    if (!(await isOurs(cache))) continue;
    for (const tree of await expand(cache, `${id}-*`)) {
      const libraries = (await expandAll(tree, ['usr/lib/*-linux-gnu', 'lib/*-linux-gnu'])).join(
        ':',
      );
      const unpacked = await expandAll(tree, ['.', 'usr/bin', ...folders]);
      places.push(...unpacked.map((folder) => ({ folder, libraries })));
    }
  }
  return places;
}

async function inspect(id: ProgramId, place: Place, wantedMajor?: number): Promise<Program> {
  const { executable, companions, versionMin } = PROGRAMS[id];
  const file = await fs.realpath(path.join(place.folder, executable));
  const absent = companions.find((name) => !existsSync(path.join(path.dirname(file), name)));
  if (absent !== undefined) throw new Error(`there is no ${absent} beside it`);

  const env: NodeJS.ProcessEnv = { PATH: '/usr/bin:/bin', LC_ALL: 'C', TZ: 'UTC' };
  if (place.libraries) env.LD_LIBRARY_PATH = place.libraries;
  const account = id === 'postgres' ? await standInAccount() : undefined;
  const version = (await runProgram(file, ['--version'], { ...account, cwd: '/', env })).trim();
  const [major = 0, minor = 0] = /\d+(\.\d+)?/.exec(version)?.[0].split('.').map(Number) ?? [];
  const [majorMin, minorMin = 0] = versionMin;
  const recent = major > majorMin || (major === majorMin && minor >= minorMin);
  if (!recent || major !== (wantedMajor ?? major)) throw new Error(`it is ${version}`);
  return { path: file, version, env };
}

/** The first copy that runs and has a fitting version, and why earlier ones were passed over. */
export async function findProgram(
  id: ProgramId,
  { env, major }: Search,
): Promise<{ program?: Program; rejections: string[] }> {
  const rejections = new Set<string>();
  for (const place of await placesFor(id, env)) {
    const file = path.join(place.folder, PROGRAMS[id].executable);
    if (!existsSync(file)) continue;
    try {
      return { program: await inspect(id, place, major), rejections: [...rejections] };
    } catch (error) {
      const hint = 'the account that runs it must be able to reach its folder';
      const reason = messageOf(error).includes('EACCES') ? hint : messageOf(error);
      rejections.add(`Cannot use ${file}: ${reason}`);
    }
  }
  return { rejections: [...rejections] };
}
