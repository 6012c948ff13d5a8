import { existsSync } from 'node:fs';
import type Docker from 'dockerode';
import type { SandboxConfig } from '#config';
import type { Sharing } from '../containers/container-pool.ts';
import {
  type ContainerPlan,
  digestOf,
  foldersOf,
  KEEPER_SCRIPT,
  scratchPathsOf,
  WORKSPACE_PATH,
} from '../containers/container.ts';
import { ensureGateFolder } from '../network/way-out.ts';
import type { SandboxCommand } from '../sandbox.ts';
import { DockerContainer } from './docker-container.ts';
import type { DockerEngine } from './docker-engine.ts';

export const GATE_PATH = '/.toolplane';
const HAS_IPV6 = existsSync('/proc/sys/net/ipv6');
const OWNER_LABEL = 'toolplane.sandbox.owner';

export type ContainerSettings = Sharing &
  Pick<SandboxConfig, 'image' | 'cpus' | 'read_only_root' | 'tmpfs_size_mb' | 'user'> & {
    /** Where the gate's socket goes. The engine must see it. */
    gateFolder: string;
  };

const bind = (source: string, target: string, access: string): Docker.MountSettings => ({
  Type: 'bind',
  Source: source,
  Target: target,
  ReadOnly: access !== 'rw',
});

function scratchFor(command: SandboxCommand, sizeMb: number): Record<string, string> {
  const flags = `rw,exec,nosuid,nodev,mode=1777${sizeMb > 0 ? `,size=${sizeMb}m` : ''}`;
  return Object.fromEntries(scratchPathsOf(command).map((path) => [path, flags]));
}

export function planContainer(
  engine: DockerEngine,
  settings: ContainerSettings,
  command: SandboxCommand,
): ContainerPlan {
  const memoryBytes = (command.memoryMbMax ?? 0) * 1024 * 1024;
  const mounts = [
    ...foldersOf(command).map(({ source, target, access }) => bind(source, target, access)),
    bind(ensureGateFolder(settings.gateFolder), GATE_PATH, 'ro'),
  ];
  const options: Docker.ContainerCreateOptions = {
    Image: settings.image,
    Entrypoint: ['/bin/sh', '-c', KEEPER_SCRIPT, 'sh', command.home?.gitSettings ?? ''],
    Cmd: [],
    Healthcheck: { Test: ['NONE'] },
    // The service's own user by default, so that it and the container can share files.
    User: settings.user || `${process.getuid?.() ?? 0}:${process.getgid?.() ?? 0}`,
    WorkingDir: WORKSPACE_PATH,
    Labels: { [OWNER_LABEL]: settings.owner },
    OpenStdin: true,
    StdinOnce: true,
    HostConfig: {
      AutoRemove: true,
      CapDrop: ['ALL'],
      SecurityOpt: ['no-new-privileges'],
      NetworkMode: 'none',
      // Older engines take ::1 away from a container that has no IPv6 network.
      Sysctls: HAS_IPV6 ? { 'net.ipv6.conf.all.disable_ipv6': '0' } : {},
      ReadonlyRootfs: settings.read_only_root,
      Mounts: mounts,
      Tmpfs: scratchFor(command, settings.tmpfs_size_mb),
      Memory: memoryBytes,
      MemorySwap: memoryBytes,
      NanoCpus: Math.round(settings.cpus * 1e9),
      PidsLimit: command.processCountMax,
      Ulimits: [{ Name: 'core', Soft: 0, Hard: 0 }],
      LogConfig: { Type: 'none', Config: {} },
    },
  };
  return {
    digest: digestOf(options, command),
    start: () => DockerContainer.start(engine, options),
  };
}
