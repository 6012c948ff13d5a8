import type { Bus } from '#bus';
import { type Clock, planeTime } from '#concurrency';
import { GATEWAY_NOTE_MS, Supervisor } from '#contracts';

/** A third of the shortest lease. */
const OUTAGE_MS_MIN = 333;
/** Half of the longest lease. */
const REMEMBERED_MS = 300_000;
const LENGTH_MS_MAX = 10_000;

interface Outage {
  /** Cut at the length beyond which it makes no difference. */
  length_ms: number;
  ended_at_ms: number;
}

/**
 * Knows when agent loops could not have been heard: while this replica, NATS, Postgres or every
 * gateway was down, paused or cut off. Their silence then is not held against them.
 */
export class Outages {
  /** When a gateway last showed that requests get through. */
  reachedAtMs = 0;
  private readonly signsAtMs = { gateway: -Infinity, database: -Infinity };
  private outages: Outage[] = [];
  private stopListening?: () => void;

  constructor(
    private readonly bus: Bus,
    private readonly clock: Clock,
  ) {}

  start(): void {
    this.stopListening = this.bus.listen(Supervisor.noteGateway, () => {
      this.noteSign('gateway', GATEWAY_NOTE_MS);
      this.reachedAtMs = this.clock.now().getTime();
    });
  }

  stop(): void {
    this.stopListening?.();
  }

  get recent(): Outage[] {
    return this.outages;
  }

  /** Whether no gateway has been heard for a while. */
  get isUnderWay(): boolean {
    const sinceMs = planeTime.nowMs() - this.signsAtMs.gateway;
    return sinceMs > 2 * GATEWAY_NOTE_MS;
  }

  /** A sign that comes later than expected ends an outage. So does a leap of the plane's time. */
  noteSign(of: 'gateway' | 'database', expectedAfterMs: number): void {
    const lateMs = planeTime.nowMs() - this.signsAtMs[of] - expectedAfterMs;
    this.signsAtMs[of] = planeTime.nowMs();
    if (lateMs < OUTAGE_MS_MIN) return;
    const latest = {
      length_ms: Math.min(lateMs, LENGTH_MS_MAX),
      ended_at_ms: this.clock.now().getTime(),
    };
    const stillCounts = ({ length_ms, ended_at_ms }: Outage): boolean =>
      length_ms > latest.length_ms && ended_at_ms > latest.ended_at_ms - REMEMBERED_MS;
    this.outages = [...this.outages.filter(stillCounts), latest];
  }
}
