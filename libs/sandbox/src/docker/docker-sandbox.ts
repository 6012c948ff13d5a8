import { text } from 'node:stream/consumers';
import { Fault, messageOf, ok, refuse, type Result } from '#contracts';
import { findLauncher, UNSEALED_GAP } from '../launcher/launcher-program.ts';
import { ReadPaths } from '../read-paths.ts';
import type { CommandOutcome, Sandbox, SandboxCommand } from '../sandbox.ts';
import { ContainerExec } from './container-exec.ts';
import { type ContainerPlan, type ContainerSettings, planContainer } from './container-plan.ts';
import type { ContainerPool } from './container-pool.ts';
import { type DockerEngine, statusOf, unusable } from './docker-engine.ts';

const EXIT_BY_SIGNAL = 128;
const EXIT_KILLED = 137;
const SETUP_TIMEOUT_MS = 300_000;
const SWEEP_TIMEOUT_MS = 10_000;
const OWN_OUTPUT_BYTES_MAX = 4_096;
const PICK_SHELL = 'exec "$(command -v bash || echo /bin/sh)" -c -- "$1"';

/** Runs commands in containers. One is cheap to make, for the settings of a single call. */
export class DockerSandbox implements Sandbox {
  private readonly engine: DockerEngine;

  constructor(
    private readonly pool: ContainerPool,
    private readonly settings: ContainerSettings,
    private readonly readPaths = new ReadPaths({}),
  ) {
    this.engine = pool.engine;
  }

  async check(): Promise<Result<string[]>> {
    const { image, prune_interval_min } = this.settings;
    try {
      const found = await this.engine.find((docker) => docker.getImage(image).inspect());
      this.pool.pruneEvery(prune_interval_min);
      if (!found)
        return refuse('unavailable', `The engine has no image ${image}. Build or pull it.`);
      const sharesHost = (await this.engine.defaultNetwork()) === 'host';
      const gap = "The engine has no bridge, so network_enabled means its host's network.";
      return ok([
        ...(sharesHost ? [gap] : []),
        ...((await findLauncher()).ok ? [] : [UNSEALED_GAP]),
      ]);
    } catch (error) {
      return refuse('unavailable', messageOf(error));
    }
  }

  shell(script: string): string[] {
    return ['/bin/sh', '-c', PICK_SHELL, 'sh', script];
  }

  async run(given: SandboxCommand): Promise<CommandOutcome> {
    const command = { ...given, readPaths: this.readPaths.resolve(given.readPaths ?? []) };
    try {
      const network = command.network ? await this.engine.defaultNetwork() : 'none';
      const plan = planContainer(this.settings, command, network);
      this.pool.pruneEvery(this.settings.prune_interval_min);
      if (!command.isolated) return await this.runShared(plan, command);
      // No set-up here: it could run the workspace's scripts, which could stay to watch.
      return await this.pool.borrow(plan, async (container) =>
        this.finish(await ContainerExec.create(this.engine, container, command), command),
      );
    } catch (error) {
      const checked = statusOf(error) === 404 ? await this.check() : undefined;
      throw unusable(checked?.ok === false ? checked.error : error);
    }
  }

  private async runShared(plan: ContainerPlan, command: SandboxCommand): Promise<CommandOutcome> {
    let isStarted = false;
    const attempt = (): Promise<CommandOutcome> =>
      this.pool.share(
        plan,
        (container) => this.setUp(container, command),
        async () => {
          const exec = await ContainerExec.create(this.engine, plan.name, command);
          isStarted = true;
          return this.finish(exec, command);
        },
      );
    try {
      return await attempt();
    } catch (error) {
      const wasRemoved = statusOf(error) === 404 || statusOf(error) === 409;
      if (isStarted || !wasRemoved) throw error;
      return attempt();
    }
  }

  private async finish(exec: ContainerExec, command: SandboxCommand): Promise<CommandOutcome> {
    const startedAtMs = Date.now();
    const outcome = await exec.run();
    if (outcome.exitCode <= EXIT_BY_SIGNAL) return outcome;
    const wasKilled = outcome.ending === 'exited' && outcome.exitCode === EXIT_KILLED;
    const lackedMemory = wasKilled && (await this.lackedMemory(exec.container, startedAtMs));
    // The signal may have hit the supervisor. Any other one will end what that left behind.
    await this.runOwn(exec.container, command, ':', SWEEP_TIMEOUT_MS).catch(() =>
      this.engine.remove(exec.container),
    );
    return lackedMemory ? { ...outcome, ending: 'memory' } : outcome;
  }

  private async lackedMemory(container: string, sinceMs: number): Promise<boolean> {
    const period = { since: sinceMs / 1000, until: Date.now() / 1000 };
    const filters = { container: [container], event: ['oom'] };
    const events = await this.engine.ask(async (docker) =>
      text(await docker.getEvents({ ...period, filters })),
    );
    return events.trim() !== '';
  }

  private async setUp(container: string, command: SandboxCommand): Promise<void> {
    const script = this.settings.setup_command;
    if (!script) return;
    const { ending, exitCode } = await this.runOwn(container, command, script, SETUP_TIMEOUT_MS);
    if (ending === 'exited' && exitCode === 0) return;
    const how = ending === 'exited' ? `exit code ${exitCode}` : ending;
    throw new Fault('unavailable', `The docker sandbox's setup_command failed (${how}).`);
  }

  private async runOwn(
    container: string,
    { workspace }: SandboxCommand,
    script: string,
    timeoutMs: number,
  ): Promise<CommandOutcome> {
    const exec = await ContainerExec.create(this.engine, container, {
      argv: ['/bin/sh', '-c', script],
      environment: this.settings.env,
      workspace,
      timeoutMs,
      outputBytesMax: OWN_OUTPUT_BYTES_MAX,
    });
    return exec.run();
  }
}
