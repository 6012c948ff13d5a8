import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, openSync, writeSync } from 'node:fs';
import fs from 'node:fs/promises';
import os from 'node:os';
import path from 'node:path';
import { promisify } from 'node:util';
import { eventually } from '#testing';

export const CAN_MOUNT = process.platform === 'linux' && process.getuid!() === 0;

/** In memory, of which only what is written is taken. */
const SIZE = '4g';
const FILLER_BYTES = 8 * 2 ** 20;
const BLOCK = Buffer.alloc(2 ** 20);
const REFILL_MS = 50;
/** The pipe closes when the run's process dies, however it dies. */
const TETHER = 'read -r _; umount --lazy "$1"; rmdir "$1"';

const mount = (...words: string[]) => promisify(execFile)('mount', words);

function fill(filler: number) {
  try {
    for (;;) writeSync(filler, BLOCK);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ENOSPC') throw error;
  }
}

async function mountDisk(stops: (() => unknown)[]) {
  const folder = await fs.realpath(await fs.mkdtemp(path.join(os.tmpdir(), 'toolplane-disk-')));
  const tether = spawn('sh', ['-c', TETHER, 'disk', folder], {
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  const released = once(tether, 'exit');
  stops.push(() => (tether.stdin.end(), released));
  await mount('-t', 'tmpfs', '-o', `size=${SIZE}`, 'tmpfs', folder);
  const resize = (size: string | number) => mount('-o', `remount,size=${size}`, folder);

  let fullUntilMs = -Infinity;

  /** Shrinks it to little more than it holds, and takes the rest, also what is freed meanwhile. */
  async function whileFull<Value>(work: () => Promise<Value>) {
    fullUntilMs = Infinity;
    await eventually(async () => {
      const { blocks, bfree, bsize } = await fs.statfs(folder);
      await resize((blocks - bfree) * bsize + FILLER_BYTES);
    });
    const file = path.join(folder, 'filler');
    const filler = openSync(file, 'a');
    const refilling = setInterval(() => fill(filler), REFILL_MS);
    try {
      fill(filler);
      return await work();
    } finally {
      clearInterval(refilling);
      closeSync(filler);
      await resize(SIZE);
      await fs.rm(file);
      fullUntilMs = performance.now();
    }
  }
  return { folder, whileFull, wasFullSince: (atMs: number) => fullUntilMs >= atMs };
}

/** File systems of the run's own, which it may fill. Only root on Linux can make them. */
export async function mountDisks(stops: (() => unknown)[]) {
  if (!CAN_MOUNT) return undefined;
  return {
    workspaces: await mountDisk(stops),
    nats: await mountDisk(stops),
    postgres: await mountDisk(stops),
  };
}
