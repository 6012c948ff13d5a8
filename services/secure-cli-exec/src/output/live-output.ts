import { Writable } from 'node:stream';
import { finished } from 'node:stream/promises';
import type { ToolContext } from '#tool-kit';
import { StreamWindow } from './stream-window.ts';

const PROGRESS_INTERVAL_MS = 250;
const PROGRESS_BYTES_MAX = 2_000;
/** How far a command may run ahead of its rate. */
const BURST_MS = 1_000;

/** A command's two streams while it runs. */
export class LiveOutput {
  readonly stdout: StreamWindow;
  readonly stderr: StreamWindow;
  /** For `SandboxCommand.output`. */
  readonly sinks: { stdout: Writable; stderr: Writable };
  private latest: StreamWindow;
  private paidUntilMs = 0;

  constructor(
    isTerminal: boolean | undefined,
    private readonly onNews: () => void,
    /** A command that writes faster is made to wait. */
    private readonly bytesPerMsMax = Infinity,
  ) {
    this.stdout = this.latest = new StreamWindow(isTerminal);
    this.stderr = new StreamWindow();
    this.sinks = { stdout: this.sinkOf(this.stdout), stderr: this.sinkOf(this.stderr) };
  }

  get hasNews(): boolean {
    return this.stdout.hasNews || this.stderr.hasNews;
  }

  /** Shows the newest lines as the call's progress, until `stop` is called. */
  static asProgress(
    progress: ToolContext['progress'],
    isTerminal?: boolean,
  ): { sinks: LiveOutput['sinks']; stop(): void } {
    let due: NodeJS.Timeout | undefined;
    const report = (): void => {
      due = undefined;
      const done = live.stdout.totalBytes + live.stderr.totalBytes;
      progress({ message: '', done }, live.latest.latest(PROGRESS_BYTES_MAX));
    };
    const live = new LiveOutput(
      isTerminal,
      () => (due ??= setTimeout(report, PROGRESS_INTERVAL_MS)),
    );
    return { sinks: live.sinks, stop: () => clearTimeout(due) };
  }

  private sinkOf(window: StreamWindow): Writable {
    return new Writable({
      write: (chunk: Buffer, _encoding, done) => {
        window.add(chunk);
        this.latest = window;
        this.onNews();
        const nowMs = performance.now();
        this.paidUntilMs = Math.max(this.paidUntilMs, nowMs) + chunk.length / this.bytesPerMsMax;
        const waitMs = this.paidUntilMs - nowMs - BURST_MS;
        if (waitMs > 0) setTimeout(done, waitMs);
        else done();
      },
    });
  }

  async close(): Promise<void> {
    await Promise.all(Object.values(this.sinks).map((sink) => finished(sink.end())));
    this.stdout.close();
    this.stderr.close();
  }
}
