import { Deliveries, Fault, isFault, type LeasedDelivery, messageOf, Runs } from '../wire/index.ts';
import type { Context, Traced } from '../call.types.ts';
import type { Requester } from '../requester.ts';
import { pause } from '../retry.ts';
import { CLAIM_WAIT_MS, keepClaiming, type WorkOptions } from './claiming.ts';
import { type RunHandler, RunHolder } from './run-holder.ts';

const RUNS_AT_ONCE = 32;
const BUSY_SESSION_MS_MAX = 600_000;
const BUSY_SESSION_PAUSE_MS = 250;

export type TurnOptions = Pick<WorkOptions, 'leaseMs'> & Traced;
export type DeliveryOptions = WorkOptions & { channels?: string[] };
/** Sends the message to its chat. If it throws, the delivery is offered again later. */
export type DeliveryHandler = (delivery: LeasedDelivery) => Promise<void> | void;

const claimOf = ({ agentIds, leaseMs }: WorkOptions): object => ({
  agent_ids: agentIds,
  lease_ms: leaseMs,
  wait_ms: CLAIM_WAIT_MS,
});

export function workRuns(
  requester: Requester,
  handler: RunHandler,
  options: WorkOptions,
): Promise<void> {
  return keepClaiming(
    async () => (await requester.request(Runs.claim, claimOf(options))).run,
    (run) => new RunHolder(requester, run).work(handler),
    { ...options, concurrency: options.concurrency ?? RUNS_AT_ONCE },
  );
}

export async function takeTurn(
  requester: Requester,
  context: Context,
  handler: RunHandler,
  { leaseMs, signal, traceparent }: TurnOptions,
): Promise<string> {
  const giveUpAtMs = performance.now() + BUSY_SESSION_MS_MAX;
  while (performance.now() < giveUpAtMs) {
    signal?.throwIfAborted();
    const offer = await requester
      .request(Runs.begin, { context, lease_ms: leaseMs }, { traceparent })
      .catch((error: unknown) => {
        if (!isFault(error, 'conflict')) throw error;
      });
    if (offer?.run) return new RunHolder(requester, offer.run).work(handler, signal);
    await pause(BUSY_SESSION_PAUSE_MS, signal);
  }
  throw new Fault('conflict', 'This session has been busy for ten minutes. Cancel its run.');
}

export function workDeliveries(
  requester: Requester,
  handler: DeliveryHandler,
  options: DeliveryOptions,
): Promise<void> {
  const claim = { ...claimOf(options), channels: options.channels };
  async function deliver(delivery: LeasedDelivery): Promise<void> {
    const { delivery_id, lease, traceparent } = delivery;
    let error = '';
    try {
      await handler(delivery);
    } catch (failure) {
      options.onError?.(failure);
      error = messageOf(failure) || 'It failed.';
    }
    await requester.request(
      Deliveries.ack,
      { delivery_id, lease, error },
      { traceparent, retry: true },
    );
  }
  return keepClaiming(
    async () => (await requester.request(Deliveries.claim, claim)).delivery,
    deliver,
    { ...options, concurrency: options.concurrency ?? 1 },
  );
}
