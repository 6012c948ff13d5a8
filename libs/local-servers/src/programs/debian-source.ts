import fs from 'node:fs/promises';
import path from 'node:path';
import { messageOf } from '#contracts';
import { runProgram } from '../process/run-program.ts';
import { buildOnce } from './program-cache.ts';
import { type ProgramId, PROGRAMS } from './program-catalogue.ts';
import type { Search } from './program-finder.ts';

/** Perl serves Debian's cluster scripts and LLVM the query compiler. Neither is used. */
const UNUSED_LIBRARY = /perl|^libllvm|^libz3|^libc6|^libc-|-dev$/;
const NETWORK_SETTINGS = ['Acquire::Retries=1', 'Acquire::http::Timeout=30'];

export interface Fetch extends Search {
  cache: string;
  say: (line: string) => void;
}

type Apt = (program: 'apt-get' | 'apt-cache', ...args: string[]) => Promise<string>;

async function serverPackage(id: ProgramId, major: number | undefined, apt: Apt): Promise<string> {
  if (id === 'nats') return PROGRAMS.nats.debianPackage;
  if (major !== undefined) return `postgresql-${major}`;
  const name = /Depends: (postgresql-\d+)/.exec(await apt('apt-cache', 'depends', 'postgresql'));
  if (name?.[1] === undefined) throw new Error('apt knows no postgresql package');
  return name[1];
}

async function missingLibraries(server: string, apt: Apt): Promise<string[]> {
  const plan = await apt('apt-get', 'install', '--simulate', '--no-install-recommends', server);
  return [...plan.matchAll(/^Inst (lib\S+)/gm)]
    .map(([, name = '']) => name)
    .filter((name) => !UNUSED_LIBRARY.test(name));
}

async function download(id: ProgramId, { major, say }: Fetch, apt: Apt): Promise<void> {
  const server = await serverPackage(id, major, apt);
  const libraries = id === 'postgres' ? await missingLibraries(server, apt) : [];
  say(`Downloading with apt-get: ${[server, ...libraries].join(', ')}`);
  await apt('apt-get', 'download', server, ...libraries);
}

/** Unpacks the system's package, and the libraries that the machine lacks. Installs nothing. */
export async function fetchFromDebian(id: ProgramId, request: Fetch): Promise<void> {
  const { cache, major, say } = request;
  const env = { ...request.env, LC_ALL: 'C' };
  await runProgram('apt-get', ['--version'], { env }).catch(() => {
    throw new Error('this machine has no apt-get');
  });
  await buildOnce(path.join(cache, `${id}-debian${major ?? ''}`), async (tree) => {
    const scratch = path.join(tree, 'apt');
    const lists = path.join(scratch, 'lists');
    await fs.mkdir(path.join(lists, 'partial'), { recursive: true });
    const aptWith = (...settings: string[]): Apt => {
      const flags = [`Dir::Cache=${scratch}`, ...NETWORK_SETTINGS, ...settings].flatMap(
        (setting) => ['-o', setting],
      );
      return (program, ...args) => runProgram(program, [...flags, ...args], { cwd: scratch, env });
    };
    try {
      await download(id, request, aptWith());
    } catch {
      say("The system's package lists are missing or old: fetching a private copy");
      const apt = aptWith(`Dir::State::Lists=${lists}`);
      // One unreachable source fails the update, yet the others may have the package.
      const trouble = await apt('apt-get', '-o', 'APT::Update::Error-Mode=any', 'update').then(
        () => '',
        messageOf,
      );
      await download(id, request, apt).catch((error: unknown) => {
        throw new Error(trouble || messageOf(error));
      });
    }
    for (const name of await fs.readdir(scratch)) {
      if (name.endsWith('.deb'))
        await runProgram('dpkg', ['-x', name, tree], { cwd: scratch, env });
    }
    await fs.rm(scratch, { recursive: true });
    await fs.chmod(tree, 0o755);
  });
}
