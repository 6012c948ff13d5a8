import type { Bus } from '#bus';
import { type Clock, Repeater } from '#concurrency';
import { Keys } from '#contracts';

const REPORT_MS = 60_000;
const REPORT_SIZE_MAX = 2_000;

/** Tells the policy service which keys are used: the first use at once, then once a minute. */
export class KeyUses {
  private readonly unreported = new Map<string, number>();
  private reported = new Set<string>();
  private reportedSinceMs = 0;
  private readonly reporter = new Repeater('Noting the use of keys', REPORT_MS, () =>
    this.report(),
  );

  constructor(
    private readonly bus: Bus,
    private readonly clock: Clock,
  ) {}

  start(): void {
    this.reporter.start();
  }

  async stop(): Promise<void> {
    await this.reporter.stop();
  }

  note(keyId: string): void {
    const nowMs = this.clock.now().getTime();
    this.unreported.set(keyId, nowMs);
    if (nowMs - this.reportedSinceMs >= REPORT_MS) {
      [this.reported, this.reportedSinceMs] = [new Set(), nowMs];
    }
    if (this.reported.has(keyId)) return;
    this.reported.add(keyId);
    this.reporter.wake();
  }

  private async report(): Promise<boolean> {
    const taken = [...this.unreported].slice(0, REPORT_SIZE_MAX);
    if (taken.length === 0) return false;
    const uses = taken.map(([id, atMs]) => ({ id, at: new Date(atMs).toISOString() }));
    await this.bus.request(Keys.noteUses, { uses });
    for (const [id, atMs] of taken)
      if (this.unreported.get(id) === atMs) this.unreported.delete(id);
    return taken.length === REPORT_SIZE_MAX;
  }
}
