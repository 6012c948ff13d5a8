import { setImmediate } from 'node:timers/promises';

const SLICE_MS = 4;

/** Lets long work share the gateway's one thread with the calls that are waiting for it. */
export class Pacer {
  private sliceStart = performance.now();

  async pace(): Promise<void> {
    if (performance.now() - this.sliceStart < SLICE_MS) return;
    await setImmediate();
    this.sliceStart = performance.now();
  }
}
