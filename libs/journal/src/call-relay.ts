import type { Bus } from '#bus';
import { pause, Repeater } from '#concurrency';
import { type Database, type EventRow, Relay } from '#event-store';
import type { ServiceSettings } from '#service';
import type { Sealer } from './audit/sealer.ts';
import { CallOutbox } from './call-outbox.ts';

const POLL_MS = 1_000;
/** Lets commits gather, since a round costs as much as several calls. */
const GATHER_MS = 80;

/**
 * Seals the journal's events into their tenant's audit chain, and then publishes them. The two have
 * a loop each, so that sealing never waits for JetStream.
 */
export class CallRelay {
  private readonly outbox = new CallOutbox();
  private readonly sealing = new Repeater('Sealing calls', POLL_MS, () => this.seal());
  private readonly publishing: Relay;

  constructor(
    private readonly database: Database,
    bus: Bus,
    settings: ServiceSettings,
    private readonly sealer: Sealer,
  ) {
    this.publishing = new Relay(database, bus, this.outbox, settings.natsReplicas);
  }

  start(): void {
    this.sealing.start();
    this.publishing.start();
  }

  async stop(): Promise<void> {
    await Promise.all([this.sealing.stop(), this.publishing.stop()]);
  }

  /** Call after a commit, with its events exactly as they are stored. */
  wake(committed: EventRow[]): void {
    this.outbox.remember(committed);
    for (const { stream_id } of committed) this.outbox.noteWritten(stream_id);
    this.sealing.wake();
  }

  private async seal(): Promise<boolean> {
    const { rows, hasMore } = await this.database.transaction(async (tx) => {
      const taken = await this.outbox.takeUnsealed(tx);
      await this.sealer.seal(tx, taken.rows);
      return taken;
    });
    if (rows.length > 0) this.publishing.wake();
    if (!hasMore || rows.length === 0) await pause(GATHER_MS);
    return hasMore;
  }
}
