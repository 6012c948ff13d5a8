import {
  type DeliveryClaimed,
  type DeliveryEnded,
  type DeliveryQueued,
  type DeliveryRequeued,
  type Media,
  ok,
  refuse,
  type Result,
} from '#contracts';
import type { Decider } from '#event-store';

export const DELIVERY_ATTEMPTS_MAX = 8;
export const UNCLAIMED_MS_MAX = 7 * 24 * 3_600_000;
const RETRY_MS_FIRST = 1_000;
const RETRY_MS_MAX = 3_600_000;
const TAKEN_BACK = new Set<string | undefined>(['lease_expired', 'unheard']);

export interface Parcel {
  user_id: string;
  chat_id: string;
  text: string;
  media: Media[];
}

export type DeliveryEvent =
  | { type: 'queued'; data: DeliveryQueued; payload?: Parcel }
  | { type: 'claimed'; data: DeliveryClaimed }
  | { type: 'requeued'; data: DeliveryRequeued }
  | { type: 'ended'; data: DeliveryEnded; payload?: { error: string } };

export interface DeliveryState {
  order: DeliveryQueued;
  parcel?: Parcel;
  /** queued, claimed, delivered or failed. */
  state: string;
  cause?: string;
  attempt: number;
  readyAtMs: number;
  /** When time alone will next change it. */
  dueAtMs: number;
}

interface Ack {
  type: 'ack';
  attempt: number;
  error: string;
  retryAfterMs?: number;
  permanent?: boolean;
}

export type DeliveryChange =
  | { type: 'queue'; order: DeliveryQueued; parcel: Parcel }
  | { type: 'claim'; leaseMs: number }
  | Ack
  | { type: 'give_back'; attempt: number }
  | { type: 'lapse' }
  | { type: 'erase' };

type DeliveryCommand = DeliveryChange & { nowMs: number };

export const isOpen = ({ state }: DeliveryState): boolean =>
  state === 'queued' || state === 'claimed';

const failed = (cause: string): DeliveryEvent => ({
  type: 'ended',
  data: { state: 'failed', cause },
});

function decide(command: DeliveryCommand, delivery?: DeliveryState): Result<DeliveryEvent[]> {
  if (command.type === 'queue') {
    return ok(delivery ? [] : [{ type: 'queued', data: command.order, payload: command.parcel }]);
  }
  if (!delivery) return refuse('not_found', 'There is no such delivery.');
  const { nowMs } = command;
  switch (command.type) {
    case 'claim': {
      if (delivery.state !== 'queued') return refuse('conflict', `It is ${delivery.state}.`);
      const data = { attempt: delivery.attempt + 1, expires_at_ms: nowMs + command.leaseMs };
      return ok([{ type: 'claimed', data }]);
    }
    case 'ack':
      if (command.attempt !== delivery.attempt || TAKEN_BACK.has(delivery.cause)) {
        return refuse('conflict', 'This lease has expired, or was never given.');
      }
      return ok(delivery.state === 'claimed' ? [acknowledge(command, nowMs)] : []);
    case 'give_back':
      if (delivery.state !== 'claimed' || delivery.attempt !== command.attempt) return ok([]);
      return ok([{ type: 'requeued', data: { cause: 'unheard', ready_at_ms: nowMs } }]);
    case 'lapse':
      return ok(nowMs < delivery.dueAtMs ? [] : [lapse(delivery, nowMs)]);
    case 'erase':
      return ok(isOpen(delivery) ? [failed('erased')] : []);
  }
}

function acknowledge(
  { attempt, error, retryAfterMs, permanent }: Ack,
  nowMs: number,
): DeliveryEvent {
  if (!error) return { type: 'ended', data: { state: 'delivered', cause: 'sent' } };
  if (permanent || attempt >= DELIVERY_ATTEMPTS_MAX) {
    return { type: 'ended', data: { state: 'failed', cause: 'error' }, payload: { error } };
  }
  const delayMs = Math.min(retryAfterMs ?? RETRY_MS_FIRST * 3 ** (attempt - 1), RETRY_MS_MAX);
  return { type: 'requeued', data: { cause: 'error', ready_at_ms: nowMs + delayMs } };
}

function lapse({ state, attempt }: DeliveryState, nowMs: number): DeliveryEvent {
  if (state === 'queued') return failed('unclaimed');
  if (attempt >= DELIVERY_ATTEMPTS_MAX) return failed('lease_expired');
  return { type: 'requeued', data: { cause: 'lease_expired', ready_at_ms: nowMs } };
}

const queuedFrom = (readyAtMs: number): Pick<DeliveryState, 'state' | 'readyAtMs' | 'dueAtMs'> => ({
  state: 'queued',
  readyAtMs,
  dueAtMs: readyAtMs + UNCLAIMED_MS_MAX,
});

function evolve(
  delivery: DeliveryState | undefined,
  event: DeliveryEvent,
): DeliveryState | undefined {
  if (event.type === 'queued') {
    return {
      order: event.data,
      parcel: event.payload,
      attempt: 0,
      ...queuedFrom(event.data.at_ms),
    };
  }
  if (!delivery) return delivery;
  switch (event.type) {
    case 'claimed': {
      const { attempt, expires_at_ms: dueAtMs } = event.data;
      return { ...delivery, state: 'claimed', cause: undefined, attempt, dueAtMs };
    }
    case 'requeued': {
      const { cause, ready_at_ms } = event.data;
      const attempt = delivery.attempt - (cause === 'unheard' ? 1 : 0);
      return { ...delivery, cause, attempt, ...queuedFrom(ready_at_ms) };
    }
    case 'ended':
      return { ...delivery, ...event.data, dueAtMs: Infinity };
  }
}

export const deliveryDecider: Decider<DeliveryState | undefined, DeliveryCommand, DeliveryEvent> = {
  streamType: 'delivery',
  initial: undefined,
  decide,
  evolve,
  userOf: (delivery) => delivery?.parcel?.user_id,
};
