import { parentPort } from 'node:worker_threads';
import { Machine } from './machine.ts';
import type { Stimulus } from './script.types.ts';

// The engine asks this thread for its time zone, which must be the same on every replica.
Date.prototype.getTimezoneOffset = (): number => 0;

let machine = await Machine.create();

/** With no stimulus, it makes ready for another script. */
async function hear(stimulus: Stimulus | undefined): Promise<void> {
  if (!stimulus) machine = await Machine.create();
  parentPort?.postMessage(stimulus && machine.take(stimulus));
}

parentPort?.on('message', (stimulus: Stimulus | undefined) => void hear(stimulus));
parentPort?.postMessage(undefined);
