import { setImmediate } from 'node:timers/promises';

const SLICE_MS = 4;

/** Lets long work share the gateway's one thread with the calls that are waiting for it. */
export class Pacer {
  private sliceStart = performance.now();

  /** For a loop whose steps cost less than an `await`. */
  get isDue(): boolean {
    return performance.now() - this.sliceStart >= SLICE_MS;
  }

  async pace(): Promise<void> {
    if (!this.isDue) return;
    await setImmediate();
    this.sliceStart = performance.now();
  }
}
