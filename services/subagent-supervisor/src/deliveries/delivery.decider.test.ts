import { it } from '@jest/globals';
import { specify } from '../../../../libs/event-store/src/testing/specify.ts';
import { DELIVERY_ATTEMPTS_MAX, deliveryDecider, UNCLAIMED_MS_MAX } from './delivery.decider.ts';

const given = specify(deliveryDecider);
const queued = { type: 'queued', data: { at_ms: 0 } };
const claimed = (attempt) => ({ type: 'claimed', data: { attempt, expires_at_ms: 100 } });
const requeued = (cause, ready_at_ms) => ({ type: 'requeued', data: { cause, ready_at_ms } });
const ended = (state, cause) => ({ type: 'ended', data: { state, cause } });
const ack = (attempt, rest = {}) => ({ type: 'ack', attempt, error: '', nowMs: 50, ...rest });

it('is delivered once, however often it is acknowledged', () => {
  given([queued, claimed(1)])
    .when(ack(1))
    .thenEvents([ended('delivered', 'sent')]);
  given([queued, claimed(1), ended('delivered', 'sent')])
    .when(ack(1))
    .thenEvents([]);
});

it('comes back when its lease expires, and then refuses the old lease', () => {
  const back = requeued('lease_expired', 100);
  given([queued, claimed(1)])
    .when({ type: 'lapse', nowMs: 100 })
    .thenEvents([back]);
  given([queued, claimed(1), back])
    .when(ack(1))
    .thenRefused('conflict');
});

it('waits after an error, for as long as the sender asks or else ever longer', () => {
  const error = 'flood control';
  given([queued, claimed(1)])
    .when(ack(1, { error, retryAfterMs: 7 }))
    .thenEvents([requeued('error', 57)]);
  given([queued, claimed(3)])
    .when(ack(3, { error }))
    .thenEvents([requeued('error', 9_050)]);
});

it('fails on a permanent error, and on the last attempt', () => {
  const error = 'no such chat';
  const failed = { ...ended('failed', 'error'), payload: { error } };
  const last = DELIVERY_ATTEMPTS_MAX;
  given([queued, claimed(1)])
    .when(ack(1, { error, permanent: true }))
    .thenEvents([failed]);
  given([queued, claimed(last)])
    .when(ack(last, { error }))
    .thenEvents([failed]);
});

it('is given up when nobody claims it', () => {
  given([queued])
    .when({ type: 'lapse', nowMs: UNCLAIMED_MS_MAX - 1 })
    .thenEvents([]);
  given([queued])
    .when({ type: 'lapse', nowMs: UNCLAIMED_MS_MAX })
    .thenEvents([ended('failed', 'unclaimed')]);
});
