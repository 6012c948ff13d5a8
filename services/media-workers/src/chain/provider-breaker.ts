import { LRUCache } from 'lru-cache';
import type { ProviderFailure } from './provider-failure.ts';

export const FAILURES_IN_A_ROW_MAX = 5;
export const REST_MS = 30_000;
const RETRY_AFTER_MS_MAX = 15 * 60_000;
const CIRCUITS_MAX = 10_000;

interface Circuit {
  failures: number;
  restsUntil: number;
  reason: string;
}

/** Rests a provider that keeps failing or has asked for a pause. Each replica judges alone. */
export class ProviderBreaker {
  private readonly circuits = new LRUCache<string, Circuit>({ max: CIRCUITS_MAX });

  constructor(private readonly now: () => number = Date.now) {}

  /** Why it must not be tried now, if so. */
  resting(key: string): string | undefined {
    const circuit = this.circuits.get(key);
    const seconds = Math.ceil(((circuit?.restsUntil ?? 0) - this.now()) / 1000);
    if (!circuit || seconds <= 0) return undefined;
    return `not tried for another ${seconds} s, after: ${circuit.reason}`;
  }

  /** After a rest, one call finds out whether it has recovered while the others keep away. */
  enter(key: string): void {
    const circuit = this.circuits.get(key);
    if (circuit && circuit.failures >= FAILURES_IN_A_ROW_MAX) {
      circuit.restsUntil = this.now() + REST_MS;
    }
  }

  succeeded(key: string): void {
    this.circuits.delete(key);
  }

  failed(key: string, failure: ProviderFailure, reason: string): void {
    if (failure.kind === 'rejected') return this.succeeded(key);
    const failures = (this.circuits.get(key)?.failures ?? 0) + 1;
    const askedMs = Math.min(failure.retryAfterMs ?? 0, RETRY_AFTER_MS_MAX);
    const restMs = Math.max(askedMs, failures >= FAILURES_IN_A_ROW_MAX ? REST_MS : 0);
    this.circuits.set(key, { failures, restsUntil: this.now() + restMs, reason });
  }
}
