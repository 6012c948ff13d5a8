import { spawn } from 'node:child_process';
import type { Socket } from 'node:net';
import { Fault } from '#contracts';
import { LauncherProcess } from './launcher-process.ts';

/** Forking Node.js takes longer than a short command and blocks it, so one fork serves many. */
const BATCH_SIZE = 16;
const SOCKETS_EACH = 3;
const SPARE_LIFETIME_MS = 30_000;

const spares: LauncherProcess[] = [];
let expiry: NodeJS.Timeout | undefined;

function startBatch(path: string): LauncherProcess[] {
  const pipes = Array.from({ length: BATCH_SIZE * SOCKETS_EACH }, () => 'pipe' as const);
  const child = spawn(path, [String(BATCH_SIZE)], {
    env: {},
    stdio: ['ignore', 'ignore', 'ignore', ...pipes],
    // A signal to the service's process group must leave the launchers to clean up.
    detached: true,
  });
  const batch: LauncherProcess[] = [];
  child.on('error', (error) => batch.forEach((launcher) => launcher.failToStart(error))).unref();
  // With no descriptors to spare, Node.js gives a child no `stdio` at all.
  const sockets = (child.stdio?.slice(-pipes.length) ?? []) as Socket[];
  while (sockets.length > 0) {
    const own = sockets.splice(0, SOCKETS_EACH) as [Socket, Socket, Socket];
    batch.push(new LauncherProcess(...own));
  }
  for (const launcher of batch) launcher.keepAlive('unref');
  return batch;
}

function dismissSpares(): void {
  for (const launcher of spares.splice(0)) launcher.stop();
}

function takeLauncher(path: string): LauncherProcess {
  while (spares[0]?.isWaiting === false) spares.shift();
  if (spares.length === 0) spares.push(...startBatch(path));
  clearTimeout(expiry);
  expiry = setTimeout(dismissSpares, SPARE_LIFETIME_MS).unref();
  const launcher = spares.shift();
  if (launcher) return launcher;
  throw new Fault('unavailable', 'The service has too many open files to start a command.');
}

export function requestLaunch(path: string, words: string[]): LauncherProcess {
  if (words.some((word) => word.includes('\0'))) {
    throw new Fault('invalid_arguments', 'A command cannot hold a NUL character. Remove it.');
  }
  const launcher = takeLauncher(path);
  launcher.keepAlive('ref');
  launcher.send(words);
  return launcher;
}
