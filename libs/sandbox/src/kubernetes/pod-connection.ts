import { EventEmitter } from 'node:events';
import { PassThrough, Writable } from 'node:stream';
import type { Exec, V1Status } from '@kubernetes/client-node';
import { withinTime } from '../containers/container.ts';

/** The first to let input end while output goes on. */
const PROTOCOL = 'v5.channel.k8s.io';
const [STDIN, STDOUT, STDERR, STATUS, CLOSE] = [0, 1, 2, 3, 255];
/** Load balancers drop a connection that is silent for a minute. */
const PING_INTERVAL_MS = 20_000;
const ANSWER_WAIT_MS = 30_000;

type Socket = Awaited<ReturnType<Exec['exec']>>;
type Receiver = (channel: number, bytes: Buffer) => boolean;

/** The streams of one process in a pod, through the API server. */
export class PodConnection {
  private readonly events = new EventEmitter();
  readonly stdout: PassThrough = new PassThrough();
  readonly stderr: PassThrough = new PassThrough();
  readonly stdin: Writable = new Writable({
    write: (bytes: Buffer, _encoding, done) => this.send(STDIN, bytes, done),
    final: (done) => this.send(CLOSE, Buffer.of(STDIN), done),
  });
  readonly closed: Promise<void> = new Promise((resolve) => this.events.once('hangup', resolve));
  private socket?: Socket;
  private status = '';
  private isClosed = false;

  static async open(connect: (receive: Receiver) => Promise<Socket>): Promise<PodConnection> {
    const connection = new PodConnection();
    const socket = await connect((channel, bytes) => connection.receive(channel, bytes));
    connection.adopt(socket);
    if (socket.protocol === PROTOCOL) return connection;
    connection.disconnect();
    throw new Error('It needs Kubernetes 1.30 or later.');
  }

  /** Undefined unless the cluster has told how the process ended. */
  get exitCode(): number | undefined {
    const { status, details } = this.lastWords;
    if (status === 'Success') return 0;
    const cause = details?.causes?.find(({ reason }) => reason === 'ExitCode');
    return cause && Number(cause.message);
  }

  /** Takes the next line from the output, and throws if none comes. */
  async line(): Promise<string> {
    const { stdout } = this;
    let look = (): void => undefined;
    const next = new Promise<string>((resolve, reject) => {
      look = (): void => {
        const bytes = (stdout.read() as Buffer | null) ?? Buffer.alloc(0);
        const end = bytes.indexOf('\n') + 1;
        if (bytes.length > end) stdout.unshift(bytes.subarray(end));
        if (end > 0) return resolve(bytes.toString('utf8', 0, end).trim());
        if (this.isClosed) reject(new Error(this.lastWords.message ?? 'The pod hung up.'));
      };
    });
    this.events.on('news', look);
    look();
    return withinTime(next, ANSWER_WAIT_MS, 'The pod').finally(() => this.events.off('news', look));
  }

  disconnect(): void {
    this.socket?.terminate();
  }

  private get lastWords(): V1Status {
    try {
      return JSON.parse(this.status) as V1Status;
    } catch {
      return {};
    }
  }

  private adopt(socket: Socket): void {
    this.socket = socket;
    const pinger = setInterval(() => socket.ping(), PING_INTERVAL_MS).unref();
    const resume = (): void => {
      if (!this.stdout.writableNeedDrain && !this.stderr.writableNeedDrain) socket.resume();
    };
    for (const stream of [this.stdout, this.stderr]) stream.on('drain', resume);
    socket.on('close', () => {
      clearInterval(pinger);
      this.hangUp();
    });
  }

  private hangUp(): void {
    this.isClosed = true;
    for (const stream of [this.stdout, this.stderr]) stream.end();
    this.events.emit('news');
    this.events.emit('hangup');
  }

  private receive(channel: number, bytes: Buffer): boolean {
    if (this.isClosed || bytes.length === 0) return true;
    if (channel === STATUS) {
      // It comes last, and the closing handshake could wait behind input that nobody reads.
      this.status = bytes.toString();
      this.hangUp();
      this.disconnect();
    } else if (channel === STDOUT || channel === STDERR) {
      if (!(channel === STDOUT ? this.stdout : this.stderr).write(bytes)) this.socket?.pause();
      this.events.emit('news');
    }
    return true;
  }

  /** Input for a process that has ended is dropped. */
  private send(channel: number, bytes: Buffer, done: () => void): void {
    this.socket?.send(Buffer.concat([Buffer.of(channel), bytes]), () => done());
  }
}
