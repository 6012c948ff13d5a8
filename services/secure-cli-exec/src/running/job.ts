import type { SandboxConfig } from '#config';
import type { CommandOutcome, Mount, Sandbox, SandboxCommand } from '#sandbox';
import type { ToolContext } from '#tool-kit';

/** Of each stream. Far more than is shown, so that a secret at a cut is still seen whole. */
const CAPTURE_BYTES_MAX = 1024 * 1024;

export type JobContext = Pick<ToolContext, 'caller' | 'snapshot' | 'workspace' | 'signal'>;

export type Program = Pick<
  SandboxCommand,
  'argv' | 'environment' | 'secretFiles' | 'secretFolderVariable' | 'readPaths' | 'seal'
>;

/** One call's use of its sandbox. However many programs it runs, they share one timeout. */
export class Job {
  /** Whether the program that ran last had the network. */
  hadNetwork: boolean;
  private deadlineMs?: number;

  constructor(
    readonly sandbox: Sandbox,
    readonly config: SandboxConfig,
    readonly timeoutMs: number,
    private readonly context: JobContext,
    private readonly workingDirectory: string,
  ) {
    this.hadNetwork = config.network_enabled;
  }

  /** Runs a program as the agent would. */
  run(program: Program): Promise<CommandOutcome> {
    const environment = { ...this.config.env, ...program.environment };
    return this.start({ ...program, environment }, { network: this.config.network_enabled });
  }

  /** Runs a program that holds credentials: with the same files, the network on, and alone. */
  runIsolated(program: Program): Promise<CommandOutcome> {
    return this.start(program, { network: true, isolated: true });
  }

  private start(
    program: Program,
    mode: { network: boolean; isolated?: boolean },
  ): Promise<CommandOutcome> {
    const { config, context } = this;
    this.deadlineMs ??= Date.now() + this.timeoutMs;
    this.hadNetwork = mode.network;
    return this.sandbox.run({
      ...program,
      ...mode,
      workspace: { root: context.workspace.root, access: config.workspace_access },
      workingDirectory: this.workingDirectory,
      mounts: this.mounts(),
      readPaths: [...config.read_paths, ...(program.readPaths ?? [])],
      timeoutMs: Math.max(0, this.deadlineMs - Date.now()),
      outputBytesMax: CAPTURE_BYTES_MAX,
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
