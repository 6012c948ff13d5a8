import type { Bus } from '#bus';
import { within } from '#concurrency';
import { Fault, Supervisor } from '#contracts';
import type { Transaction } from '#event-store';

/** Notices may be lost, and time passing sends none. */
const LOOK_AGAIN_MS = 500;
const WATCHERS_PER_TOPIC_MAX = 2_000;

export const runsTopic = (tenant: string): string => `runs/${tenant}`;
export const deliveriesTopic = (tenant: string): string => `deliveries/${tenant}`;
export const ALL_DELIVERIES_TOPIC = 'deliveries';

interface Patience {
  waitMs?: number;
  signal?: AbortSignal;
}

/** Wakes those who wait, on every replica, as soon as something has been committed. */
export class Changes {
  private readonly watchers = new Map<string, Set<() => void>>();
  private stopListening?: () => void;
  private stopping = false;

  constructor(private readonly bus: Bus) {}

  start(): void {
    this.stopListening = this.bus.listen(Supervisor.noteChange, ({ tenant, run_id }) => {
      const topics = run_id ? [runsTopic(tenant)] : [deliveriesTopic(tenant), ALL_DELIVERIES_TOPIC];
      for (const topic of topics) this.wake(topic);
    });
  }

  drain(): void {
    this.stopping = true;
    for (const topic of this.watchers.keys()) this.wake(topic);
  }

  stop(): void {
    this.stopListening?.();
  }

  /** Without a run's id, the news is of a delivery. */
  announce(tx: Transaction, tenant: string, runId = ''): void {
    tx.afterCommit(() => this.bus.notify(Supervisor.noteChange, { tenant, run_id: runId }));
  }

  /** Looks after each change until it finds something, time is up, or this replica stops. */
  async until<Found>(
    topic: string,
    { waitMs = Infinity, signal }: Patience,
    look: () => Promise<Found | undefined>,
  ): Promise<Found | undefined> {
    const giveUpAtMs = performance.now() + waitMs;
    let interrupt = (): void => undefined;
    const unwatch = this.watch(topic, () => interrupt(), signal);
    try {
      for (;;) {
        const changed = new Promise<void>((resolve) => (interrupt = resolve));
        const found = await look();
        const leftMs = giveUpAtMs - performance.now();
        if (found !== undefined || leftMs <= 0 || this.stopping || signal?.aborted) return found;
        await within(Math.min(leftMs, LOOK_AGAIN_MS), changed);
      }
    } finally {
      unwatch();
    }
  }

  private watch(topic: string, watcher: () => void, signal?: AbortSignal): () => void {
    const watchers = this.watchers.get(topic) ?? new Set();
    if (watchers.size >= WATCHERS_PER_TOPIC_MAX) {
      const waiting = `${WATCHERS_PER_TOPIC_MAX} of this tenant's requests are waiting already.`;
      throw new Fault('overloaded', `${waiting} Try again shortly.`, 1_000);
    }
    this.watchers.set(topic, watchers.add(watcher));
    signal?.addEventListener('abort', watcher);
    return () => {
      signal?.removeEventListener('abort', watcher);
      watchers.delete(watcher);
      if (watchers.size === 0) this.watchers.delete(topic);
    };
  }

  private wake(topic: string): void {
    for (const watcher of this.watchers.get(topic) ?? []) watcher();
  }
}
