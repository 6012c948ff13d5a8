import { log } from '#telemetry';

/**
 * Background work that runs every `intervalMs`, never twice at once. It runs again at once when it
 * returns true ("there is more") or was woken meanwhile. A failure is logged once until it heals.
 */
export class Repeater {
  protected stopped = false;
  private loop?: Promise<void>;
  private woken = false;
  private interrupt = (): void => undefined;

  constructor(
    private readonly name: string,
    private readonly intervalMs: number,
    private readonly work: () => Promise<boolean | void>,
  ) {}

  start(): void {
    this.loop ??= this.repeat();
  }

  wake(): void {
    this.woken = true;
    this.interrupt();
  }

  async stop(): Promise<void> {
    this.stopped = true;
    this.interrupt();
    await this.loop;
  }

  private async repeat(): Promise<void> {
    let failing = false;
    while (!this.stopped) {
      this.woken = false;
      let more = false;
      try {
        more = (await this.work()) === true;
        failing = false;
      } catch (error) {
        if (!failing && !this.stopped) log.warn({ error }, `${this.name} failed; it will go on`);
        failing = true;
      }
      if (this.stopped) return;
      if (failing || !(more || this.woken)) await this.sleep(!failing);
    }
  }

  private sleep(wakeable: boolean): Promise<void> {
    return new Promise((resolve) => {
      const timer = setTimeout(resolve, this.intervalMs);
      this.interrupt = () => {
        if (!wakeable && !this.stopped) return;
        clearTimeout(timer);
        resolve();
      };
    });
  }
}
