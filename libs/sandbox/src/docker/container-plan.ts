import { createHash } from 'node:crypto';
import { statSync } from 'node:fs';
import type Docker from 'dockerode';
import type { SandboxConfig } from '#config';
import type { SandboxCommand } from '../sandbox.ts';

export const WORKSPACE_PATH = '/workspace';
export const LABELS = {
  owner: 'toolplane.sandbox.owner',
  idleHours: 'toolplane.sandbox.idle-hours',
  maxAgeDays: 'toolplane.sandbox.max-age-days',
};
const SCRATCH_MOUNTS = ['/tmp', '/var/tmp', '/run'];
const SHARED_LIFETIME_S = 2 ** 31 - 1;
/** How long past its command's timeout an isolated container lasts if the service has died. */
const ISOLATED_SLACK_S = 30;

export interface ContainerSettings extends Pick<
  SandboxConfig,
  | 'image'
  | 'env'
  | 'cpus'
  | 'read_only_root'
  | 'tmpfs_size_mb'
  | 'user'
  | 'setup_command'
  | 'idle_hours'
  | 'max_age_days'
  | 'prune_interval_min'
> {
  /** Whose share of containers this one counts against. */
  owner: string;
  /** Commands share a container if they have the same key, mounts and settings. */
  reuseKey: string;
}

export interface ContainerPlan {
  name: string;
  owner: string;
  options: Docker.ContainerCreateOptions;
}

const bind = (source: string, target: string, access: string): Docker.MountSettings => ({
  Type: 'bind',
  Source: source,
  Target: target,
  ReadOnly: access !== 'rw',
});

function mountsFor({ workspace, mounts = [], readPaths = [] }: SandboxCommand): Docker.MountConfig {
  const { root, access } = workspace;
  return [
    ...(access === 'none' ? [] : [bind(root, WORKSPACE_PATH, access)]),
    ...mounts.map(({ path, access: mountAccess }) => bind(path, path, mountAccess)),
    ...readPaths.map((path) => bind(path, path, 'ro')),
  ];
}

function scratchFor({ workspace }: SandboxCommand, sizeMb: number): Record<string, string> {
  const flags = `rw,exec,nosuid,nodev,mode=1777${sizeMb > 0 ? `,size=${sizeMb}m` : ''}`;
  const paths = [...SCRATCH_MOUNTS, ...(workspace.access === 'none' ? [WORKSPACE_PATH] : [])];
  return Object.fromEntries(paths.map((path) => [path, flags]));
}

/** The first process only waits, and so reaps orphans. Nothing in the container can kill it. */
function keeperFor({ isolated, timeoutMs }: SandboxCommand): string {
  const seconds = isolated ? Math.ceil(timeoutMs / 1000) + ISOLATED_SLACK_S : SHARED_LIFETIME_S;
  return `sleep ${seconds} & wait`;
}

export function planContainer(
  settings: ContainerSettings,
  command: SandboxCommand,
  network: string,
): ContainerPlan {
  const memoryBytes = (command.memoryMbMax ?? 0) * 1024 * 1024;
  const mounts = mountsFor(command);
  const options: Docker.ContainerCreateOptions = {
    Image: settings.image,
    Entrypoint: ['/bin/sh', '-c', keeperFor(command)],
    Cmd: [],
    Healthcheck: { Test: ['NONE'] },
    // The service's own user by default, so that it and the container can share files.
    User: settings.user || `${process.getuid?.() ?? 0}:${process.getgid?.() ?? 0}`,
    WorkingDir: WORKSPACE_PATH,
    Labels: {
      [LABELS.owner]: settings.owner,
      [LABELS.idleHours]: String(settings.idle_hours),
      [LABELS.maxAgeDays]: String(settings.max_age_days),
    },
    HostConfig: {
      AutoRemove: true,
      CapDrop: ['ALL'],
      SecurityOpt: ['no-new-privileges'],
      NetworkMode: network,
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
  // A folder that was erased and made again has the same path, but the old mount misses it.
  const folders = mounts.map(({ Source }) => statSync(Source).ino);
  const identity = [options, folders, command.workspace, settings.reuseKey, settings.setup_command];
  const digest = createHash('sha256').update(JSON.stringify(identity)).digest('hex');
  return { name: `toolplane-sbx-${digest.slice(0, 24)}`, owner: settings.owner, options };
}
