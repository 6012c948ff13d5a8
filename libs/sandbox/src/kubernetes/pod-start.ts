import type { V1Pod } from '@kubernetes/client-node';
import { pause } from '#concurrency';
import type { PodNamespace } from './pod-namespace.ts';

/** Long enough to pull an image, or for a cluster to add a node. */
export const START_TIMEOUT_MS = 120_000;
const LOOK_INTERVAL_MS_MIN = 100;
/** A wait grows by at most one part in this many for want of looking. */
const PATIENCE = 10;
const STILL_STARTING = 'ContainerCreating';

const told = ({ reason, message }: { reason?: string; message?: string }): string =>
  [reason, message].filter(Boolean).join(': ');

/** Why waiting would not help. */
function failureOf(pod: V1Pod | undefined): string | undefined {
  if (!pod || pod.metadata?.deletionTimestamp) return 'It was deleted.';
  const { status = {} } = pod;
  const { waiting, terminated } = status.containerStatuses?.[0]?.state ?? {};
  if (terminated) return told(terminated);
  if (status.phase === 'Failed') return told(status);
  return waiting && waiting.reason !== STILL_STARTING ? told(waiting) : undefined;
}

/** Resolves once the pod runs, or throws the cluster's reason why it does not. */
export async function awaitStart(
  namespace: PodNamespace,
  name: string,
  timeoutMs: number,
): Promise<void> {
  const startedMs = performance.now();
  for (let waitedMs = 0; waitedMs < timeoutMs; waitedMs = performance.now() - startedMs) {
    await pause(Math.max(LOOK_INTERVAL_MS_MIN, waitedMs / PATIENCE));
    const pod = await namespace.read(name);
    const failure = failureOf(pod);
    if (failure !== undefined) throw new Error(`Its pod cannot start. ${failure}`);
    if (pod?.status?.phase === 'Running') return;
  }
  const warning = (await namespace.lastWarningOf(name)) ?? 'The cluster gives no reason.';
  throw new Error(`Its pod did not start in ${timeoutMs / 1000} s. ${warning}`);
}
