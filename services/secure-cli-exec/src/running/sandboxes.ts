import { join } from 'node:path';
import type { SandboxConfig } from '#config';
import type { Caller } from '#contracts';
import {
  ContainerPool,
  DockerEngine,
  DockerSandbox,
  HostSandbox,
  KubernetesSandbox,
  LandlockSandbox,
  type PodCluster,
  podClusterOf,
  ReadPaths,
  type Sandbox,
} from '#sandbox';
import type { ServiceSettings } from '#service';
import { log } from '#telemetry';

function reuseKeyOf(scope: SandboxConfig['scope'], { context }: Caller): string {
  if (scope === 'session') return `session:${context.sandbox_key || context.session_key}`;
  return scope === 'agent' ? `agent:${context.agent_id}` : 'shared';
}

/** The service's backends. Which one a call gets is up to its configuration, and nothing else. */
export class Sandboxes {
  readonly cluster?: PodCluster;
  private readonly landlock: Sandbox;
  private readonly host = new HostSandbox();
  private readonly engine: DockerEngine;
  private readonly containers: ContainerPool;
  private readonly readPaths: ReadPaths;
  private readonly gateFolder: string;

  constructor(settings: ServiceSettings) {
    this.gateFolder = join(settings.workspaceRoot, '.gates');
    const { concealment } = settings;
    this.landlock = new LandlockSandbox(concealment);
    this.readPaths = new ReadPaths(concealment);
    this.engine = new DockerEngine(settings.env.TOOLPLANE_DOCKER_SOCKET || undefined);
    this.cluster = podClusterOf(settings.env, settings.workspaceRoot);
    this.containers = new ContainerPool({
      onError: (error) => log.warn({ error }, 'Containers could not be cleared away'),
    });
  }

  /** Without a caller, the sandbox is good only for a check. */
  select(config: SandboxConfig, caller?: Caller): Sandbox {
    if (config.backend === 'landlock') return this.landlock;
    if (config.backend === 'host') return this.host;
    const owner = caller?.tenant ?? '';
    const reuseKey = caller ? reuseKeyOf(config.scope, caller) : '';
    if (config.backend === 'kubernetes') {
      const settings = { ...config, owner, reuseKey };
      return new KubernetesSandbox(this.cluster, this.containers, settings, this.readPaths);
    }
    return new DockerSandbox(
      this.engine,
      this.containers,
      { ...config, owner, reuseKey, gateFolder: this.gateFolder },
      this.readPaths,
    );
  }
}
