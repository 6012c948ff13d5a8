import { relative } from 'node:path';
import type { V1Container, V1Pod, V1PodSpec, V1VolumeMount } from '@kubernetes/client-node';
import type { SandboxConfig } from '#config';
import type { Sharing } from '../containers/container-pool.ts';
import {
  foldersOf,
  KEEPER_SCRIPT,
  scratchPathsOf,
  WORKSPACE_PATH,
} from '../containers/container.ts';
import { isWithin } from '../paths.ts';
import type { SandboxCommand } from '../sandbox.ts';
import { HEARTBEAT_ANNOTATION, SANDBOX_LABEL } from './pod-namespace.ts';

/** For a service that runs as root, which no pod may. */
const ORDINARY_USER = 1000;
const CPUS_REQUESTED = 0.02;
/** Most sandboxes are idle, so a node is asked to set aside only this part of the limit. */
const MEMORY_PART_REQUESTED = 1 / 4;
const OWN_DISK_MAX = '2Gi';

export type PodSettings = Sharing &
  Pick<
    SandboxConfig,
    'image' | 'cpus' | 'read_only_root' | 'tmpfs_size_mb' | 'user' | 'runtime_class'
  >;

/** What the operator has set up for all pods. */
export interface PodSite {
  /** The claim, in the pods' namespace, of the volume that the service has at `volumeRoot`. */
  claim: string;
  volumeRoot: string;
  pullPolicy?: string;
  /** Stands in for the default of `sandbox.image`, which names no registry. */
  defaultImage?: string;
  placement?: Pick<V1PodSpec, 'affinity' | 'nodeSelector' | 'tolerations' | 'imagePullSecrets'>;
}

type Contents = Pick<SandboxCommand, 'workspace' | 'mounts' | 'readPaths' | 'home' | 'memoryMbMax'>;

function idsOf(user: string): { runAsUser: number; runAsGroup: number } {
  const own = `${process.getuid?.() || ORDINARY_USER}:${process.getgid?.() ?? ORDINARY_USER}`;
  const [, uid, gid = uid] = /^(\d+)(?::(\d+))?$/.exec(user || own) ?? [];
  if (!uid) throw new Error(`sandbox.user must be numbers, such as 1000:1000, and is ${user}.`);
  return { runAsUser: Number(uid), runAsGroup: Number(gid) };
}

function resourcesFor(cpus: number, memoryMb?: number): V1Container['resources'] {
  const amounts = (cpu: number, part: number): Record<string, string> => ({
    cpu: `${Math.ceil(cpu * 1000)}m`,
    ...(memoryMb && { memory: `${Math.ceil(memoryMb * part)}Mi` }),
  });
  return {
    limits: { ...amounts(cpus, 1), 'ephemeral-storage': OWN_DISK_MAX },
    requests: {
      ...amounts(Math.min(cpus, CPUS_REQUESTED), MEMORY_PART_REQUESTED),
      'ephemeral-storage': '0',
    },
  };
}

/** Of the service's files, a pod can be given only those on the volume, and never all of it. */
function mountsFor({ volumeRoot }: PodSite, contents: Contents): V1VolumeMount[] {
  return foldersOf(contents)
    .filter(({ source }) => source !== volumeRoot && isWithin(source, volumeRoot))
    .map(({ source, target, access }) => ({
      name: 'workspaces',
      subPath: relative(volumeRoot, source),
      mountPath: target,
      readOnly: access !== 'rw',
    }));
}

export function podFor(site: PodSite, settings: PodSettings, contents: Contents): V1Pod {
  const scratch = scratchPathsOf(contents).map((mountPath, index) => ({
    name: `scratch-${index}`,
    mountPath,
  }));
  const sizeLimit = settings.tmpfs_size_mb > 0 ? `${settings.tmpfs_size_mb}Mi` : undefined;
  // What it printed before the service had attached would be lost.
  const keeper = `read -r line; ${KEEPER_SCRIPT}`;
  const container: V1Container = {
    name: 'sandbox',
    image: settings.image,
    imagePullPolicy: site.pullPolicy ?? 'IfNotPresent',
    command: ['/bin/sh', '-c', keeper, 'sh', contents.home?.gitSettings ?? ''],
    // In the service's own image it is `production`, under which npm leaves packages out.
    env: settings.image === site.defaultImage ? [{ name: 'NODE_ENV', value: '' }] : [],
    workingDir: WORKSPACE_PATH,
    stdin: true,
    stdinOnce: true,
    resources: resourcesFor(settings.cpus, contents.memoryMbMax),
    securityContext: {
      allowPrivilegeEscalation: false,
      readOnlyRootFilesystem: settings.read_only_root,
      capabilities: { drop: ['ALL'] },
    },
    volumeMounts: [...scratch, ...mountsFor(site, contents)],
  };
  return {
    metadata: {
      generateName: 'sandbox-',
      labels: { [SANDBOX_LABEL]: 'true' },
      annotations: { 'toolplane/tenant': settings.owner, [HEARTBEAT_ANNOTATION]: '' },
    },
    spec: {
      ...site.placement,
      runtimeClassName: settings.runtime_class || undefined,
      restartPolicy: 'Never',
      terminationGracePeriodSeconds: 1,
      automountServiceAccountToken: false,
      enableServiceLinks: false,
      // Only the gate looks names up.
      dnsPolicy: 'None',
      dnsConfig: { nameservers: ['127.0.0.1'] },
      securityContext: {
        ...idsOf(settings.user),
        runAsNonRoot: true,
        seccompProfile: { type: 'RuntimeDefault' },
        sysctls: [{ name: 'net.ipv4.ip_unprivileged_port_start', value: '0' }],
      },
      containers: [container],
      volumes: [
        { name: 'workspaces', persistentVolumeClaim: { claimName: site.claim } },
        ...scratch.map(({ name }) => ({ name, emptyDir: { medium: 'Memory', sizeLimit } })),
      ],
    },
  };
}
