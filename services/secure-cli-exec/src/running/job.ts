import { allowPrivateFor, type SandboxConfig } from '#config';
import type { NetworkRules } from '#egress';
import type { CommandOutcome, Mount, Sandbox } from '#sandbox';
import type { ToolContext } from '#tool-kit';
import { HostLog } from './host-log.ts';
import { type MeteredCommand, runMetered } from './metered-run.ts';

/** Of each stream. Far more than is shown, so that a secret at a cut is still seen whole. */
const CAPTURE_BYTES_MAX = 1024 * 1024;
/** Of a background process, only to tell why it ended. */
const READ_AS_IT_COMES_BYTES = 4_096;

/** The file tools' own work in a container has no meter. */
export type JobContext = Pick<ToolContext, 'caller' | 'snapshot' | 'workspace' | 'signal'> &
  Partial<Pick<ToolContext, 'meter'>>;

export type Program = Pick<
  MeteredCommand,
  | 'argv'
  | 'environment'
  | 'compartment'
  | 'secretFiles'
  | 'secretFolderVariable'
  | 'readPaths'
  | 'seal'
  | 'terminal'
  | 'input'
  | 'output'
  | 'onStart'
  | 'onSpent'
  | 'keepsChildren'
>;

/** The hosts of a credentialed CLI. */
export interface CliReach {
  cli: string;
  hosts: string[];
  /** Whether it also reaches what the agent's own commands do. */
  joinsAgent?: boolean;
}

/** One call's use of its sandbox. However many programs it runs, they share one timeout. */
export class Job {
  readonly hosts: HostLog = new HostLog();
  /** The CLI whose own hosts have applied, if any. */
  cli?: string;
  private deadlineMs?: number;

  constructor(
    readonly sandbox: Sandbox,
    readonly config: SandboxConfig,
    readonly timeoutMs: number,
    private readonly context: JobContext,
    private readonly workingDirectory: string,
  ) {}

  /** Runs a program as the agent would. */
  run(program: Program): Promise<CommandOutcome> {
    const environment = { ...this.config.env, ...program.environment };
    return this.start({ ...program, environment }, { network: this.networkWith([], true) });
  }

  /** Runs a program that holds credentials: with the same files, its own hosts, and alone. */
  runIsolated(
    program: Program,
    { cli, hosts, joinsAgent = false }: CliReach,
  ): Promise<CommandOutcome> {
    this.cli = cli;
    return this.start(program, { network: this.networkWith(hosts, joinsAgent), isolated: true });
  }

  private networkWith(hosts: string[], joinsAgent: boolean): NetworkRules {
    const { config, context } = this;
    return {
      isOpen: joinsAgent && config.network_enabled,
      domains: [...hosts, ...(joinsAgent ? config.allowed_domains : [])],
      allowPrivate: allowPrivateFor(context.snapshot),
      owner: context.caller.tenant,
      onContact: this.hosts.add,
    };
  }

  private start(
    program: Program,
    mode: { network: NetworkRules; isolated?: boolean },
  ): Promise<CommandOutcome> {
    const { config, context } = this;
    this.deadlineMs ??= performance.now() + this.timeoutMs;
    return runMetered(this.sandbox, context.meter, {
      ...program,
      ...mode,
      workspace: { root: context.workspace.root, access: config.workspace_access },
      workingDirectory: this.workingDirectory,
      mounts: this.mounts(),
      readPaths: [...config.read_paths, ...(program.readPaths ?? [])],
      timeoutMs: Math.max(0, Math.round(this.deadlineMs - performance.now())),
      outputBytesMax: program.input ? READ_AS_IT_COMES_BYTES : CAPTURE_BYTES_MAX,
      memoryMbMax: config.memory_mb,
      processCountMax: config.max_processes,
      signal: context.signal,
    });
  }

  private mounts(): Mount[] {
    const { teamRoot, skillsRoot } = this.context.workspace;
    const access = this.config.workspace_access;
    if (access === 'none') return [];
    return [{ path: skillsRoot, access: 'ro' }, ...(teamRoot ? [{ path: teamRoot, access }] : [])];
  }
}
