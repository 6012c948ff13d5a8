import type { Socket } from 'node:net';
import type { Usage } from '#workspace';
import type { Allowance } from '../allowance.ts';

const LENGTH_BYTES = 4;
const NUMBER_BYTES = 8;
const ORDERS = { credit: 0, pace: 1, lift: 2 };
/** What a launcher that was killed, and so reported nothing, is taken to have exited with. */
const EXIT_KILLED = 137;

const closingOf = (socket: Socket): Promise<void> =>
  new Promise((resolve) => socket.on('error', () => socket.destroy()).once('close', resolve));

/** One launcher, which waits until it is sent its request. See launcher/launcher.h. */
export class LauncherProcess {
  /** Its exit code, once all of its output has been read. */
  readonly exited: Promise<number>;
  readonly reports: string[] = [];
  onStart?: (pid: number) => void;
  private measuredCpuMs = 0;
  private unfinished = '';
  private allowance?: Allowance;

  constructor(
    private readonly control: Socket,
    readonly stdout: Socket,
    readonly stderr: Socket,
  ) {
    control.on('data', (chunk: Buffer) => {
      const lines = (this.unfinished + chunk.toString()).split('\n');
      this.unfinished = lines.pop() ?? '';
      for (const line of lines) this.hear(line);
    });
    this.exited = Promise.all([control, stdout, stderr].map(closingOf)).then(() =>
      Number(this.reportOf('exit') ?? EXIT_KILLED),
    );
  }

  /** One socket carries both. */
  get stdin(): Socket {
    return this.stdout;
  }

  /** The kernel's sum leaves out a process that nobody waited for, and the measurements its end. */
  get cpuMs(): number {
    return Math.max(Number(this.reportOf('cpu-ms') ?? 0), this.measuredCpuMs);
  }

  get isWaiting(): boolean {
    return this.control.readable;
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

  holdTo(allowance: Allowance): void {
    this.allowance = allowance;
    void allowance.revoked.then(() => this.grant({ bytes: 0, entries: 0 }));
    allowance.onPace((cpus) =>
      this.order(ORDERS.pace, cpus < Infinity ? Math.ceil(cpus * 1000) : 0),
    );
  }

  liftVeil(): void {
    this.order(ORDERS.lift, 0);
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
    this.reports.push(`error cannot be started: ${cause.message}`);
    for (const socket of [this.control, this.stdout, this.stderr]) socket.destroy();
  }

  /** Whether it keeps the service from exiting. */
  keepAlive(how: 'ref' | 'unref'): void {
    for (const socket of [this.control, this.stdout, this.stderr]) socket[how]();
  }

  private hear(line: string): void {
    const [word, first, second, third] = line.split(' ');
    if (word === 'holds') {
      this.allowance?.note({
        memoryBytes: Number(first),
        unnamedBytes: Number(second),
        processCount: Number(third),
      });
    } else if (word === 'ran') {
      this.measuredCpuMs += Number(first);
      this.allowance?.noteCpu(Number(first));
    } else if (word === 'started') {
      this.onStart?.(Number(first));
    } else if (word === 'renew') {
      void this.allowance?.renew(Number(first)).then((credit) => credit && this.grant(credit));
    } else this.reports.push(line);
  }

  private grant({ bytes, entries }: Usage): void {
    this.order(ORDERS.credit, bytes, entries);
  }

  private order(kind: number, first: number, second = 0): void {
    const numbers = [kind, first, second];
    const order = Buffer.alloc(numbers.length * NUMBER_BYTES);
    numbers.forEach((number, at) => order.writeBigUInt64LE(BigInt(number), at * NUMBER_BYTES));
    if (this.control.writable) this.control.write(order);
  }

  private reportOf(word: string): string | undefined {
    return this.reports.find((line) => line.startsWith(`${word} `))?.slice(word.length + 1);
  }
}
