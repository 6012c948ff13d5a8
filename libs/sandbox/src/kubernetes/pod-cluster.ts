import { isIPv4 } from 'node:net';
import type { PodHost } from './pod-container.ts';
import { PodNamespace } from './pod-namespace.ts';
import type { PodSite } from './pod-plan.ts';
import { PodReaper } from './pod-reaper.ts';
import { START_TIMEOUT_MS } from './pod-start.ts';

/** Where a replica's pods run, and how they reach it. */
export interface PodCluster extends PodHost {
  site: PodSite;
  reaper: PodReaper;
  gate: { address: string; port: number; listenHost: string };
}

function gateOf(env: NodeJS.ProcessEnv): PodCluster['gate'] {
  const [, address = '', port] = /^(.*):(\d+)$/.exec(env.TOOLPLANE_SANDBOX_GATE ?? '') ?? [];
  if (!isIPv4(address)) {
    throw new Error("TOOLPLANE_SANDBOX_GATE must be this replica's IPv4 address, with a port.");
  }
  return { address, port: Number(port), listenHost: env.TOOLPLANE_HTTP_HOST || address };
}

/** Undefined if the operator has set up no namespace. It loads nothing, and asks nothing. */
export function podClusterOf(env: NodeJS.ProcessEnv, volumeRoot: string): PodCluster | undefined {
  const { TOOLPLANE_SANDBOX_NAMESPACE: name, TOOLPLANE_SANDBOX_KUBECONFIG: kubeconfig } = env;
  if (!name) return undefined;
  const namespace = new PodNamespace(name, kubeconfig);
  const reaper = new PodReaper(namespace);
  const site: PodSite = {
    volumeRoot,
    claim: env.TOOLPLANE_SANDBOX_CLAIM || 'workspaces',
    defaultImage: env.TOOLPLANE_SANDBOX_IMAGE,
    pullPolicy: env.TOOLPLANE_SANDBOX_PULL_POLICY,
    placement: JSON.parse(env.TOOLPLANE_SANDBOX_PLACEMENT || '{}') as PodSite['placement'],
  };
  const startTimeoutMs = START_TIMEOUT_MS;
  return { namespace, site, reaper, own: reaper.own, gate: gateOf(env), startTimeoutMs };
}
