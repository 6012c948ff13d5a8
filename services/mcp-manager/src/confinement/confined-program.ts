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
import {
  BROWSER_PLACES,
  launchOf,
  placesIn,
  type Variables,
} from '../upstream/stdio-environment.ts';
import { type Installed, installWithNpx, withLocalPackage } from './npx-install.ts';
import { findProgram, programPaths, pythonFolders } from './program-paths.ts';
import { CODE_AND_SETTINGS, fromOurFolder } from './working-folder.ts';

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
    const { mounts, ...plan } = await this.planFor(endpoint);
    // Its owner may have been erased during an installation.
    signal.throwIfAborted();
    await Promise.all([mkdir(path, { recursive: true }), workspace?.ensure()]);
    const home = new SandboxHome();
    let onFirstCall = (): void => undefined;
    const lifted = new Promise<void>((resolve) => (onFirstCall = resolve));
    const running = startProcess(this.sandbox, {
      ...plan,
      home,
      veil: workspace && { names: CODE_AND_SETTINGS, lifted },
      workspace: { root: workspace?.root ?? path, access: 'rw' },
      mounts: [
        ...mounts,
        ...[path, ...write_paths].map((each): Mount => ({ path: each, access: 'rw' })),
      ],
      network: this.network,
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
    return {
      stdin,
      stdout,
      stderr,
      temporary: home.folder,
      ended,
      onFirstCall,
      end: () => (ending ??= end()),
    };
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
    const { read_paths, env: configured, programFolder } = this.confinement;
    const { path: home } = endpoint.home;
    const own = fromOurFolder(endpoint.command, { args: endpoint.args, env: configured });
    const users = Object.entries(endpoint.env).filter(
      ([name, value]) => value !== configured[name],
    );
    const env = { ...own.env, ...Object.fromEntries(users) };
    const usual = {
      ...placesIn(homedir(), { ...BROWSER_PLACES, PYTHONUSERBASE: '.local' }),
      ...placesIn(home, { XDG_CACHE_HOME: '.cache', npm_config_cache: '.npm' }),
    };
    const launch = launchOf({ ...endpoint, args: own.args, env }, usual);
    const { command, args, env: environment } = withLocalPackage(launch);
    const program = findProgram(command, environment.PATH);
    if (!program) throw notFound(endpoint.command);
    const shared = [...Object.values(BROWSER_PLACES), ...PYTHON_PLACES].map((place) =>
      join(homedir(), place),
    );
    // npm's settings hold its registries' tokens, which only an installation needs.
    const named = Object.entries(own.env).flatMap(([name, value]) => {
      if (name === 'NODE_OPTIONS') return value.split(' ');
      return /^npm_config_/i.test(name) ? [] : value;
    });
    const listPaths = pythonFolders([program, ...args], own.env.PYTHONPATH);
    const readPaths = [
      ...programPaths(program, [...args, ...named], own.env),
      ...shared,
      ...BROWSER_PATHS,
      ...read_paths,
    ];
    const plan = { argv: [program, ...args], environment, readPaths, listPaths, mounts: [] };
    if (basename(program) !== 'npx') return plan;

    const { script, searchPath } = await this.installed(plan.argv, readPaths);
    return {
      ...plan,
      argv: ['/bin/sh', '-c', script],
      environment: { ...environment, PATH: [...searchPath, environment.PATH].join(delimiter) },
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

  private endingOf({ ending, exitCode, stderr }: CommandOutcome): string {
    if (ending === 'memory')
      return `for using more than ${this.confinement.memory_mb} MB (sandbox.memory_mb)`;
    if (ending === 'processes') return `for starting more than ${PROCESS_COUNT_MAX} processes`;
    const wasRefused = /EACCES|permission denied/i.test(stderr.head + stderr.tail);
    const advice = ' (sandbox.read_paths or sandbox.write_paths can give it more files)';
    return `with status ${exitCode}${wasRefused ? advice : ''}`;
  }
}

interface Plan {
  argv: string[];
  environment: Variables;
  readPaths: string[];
  listPaths: string[];
  mounts: Mount[];
}
