import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import type { NetworkRules } from '#egress';
import { isWithin, realPath, type Sandbox, SandboxHome } from '#sandbox';

const INSTALL_MS_MAX = 600_000;
const OUTPUT_BYTES_MAX = 256 * 1024;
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
