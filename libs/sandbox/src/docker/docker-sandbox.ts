import { messageOf, ok, refuse, type Result } from '#contracts';
import type { ContainerPool } from '../containers/container-pool.ts';
import { findLauncher, UNSEALED_GAP } from '../launcher/launcher-program.ts';
import { ReadPaths } from '../read-paths.ts';
import type { CommandOutcome, Sandbox, SandboxCommand } from '../sandbox.ts';
import { type ContainerSettings, planContainer } from './container-plan.ts';
import { type DockerEngine, statusOf, unusable } from './docker-engine.ts';

const PICK_SHELL = 'exec "$(command -v bash || echo /bin/sh)" -c -- "$1"';

/** Runs commands in containers. One is cheap to make, for the settings of a single call. */
export class DockerSandbox implements Sandbox {
  constructor(
    private readonly engine: DockerEngine,
    private readonly pool: ContainerPool,
    private readonly settings: ContainerSettings,
    private readonly readPaths = new ReadPaths({}),
  ) {}

  async check(): Promise<Result<string[]>> {
    const { image } = this.settings;
    try {
      const found = await this.engine.find((docker) => docker.getImage(image).inspect());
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
      const plan = planContainer(this.engine, this.settings, command, network);
      return await this.pool.run(plan, this.settings, command);
    } catch (error) {
      const checked = statusOf(error) === 404 ? await this.check() : undefined;
      throw unusable(checked?.ok === false ? checked.error : error);
    }
  }
}
