import { sandboxFor, type Snapshot } from '#config';
import type { ConfigCache } from '#config-cache';
import { Fault, ok, type Result } from '#contracts';
import type { CommandOutcome } from '#sandbox';
import type { ServiceSettings } from '#service';
import type { ToolContext, ToolOutput } from '#tool-kit';
import { BackgroundProcess } from '../background/background-process.ts';
import { presentStart } from '../background/process-presenter.ts';
import type { LastingSandboxes } from '../lasting/lasting-sandboxes.ts';
import type { RunningCommands } from '../open-files/running-commands.ts';
import { LiveOutput } from '../output/live-output.ts';
import { type Asked, present } from '../output/outcome-presenter.ts';
import { Allowances } from './allowances.ts';
import { Job, type JobContext, type Program } from './job.ts';
import type { Sandboxes } from './sandboxes.ts';
import { TenantSlots } from './tenant-slots.ts';

const RUNNING_PER_TENANT_MAX = 32;
const WAITING_PER_TENANT_MAX = 256;
const SLOT_WAIT_MS_MAX = 30_000;

type CallContext = JobContext & Pick<ToolContext, 'audit' | 'progress'>;

export interface JobRequest {
  timeoutMs: number;
  /** As the agent wrote it. */
  workingDirectory?: string;
  /** For a fixed script, whose caller has counted what it writes against the quotas. */
  isCounted?: boolean;
}

export interface ShellRequest extends JobRequest, Asked {
  command: string;
  /** Variables besides those of the sandbox. */
  env?: Record<string, string>;
  compartment?: Program['compartment'];
}

function requireNoNul({ command, env = {} }: ShellRequest): void {
  if (![command, ...Object.values(env)].some((text) => text.includes('\0'))) return;
  throw new Fault('invalid_arguments', 'A command cannot hold a NUL character. Remove it.');
}

/** The one way by which a process starts for an agent. */
export class CommandRunner {
  private readonly slots: TenantSlots;
  private readonly allowances: Allowances;

  constructor(
    private readonly sandboxes: Sandboxes,
    private readonly lasting: LastingSandboxes,
    private readonly config: ConfigCache,
    settings: ServiceSettings,
    private readonly running: RunningCommands,
  ) {
    this.allowances = new Allowances(settings);
    this.slots = new TenantSlots({
      runningMax: settings.wholeNumber('TOOLPLANE_COMMANDS_PER_TENANT', RUNNING_PER_TENANT_MAX),
      waitingMax: WAITING_PER_TENANT_MAX,
      waitMsMax: SLOT_WAIT_MS_MAX,
    });
  }

  async runShell(request: ShellRequest, context: CallContext): Promise<Result<ToolOutput>> {
    const { command, env: environment, terminal, compartment } = request;
    requireNoNul(request);
    return this.run(request, context, (job, output) =>
      job.run({ argv: job.sandbox.shell(command), environment, terminal, compartment, output }),
    );
  }

  /** Answers once the command runs. It holds its tenant's slot no longer than that. */
  async startShell(
    request: ShellRequest,
    call: CallContext & Pick<ToolContext, 'recordId'>,
  ): Promise<Result<ToolOutput>> {
    const { caller, snapshot, workspace } = call;
    requireNoNul(request);
    const sandbox = this.lasting.of(call);
    const process = new BackgroundProcess(request, call);
    const context = { caller, snapshot, workspace, signal: process.signal, meter: call.meter };
    const cancel = (): void => void process.stop('its call was cancelled');
    call.signal.throwIfAborted();
    call.signal.addEventListener('abort', cancel);
    try {
      await this.withJob(request, context, async (job) => {
        this.lasting.makeRoom(caller.tenant);
        const noted = sandbox.adopt(process);
        await process.start(job, async (program) => {
          await noted;
          return this.running.during(job, context, () => job.run(program));
        });
      });
      return ok(presentStart(process));
    } catch (error) {
      sandbox.processes.delete(process.id);
      throw error;
    } finally {
      call.signal.removeEventListener('abort', cancel);
    }
  }

  /** Does the work, and turns the outcome of its last program into the call's result. */
  async run(
    request: JobRequest & Partial<ShellRequest>,
    context: CallContext,
    work: (job: Job, progress: Program['output']) => Promise<CommandOutcome>,
  ): Promise<Result<ToolOutput>> {
    return this.withJob(request, context, async (job) => {
      const progress = LiveOutput.asProgress(context.progress, request.terminal);
      const outcome = await this.running
        .during(job, context, () => work(job, progress.sinks))
        .finally(() => {
          progress.stop();
          return job.hosts.record(context);
        });
      return ok(present(outcome, job, request));
    });
  }

  alone<Value>(context: JobContext, work: () => Promise<Value>): Promise<Value> {
    return this.running.alone(context, work);
  }

  withJob<Value>(
    { timeoutMs, workingDirectory, isCounted }: JobRequest,
    context: JobContext,
    work: (job: Job) => Promise<Value>,
  ): Promise<Value> {
    const { caller, snapshot, workspace, signal } = context;
    return this.slots.hold(caller.tenant, signal, async (hasWaited) => {
      if (hasWaited) await this.requireUnchanged(snapshot);
      const config = sandboxFor(snapshot, caller.context.agent_id);
      const directory = config.workspace_access === 'none' ? undefined : workingDirectory;
      const found = await (directory ? workspace.workingDirectory(directory) : workspace.ensure());
      signal.throwIfAborted();
      const backend = this.sandboxes.select(config, caller);
      const counted = isCounted ? backend : this.allowances.around(backend, config, context);
      const sandbox = this.lasting.of(context).around(counted);
      return work(new Job(sandbox, config, timeoutMs, context, found?.relative ?? ''));
    });
  }

  /** A key or a grant may have been revoked meanwhile, and only the gateway can judge that. */
  private async requireUnchanged({ tenant, revision }: Snapshot): Promise<void> {
    if ((await this.config.snapshot(tenant)).revision === revision) return;
    const cause =
      'The configuration changed while this command waited its turn, so it did not start.';
    throw new Fault('unavailable', `${cause} Call again under a new call_id.`);
  }
}
