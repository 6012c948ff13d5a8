import { mkdir } from 'node:fs/promises';
import { homedir } from 'node:os';
import { basename, delimiter, join } from 'node:path';
import { within } from '#concurrency';
import type { McpConfinement } from '#config';
import { messageOf } from '#contracts';
import type { NetworkRules } from '#egress';
import { type CommandOutcome, type Mount, type Sandbox, SandboxHome, startProcess } from '#sandbox';
import { log } from '#telemetry';
import type { StdioEndpoint } from '../upstream/endpoint.ts';
import { EXIT_GRACE_MS, notFound, type ServerProcess } from '../upstream/server-process.ts';
import { BROWSER_PLACES, launchOf, placesIn } from '../upstream/stdio-environment.ts';
import { type Installed, installWithNpx } from './npx-install.ts';
import { findProgram, programPaths } from './program-paths.ts';

const PROCESS_COUNT_MAX = 1_024;
const PYTHON_PLACES = ['.local/bin', '.local/lib'];
/** Of the system's browsers, which the sandbox's usual paths leave out. */
const BROWSER_PATHS = ['/etc/chromium', '/etc/chromium.d', '/etc/opt/chrome', '/opt/google/chrome'];

export interface Confinement extends McpConfinement {
  tenant: string;
  allowPrivate: string[];
  /** The server's own. A user's credential may name any file, and so opens none. */
  env: Record<string, string>;
  /** Where npx installs it. */
  programFolder: string;
}

/** Starts one server's processes in the sandbox, each with only its owner's folders. */
export class ConfinedProgram {
  private installation?: Promise<Installed>;
  private readonly life = new AbortController();

  constructor(
    private readonly sandbox: Sandbox,
    private readonly confinement: Confinement,
  ) {}

  async start(endpoint: StdioEndpoint, signal: AbortSignal): Promise<ServerProcess> {
    const checked = await this.sandbox.check();
    if (!checked.ok) {
      const advice = 'A master key can set "sandbox: false" for it';
      throw new Error(`it needs the landlock sandbox. ${checked.error.message} ${advice}`);
    }
    const { memory_mb, write_paths } = this.confinement;
    const { path, workspace } = endpoint.home;
    const { argv, environment, readPaths, mounts } = await this.planFor(endpoint);
    // Its owner may have been erased during an installation.
    signal.throwIfAborted();
    await Promise.all([mkdir(path, { recursive: true }), workspace?.ensure()]);
    const home = new SandboxHome();
    const running = startProcess(this.sandbox, {
      argv,
      home,
      workspace: { root: workspace?.root ?? path, access: 'rw' },
      mounts: [
        ...mounts,
        ...[path, ...write_paths].map((each): Mount => ({ path: each, access: 'rw' })),
      ],
      readPaths,
      network: this.network,
      environment,
      memoryMbMax: memory_mb,
      processCountMax: PROCESS_COUNT_MAX,
    });
    const { stdin, stdout, stderr } = running;
    const ended = running.exited.then(
      (outcome) => this.endingOf(outcome),
      (error: unknown) => `before it began. ${messageOf(error)}`,
    );
    const end = async (): Promise<void> => {
      stdin.end();
      // The sandbox waits for its last output to be read.
      for (const output of [stdout, stderr]) output.removeAllListeners('data').resume();
      await within(EXIT_GRACE_MS, ended);
      running.stop();
      await ended;
      await home
        .end()
        .catch((error: unknown) => log.warn({ error }, "An MCP server's temporary folder stays"));
    };
    let ending: Promise<void> | undefined;
    return { stdin, stdout, stderr, temporary: home.folder, ended, end: () => (ending ??= end()) };
  }

  /** Ends an installation that is under way. */
  async stop(): Promise<void> {
    this.life.abort();
    await this.installation?.catch(() => undefined);
  }

  /** Listing the host's loopback opens it no further than `allow_private` does. */
  private get network(): NetworkRules {
    const { allowPrivate, tenant } = this.confinement;
    const domains = [allowPrivate.includes('localhost') ? 'localhost' : '127.0.0.1'];
    return { isOpen: true, domains, allowPrivate, owner: tenant };
  }

  private async planFor(endpoint: StdioEndpoint): Promise<Plan> {
    const { read_paths, env: ownVariables, programFolder } = this.confinement;
    const { path: home } = endpoint.home;
    const usual = {
      ...placesIn(homedir(), { ...BROWSER_PLACES, PYTHONUSERBASE: '.local' }),
      ...placesIn(home, { XDG_CACHE_HOME: '.cache', npm_config_cache: '.npm' }),
      // Python would look for the module in the workspace first.
      ...(endpoint.args.some((word) => word === '-m' || word === '-c') && { PYTHONSAFEPATH: '1' }),
    };
    const { command, args, env: environment } = launchOf(endpoint, usual);
    const program = findProgram(command, environment.PATH);
    if (!program) throw notFound(endpoint.command);
    const shared = [...Object.values(BROWSER_PLACES), ...PYTHON_PLACES].map((place) =>
      join(homedir(), place),
    );
    // npm's settings hold its registries' tokens, which only an installation needs.
    const named = Object.entries(ownVariables).flatMap(([name, value]) =>
      /^npm_config_/i.test(name) ? [] : value,
    );
    const readPaths = [
      ...programPaths(program, [...args, ...named]),
      ...shared,
      ...BROWSER_PATHS,
      ...read_paths,
    ];
    const argv = [program, ...args];
    if (basename(program) !== 'npx') return { argv, environment, readPaths, mounts: [] };

    const { script, searchPath } = await this.installed(argv, readPaths);
    return {
      argv: ['/bin/sh', '-c', script],
      environment: { ...environment, PATH: [...searchPath, environment.PATH].join(delimiter) },
      readPaths,
      mounts: [{ path: programFolder, access: 'ro' }],
    };
  }

  private installed(argv: string[], readPaths: string[]): Promise<Installed> {
    const { programFolder: folder, env: ownVariables } = this.confinement;
    const env = { PATH: process.env.PATH ?? '', ...ownVariables };
    const installation = {
      argv,
      env,
      folder,
      readPaths,
      network: this.network,
      signal: this.life.signal,
    };
    return (this.installation ??= installWithNpx(this.sandbox, installation).catch(
      (error: unknown) => {
        this.installation = undefined;
        throw error;
      },
    ));
  }

  private endingOf({ ending, exitCode }: CommandOutcome): string {
    if (ending === 'memory')
      return `for using more than ${this.confinement.memory_mb} MB (sandbox.memory_mb)`;
    if (ending === 'processes') return `for starting more than ${PROCESS_COUNT_MAX} processes`;
    return `with status ${exitCode}`;
  }
}

interface Plan {
  argv: string[];
  environment: Record<string, string>;
  readPaths: string[];
  mounts: Mount[];
}
