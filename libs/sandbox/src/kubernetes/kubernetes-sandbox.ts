import { randomBytes } from 'node:crypto';
import { SANDBOX_DEFAULTS } from '#config';
import { messageOf, ok, refuse, type Result } from '#contracts';
import { requireLauncherForGate } from '../containers/container-launcher.ts';
import type { ContainerPool } from '../containers/container-pool.ts';
import { containerShell, digestOf, unusable } from '../containers/container.ts';
import { leadsAnywhere, portEntrance, throughGate } from '../network/way-out.ts';
import { ReadPaths } from '../read-paths.ts';
import type { CommandOutcome, Sandbox, SandboxCommand } from '../sandbox.ts';
import type { PodCluster } from './pod-cluster.ts';
import { PodContainer } from './pod-container.ts';
import { podFor, type PodSettings } from './pod-plan.ts';

const NOT_SET_UP =
  'TOOLPLANE_SANDBOX_NAMESPACE is not set. With the chart, set sandboxPods.enabled.';

/** Runs commands in pods. One is cheap to make, for the settings of a single call. */
export class KubernetesSandbox implements Sandbox {
  private readonly settings: PodSettings;

  constructor(
    private readonly cluster: PodCluster | undefined,
    private readonly pool: ContainerPool,
    settings: PodSettings,
    private readonly readPaths = new ReadPaths({}),
  ) {
    const standIn = settings.image === SANDBOX_DEFAULTS.image && cluster?.site.defaultImage;
    this.settings = { ...settings, image: standIn || settings.image };
  }

  async check(): Promise<Result<string[]>> {
    if (!this.cluster) return refuse('unavailable', NOT_SET_UP);
    const { namespace, site } = this.cluster;
    try {
      const workspace = { root: site.volumeRoot, access: 'none' } as const;
      const contents = { workspace, memoryMbMax: SANDBOX_DEFAULTS.memory_mb };
      await namespace.create(podFor(site, this.settings, contents), true);
      await requireLauncherForGate();
      return ok([]);
    } catch (error) {
      return refuse('unavailable', messageOf(error));
    }
  }

  shell(script: string): string[] {
    return containerShell(script);
  }

  async run(given: SandboxCommand): Promise<CommandOutcome> {
    const { cluster, settings, pool } = this;
    const command = { ...given, readPaths: this.readPaths.resolve(given.readPaths ?? []) };
    try {
      if (!cluster) throw new Error(NOT_SET_UP);
      const pod = podFor(cluster.site, settings, command);
      const plan = {
        digest: digestOf(pod, command),
        start: () => PodContainer.start(cluster, `sandbox-${randomBytes(12).toString('hex')}`, pod),
      };
      // The launcher needs a seccomp listener, which another runtime may not give.
      const isBare = settings.runtime_class !== '' && !leadsAnywhere(command.network);
      if (isBare) return await pool.run(plan, settings, command);
      await requireLauncherForGate();
      const { address, listenHost, port } = cluster.gate;
      await portEntrance(listenHost, port);
      return await throughGate(`${address}:${port}`, command.network, (gateFlags) =>
        pool.run(plan, settings, { ...command, gateFlags }),
      );
    } catch (error) {
      throw unusable('kubernetes', error);
    }
  }
}
