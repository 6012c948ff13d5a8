import { messageOf, ok, refuse, type Result } from '#contracts';
import { requireLauncherForGate } from '../containers/container-launcher.ts';
import type { ContainerPool } from '../containers/container-pool.ts';
import { containerShell, unusable } from '../containers/container.ts';
import { findLauncher, UNSEALED_GAP } from '../launcher/launcher-program.ts';
import { fileEntrance, leadsAnywhere, throughGate } from '../network/way-out.ts';
import { ReadPaths } from '../read-paths.ts';
import type { CommandOutcome, Sandbox, SandboxCommand } from '../sandbox.ts';
import { type ContainerSettings, GATE_PATH, planContainer } from './container-plan.ts';
import { type DockerEngine, statusOf } from './docker-engine.ts';

const NO_NETWORK_GAP = 'Without the launcher, a command that may reach other hosts does not run.';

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
      return ok((await findLauncher()).ok ? [] : [UNSEALED_GAP, NO_NETWORK_GAP]);
    } catch (error) {
      return refuse('unavailable', messageOf(error));
    }
  }

  shell(script: string): string[] {
    return containerShell(script);
  }

  async run(given: SandboxCommand): Promise<CommandOutcome> {
    const command = { ...given, readPaths: this.readPaths.resolve(given.readPaths ?? []) };
    try {
      const plan = planContainer(this.engine, this.settings, command);
      if (!leadsAnywhere(command.network)) return await this.pool.run(plan, this.settings, command);
      await requireLauncherForGate();
      const socket = `${GATE_PATH}/${await fileEntrance(this.settings.gateFolder)}`;
      return await throughGate(socket, command.network, (gateFlags) =>
        this.pool.run(plan, this.settings, { ...command, gateFlags }),
      );
    } catch (error) {
      const checked = statusOf(error) === 404 ? await this.check() : undefined;
      throw unusable('docker', checked?.ok === false ? checked.error : error);
    }
  }
}
