import { once } from 'node:events';
import type { Readable } from 'node:stream';
import { setTimeout as delay } from 'node:timers/promises';
import type { JSONRPCMessage, Transport } from '@modelcontextprotocol/client';
import { isJsonObject, markIntegers, messageOf, unmarkIntegers } from '#contracts';
import { Interrupted, PROCESS_ENDED, Undelivered } from './delivery-errors.ts';
import type { StdioEndpoint } from './endpoint.ts';
import { OutputThrottle, oversized, UPSTREAM_MESSAGE_BYTES_MAX } from './output-throttle.ts';
import { ProcessTree } from './process-tree.ts';

const STDERR_TAIL_LENGTH_MAX = 4_096;
const STDERR_PAUSE_MS = 10;
const LAST_OUTPUT_WAIT_MS = 100;
const UNREAD_BYTES_MAX = 64 * 1024 * 1024;
const NEWLINE = 0x0a;

/** Stands in for the SDK's, which ends only the first process and reads a flood at full speed. */
export class StdioTransport implements Transport {
  onclose?: () => void;
  onerror?: (error: Error) => void;
  onmessage?: (message: JSONRPCMessage) => void;

  private tree?: ProcessTree;
  private isClosed = false;
  private readonly running = new AbortController();
  private hasSpoken = false;
  private lastSent?: JSONRPCMessage;
  private readonly throttle = new OutputThrottle();
  private partial: Buffer[] = [];
  private partialBytes = 0;
  private stderrTail = '';

  constructor(
    private readonly endpoint: StdioEndpoint,
    private readonly onBroken: (reason: string) => void,
  ) {}

  /** The SDK knows a stdio transport by `pid` and `stderr`, and then allows for a silent probe. */
  get pid(): number | undefined {
    return this.tree?.leader.pid;
  }

  get stderr(): Readable | undefined {
    return this.tree?.leader.stderr;
  }

  async start(): Promise<void> {
    if (this.isClosed) throw new Error('it was closed before it started');
    this.tree = new ProcessTree(this.endpoint);
    const { leader } = this.tree;
    await once(leader, 'spawn').catch((error: NodeJS.ErrnoException) => {
      const cause = error.code === 'ENOENT' ? 'was not found' : `did not start (${error.code})`;
      throw new Error(`the command "${this.endpoint.command}" ${cause}`);
    });
    this.endpoint.home.untilFull(this.running.signal).then(
      (cause) => cause && this.break(`it was ended for filling its home. ${cause}`),
      (error: unknown) => this.break(`its home cannot be measured: ${messageOf(error)}`),
    );
    leader.stdin.on('error', () => undefined);
    leader.stdout.on('data', (chunk: Buffer) => this.read(leader.stdout, chunk));
    leader.stderr.on('data', (chunk: Buffer) => this.keepTail(leader.stderr, chunk));
    leader.once('exit', (status, signal) => {
      // Its last words may still be in the pipes, which a child of its own can hold open for ever.
      void Promise.race([once(leader, 'close'), delay(LAST_OUTPUT_WAIT_MS)]).then(() =>
        this.break(`${PROCESS_ENDED} with ${signal ?? `status ${status}`}${this.lastWords()}`),
      );
    });
  }

  send(message: JSONRPCMessage): Promise<void> {
    return new Promise((resolve, reject) => {
      const input = this.tree?.leader.stdin;
      // A process that never spoke is about to end, and its exit will give the better reason.
      const refuse = (Failure: typeof Interrupted): void =>
        this.hasSpoken ? reject(new Failure('its process does not read its input')) : resolve();
      if (!input?.writable || input.writableLength > UNREAD_BYTES_MAX) return refuse(Undelivered);
      this.throttle.expectAnswer();
      // Calls that arrive together then share one write.
      input.cork();
      setImmediate(() => input.uncork());
      this.lastSent = message;
      input.write(
        `${unmarkIntegers(JSON.stringify(message))}\n`,
        (error?: NodeJS.ErrnoException | null) => {
          if (!error) return resolve();
          // A shared write fails as one, though the server may have read all but its last message.
          refuse(error.code === 'EPIPE' && this.lastSent === message ? Undelivered : Interrupted);
        },
      );
    });
  }

  async close(): Promise<void> {
    if (!this.isClosed) {
      this.isClosed = true;
      this.running.abort();
      this.onclose?.();
    }
    await this.tree?.end();
  }

  private break(reason: string): void {
    if (this.isClosed) return;
    this.onBroken(reason);
    void this.close();
  }

  private read(output: Readable, chunk: Buffer): void {
    if (this.isClosed) return void output.pause();
    try {
      const waitMs = this.throttle.admit(chunk);
      if (waitMs > 0) pauseFor(output, waitMs);
      for (const line of this.linesOf(chunk)) {
        const message = parseMessage(line);
        if (!message) continue;
        this.hasSpoken = true;
        this.onmessage?.(message);
      }
    } catch (error) {
      this.break(messageOf(error));
    }
  }

  private linesOf(chunk: Buffer): string[] {
    const end = chunk.lastIndexOf(NEWLINE) + 1;
    if (this.partialBytes + chunk.length > UPSTREAM_MESSAGE_BYTES_MAX) throw oversized();
    if (end === 0) {
      this.partial.push(chunk);
      this.partialBytes += chunk.length;
      return [];
    }
    const whole = Buffer.concat([...this.partial, chunk.subarray(0, end)]);
    this.partial = [chunk.subarray(end)];
    this.partialBytes = chunk.length - end;
    return whole.toString().split('\n');
  }

  private keepTail(errors: Readable, chunk: Buffer): void {
    const text = this.stderrTail + chunk.toString();
    const excess = text.length - STDERR_TAIL_LENGTH_MAX;
    // Only whole lines are kept: the scrubber would not know the second half of a secret.
    this.stderrTail = excess > 0 ? text.slice(excess).replace(/^.*\n?/, '') : text;
    pauseFor(errors, STDERR_PAUSE_MS);
  }

  private lastWords(): string {
    const words = this.stderrTail.trim();
    return words && `: ${words}`;
  }
}

function pauseFor(stream: Readable, durationMs: number): void {
  stream.pause();
  setTimeout(() => stream.resume(), durationMs).unref();
}

/** Many servers print banners and logs among their messages. Those are passed over. */
function parseMessage(line: string): JSONRPCMessage | undefined {
  if (!line.includes('"jsonrpc"')) return undefined;
  try {
    const value: unknown = JSON.parse(markIntegers(line));
    return isJsonObject(value) ? (value as JSONRPCMessage) : undefined;
  } catch {
    return undefined;
  }
}
