import type { Socket } from 'node:net';

const LENGTH_BYTES = 4;
/** What a launcher that was killed, and so reported nothing, is taken to have exited with. */
const EXIT_KILLED = 137;

const closingOf = (socket: Socket): Promise<void> =>
  new Promise((resolve) => socket.on('error', () => socket.destroy()).once('close', resolve));

/** One launcher, which waits until it is sent its request. See launcher/launcher.h. */
export class LauncherProcess {
  /** Its exit code, once all of its output has been read. */
  readonly exited: Promise<number>;
  private reported = '';

  constructor(
    private readonly control: Socket,
    readonly stdout: Socket,
    readonly stderr: Socket,
  ) {
    control.on('data', (chunk: Buffer) => (this.reported += chunk.toString()));
    this.exited = Promise.all([control, stdout, stderr].map(closingOf)).then(() =>
      Number(this.reportOf('exit') ?? EXIT_KILLED),
    );
  }

  get isWaiting(): boolean {
    return this.control.readable;
  }

  get reports(): string[] {
    return this.reported.split('\n');
  }

  /** Why the confinement could not be set up, if it could not. */
  get error(): string | undefined {
    return this.reportOf('error');
  }

  send(words: string[]): void {
    const request = Buffer.from(`${'\0'.repeat(LENGTH_BYTES)}${words.join('\0')}\0`);
    request.writeUInt32LE(request.length - LENGTH_BYTES);
    this.control.write(request);
  }

  stop(): void {
    this.control.end();
  }

  kill(): void {
    const pid = Number(this.reportOf('pid'));
    try {
      if (pid > 1 && this.control.readable) process.kill(pid, 'SIGKILL');
    } catch {
      // It has just ended by itself.
    }
  }

  failToStart(cause: Error): void {
    this.reported += `error cannot be started: ${cause.message}\n`;
    for (const socket of [this.control, this.stdout, this.stderr]) socket.destroy();
  }

  /** Whether it keeps the service from exiting. */
  keepAlive(how: 'ref' | 'unref'): void {
    for (const socket of [this.control, this.stdout, this.stderr]) socket[how]();
  }

  private reportOf(word: string): string | undefined {
    return this.reports.find((line) => line.startsWith(`${word} `))?.slice(word.length + 1);
  }
}
