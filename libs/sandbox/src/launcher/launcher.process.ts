import { type ChildProcessByStdio, spawn } from 'node:child_process';
import { Socket } from 'node:net';
import type { Readable } from 'node:stream';
import { Fault } from '#contracts';

const SPARE_LIFETIME_MS = 30_000;
const LENGTH_BYTES = 4;

/** One launcher, which waits until it is sent its request. See launcher/launcher.h. */
class LauncherProcess {
  readonly child: ChildProcessByStdio<null, Readable, Readable>;
  private readonly control?: Socket;
  private reported = '';

  constructor(path: string) {
    this.child = spawn(path, [], {
      env: {},
      stdio: ['ignore', 'pipe', 'pipe', 'pipe'],
      // A signal to the service's process group must leave the launcher to clean up.
      detached: true,
    }) as LauncherProcess['child'];
    // Whoever uses the process listens too. A spare one that fails is simply not used.
    this.child.on('error', () => undefined);
    const control: unknown = this.child.stdio?.[3];
    if (!(control instanceof Socket)) return;
    this.control = control;
    control.on('data', (chunk: Buffer) => (this.reported += chunk.toString()));
    control.on('error', () => control.destroy());
  }

  get isWaiting(): boolean {
    return this.child.pid !== undefined && this.control?.readable === true;
  }

  get reports(): string[] {
    return this.reported.split('\n');
  }

  /** Why the confinement could not be set up, if it could not. */
  get error(): string | undefined {
    return this.reports.find((line) => line.startsWith('error '))?.slice('error '.length);
  }

  send(words: string[]): void {
    const request = Buffer.from(`${'\0'.repeat(LENGTH_BYTES)}${words.join('\0')}\0`);
    request.writeUInt32LE(request.length - LENGTH_BYTES);
    this.control?.write(request);
  }

  stop(): void {
    this.control?.end();
  }

  /** Whether it keeps the service from exiting. */
  keepAlive(how: 'ref' | 'unref'): void {
    this.child[how]();
    for (const stream of this.child.stdio ?? []) if (stream instanceof Socket) stream[how]();
  }
}

let spare: { launcher: LauncherProcess; expiry: NodeJS.Timeout } | undefined;

function takeSpare(): LauncherProcess | undefined {
  const taken = spare;
  spare = undefined;
  clearTimeout(taken?.expiry);
  return taken?.launcher.isWaiting ? taken.launcher : undefined;
}

/** Forking Node.js takes longer than a short command, so it is done while the last one runs. */
function prepareSpare(path: string): void {
  if (spare) return;
  try {
    const launcher = new LauncherProcess(path);
    launcher.keepAlive('unref');
    spare = { launcher, expiry: setTimeout(() => takeSpare()?.stop(), SPARE_LIFETIME_MS).unref() };
  } catch {
    // The next command starts a launcher of its own, and reports the cause if that fails too.
  }
}

export function requestLaunch(path: string, words: string[]): LauncherProcess {
  if (words.some((word) => word.includes('\0'))) {
    throw new Fault('invalid_arguments', 'A command cannot hold a NUL character. Remove it.');
  }
  const launcher = takeSpare() ?? new LauncherProcess(path);
  launcher.keepAlive('ref');
  launcher.send(words);
  prepareSpare(path);
  return launcher;
}
