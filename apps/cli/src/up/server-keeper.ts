import { Repeater } from '#concurrency';
import { Relay } from '#event-store';
import { isPaused, type RunningServer } from '#local-servers';
import { spaceAt } from '#workspace';

const LOOK_INTERVAL_MS = 500;
/** A server that starts with less would only stop again. */
const START_BYTES_MIN = 16 * 1024 ** 2;
/** JetStream turns itself off when its disk fills, and only a restart turns it on. */
const AFTER_FULL_MS_MAX = 3_000;
/** With no full disk to blame, NATS may only be busy. */
const SILENCE_MS_MAX = 60_000;

/** Starts the private servers again when they stop, as a full disk makes them. */
export class ServerKeeper extends Repeater {
  private readonly ended = new Set<RunningServer>();
  private workingAtMs = performance.now();
  private wasFull = false;

  constructor(
    private readonly folder: string,
    private readonly servers: { nats?: RunningServer; postgres?: RunningServer },
  ) {
    super('Restarting a server', LOOK_INTERVAL_MS, () => this.round());
  }

  override start(): void {
    for (const server of Object.values(this.servers)) if (server) this.watch(server);
    super.start();
  }

  async problems(): Promise<string[]> {
    const { isCritical, freeBytes } = await spaceAt(this.folder);
    this.wasFull ||= freeBytes < START_BYTES_MIN;
    return [
      ...(isCritical ? ["the data folder's disk is full"] : []),
      ...(Relay.isAnyRefused ? ['JetStream takes no events'] : []),
    ];
  }

  private watch(server: RunningServer): void {
    void server.crashed.then(({ message }) => {
      console.error(`toolplane: ${message}\nIt is started again as soon as its disk has room.`);
      this.ended.add(server);
    });
  }

  private async round(): Promise<void> {
    const { nats } = this.servers;
    const nowMs = performance.now();
    // Whoever paused it means to let it go on, so that time does not count.
    if (!Relay.isAnyRefused || (nats && (await isPaused(nats.pid)))) this.workingAtMs = nowMs;
    if ((await spaceAt(this.folder)).freeBytes < START_BYTES_MIN) {
      this.wasFull = true;
      return;
    }
    if (nats && nowMs - this.workingAtMs > (this.wasFull ? AFTER_FULL_MS_MAX : SILENCE_MS_MAX)) {
      console.error('toolplane: JetStream takes no events, so NATS is started again.');
      this.workingAtMs = nowMs;
      this.wasFull = false;
      this.ended.add(nats);
    }
    for (const server of this.ended) {
      await server.restart();
      this.ended.delete(server);
      this.watch(server);
    }
  }
}
