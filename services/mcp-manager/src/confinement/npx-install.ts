import { existsSync, readFileSync } from 'node:fs';
import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { basename, delimiter, dirname, join, resolve } from 'node:path';
import type { NetworkRules } from '#egress';
import { isWithin, realPath, type Sandbox, SandboxHome } from '#sandbox';
import type { Launch } from '../upstream/stdio-environment.ts';
import { foldersAbove } from './program-paths.ts';

const INSTALL_MS_MAX = 600_000;
const OUTPUT_BYTES_MAX = 256 * 1024;
const PLAIN_FLAG = /^(-y|--yes|-q|--quiet|--no|--no-install|--)$/;
const REGISTRY = /registry\s*=\s*["']?(https?:\/\/[^\s"']+)/gi;

/** npm runs everything through this shell, which reports the server's command in place of running it. */
const REPORTING_SHELL = `#!/bin/sh
[ "$npm_lifecycle_event" = npx ] || exec /bin/sh "$@"
for script; do :; done
printf '\\0%s\\0%s\\0' "$PATH" "$script"
`;

export interface Installation {
  /** npx, and its arguments. */
  argv: string[];
  env: Record<string, string>;
  folder: string;
  readPaths: string[];
  network: NetworkRules;
  signal: AbortSignal;
}

/** What npx would have run, and the folders in which it would have looked first. */
export interface Installed {
  script: string;
  searchPath: string[];
}

/** npx prefers what the project that it runs in has installed, and that project is the service's. */
export function withLocalPackage(launch: Launch): Launch {
  const at = launch.args.findIndex((word) => !PLAIN_FLAG.test(word));
  const name = launch.args[at];
  if (basename(launch.command) !== 'npx' || !name) return launch;
  const command = foldersAbove(resolve('server'))
    .flatMap((folder) => [
      join(folder, 'node_modules/.bin', name),
      ...programOf(join(folder, 'node_modules', name)),
    ])
    .find((path) => existsSync(path));
  return command ? { ...launch, command, args: launch.args.slice(at + 1) } : launch;
}

/** A package's only program, if it has one. */
function programOf(folder: string): string[] {
  const manifest = join(folder, 'package.json');
  if (!existsSync(manifest)) return [];
  const { bin = {} } = JSON.parse(readFileSync(manifest, 'utf8')) as {
    bin?: string | Record<string, string>;
  };
  const files = new Set(typeof bin === 'string' ? [bin] : Object.values(bin));
  return files.size === 1 ? [join(folder, ...files)] : [];
}

/**
 * Has npx install a server, in a sandbox that holds nothing of any user. All owners then run the one
 * copy without npx, which would show them `.npmrc`, and would obey what an agent put in the workspace.
 */
export async function installWithNpx(
  sandbox: Sandbox,
  installation: Installation,
): Promise<Installed> {
  const { argv, env, folder, network, signal } = installation;
  const npm = dirname(dirname(realPath(argv[0] ?? '')));
  const userSettings = env.npm_config_userconfig ?? join(homedir(), '.npmrc');
  const settings = [userSettings, join(npm, '../../../etc/npmrc'), '/etc/npmrc'];
  const texts = await Promise.all(settings.map((file) => readFile(file, 'utf8').catch(() => '')));
  const variables = Object.entries(env).map((pair) => pair.join('='));
  const named = [...[...texts, ...variables, ...argv].join('\n').matchAll(REGISTRY)];
  const registries = named.flatMap(([, url = '']) => (URL.canParse(url) ? new URL(url) : []));
  await mkdir(folder, { recursive: true });
  const home = new SandboxHome();
  try {
    const shell = join(home.tmp, 'shell');
    await writeFile(shell, REPORTING_SHELL, { mode: 0o700 });
    const { stdout, stderr, exitCode } = await sandbox.run({
      argv,
      home,
      workspace: { root: folder, access: 'rw' },
      readPaths: [...installation.readPaths, ...settings],
      network: {
        ...network,
        domains: [...network.domains, ...registries.map(({ host }) => host)],
        allowPrivate: [
          ...network.allowPrivate,
          ...registries.map(({ hostname }) => hostname.replace(/[[\]]/g, '')),
        ],
      },
      environment: {
        npm_config_userconfig: userSettings,
        npm_config_update_notifier: 'false',
        ...env,
        npm_config_cache: join(folder, 'npm'),
        npm_config_script_shell: shell,
      },
      timeoutMs: INSTALL_MS_MAX,
      outputBytesMax: OUTPUT_BYTES_MAX,
      signal,
    });
    const [path, script] = stdout.head.split('\0').slice(1);
    if (!path || !script)
      throw new Error(`npx ended with status ${exitCode}: ${stderr.head.trim()}`);
    const own = realPath(folder);
    return {
      script,
      searchPath: path.split(delimiter).filter((each) => isWithin(realPath(each), own)),
    };
  } finally {
    await home.end();
  }
}
