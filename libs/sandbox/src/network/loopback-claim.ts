import { randomInt } from 'node:crypto';
import { createServer } from 'node:net';
import { Fault } from '#contracts';

/** A sandbox has four addresses in a row. See launcher/loopback.c. */
const ADDRESS_COUNT = 4;
const TRIES_MAX = 16;

export interface LoopbackClaim {
  address: string;
  release(): void;
}

/**
 * The claim is an abstract socket's name. Like an address it is unique in the network namespace,
 * whichever service or user holds it, and it is free again when its holder dies.
 */
export function claimLoopback(): LoopbackClaim {
  for (let tries = 0; tries < TRIES_MAX; tries += 1) {
    const last = ADDRESS_COUNT * randomInt(256 / ADDRESS_COUNT);
    const address = [127, randomInt(128, 255), randomInt(256), last].join('.');
    if (process.platform !== 'linux') return { address, release() {} };
    const holder = createServer((socket) => socket.destroy()).on('error', () => undefined);
    holder.listen({ path: `\0toolplane/${address}`, exclusive: true }).unref();
    if (holder.listening) return { address, release: () => void holder.close() };
  }
  throw new Fault('unavailable', 'No loopback address could be claimed for the sandbox.');
}
