import type { Readable, Writable } from 'node:stream';
import { finished } from 'node:stream/promises';
import type { JSONRPCMessage, Transport } from '@modelcontextprotocol/client';
import { within } from '#concurrency';
import { isJsonObject, markIntegers, messageOf, unmarkIntegers } from '#contracts';
import { Interrupted, PROCESS_ENDED, Undelivered } from './delivery-errors.ts';
import type { StdioEndpoint } from './endpoint.ts';
import { OutputThrottle, oversized, UPSTREAM_MESSAGE_BYTES_MAX } from './output-throttle.ts';
import { startUnconfined } from './process-tree.ts';
import type { ServerProcess } from './server-process.ts';

const STDERR_TAIL_LENGTH_MAX = 4_096;
const STDERR_PAUSE_MS = 10;
const LAST_OUTPUT_WAIT_MS = 100;
const UNREAD_BYTES_MAX = 64 * 1024 * 1024;
const NEWLINE = 0x0a;
const CALL_METHOD = /^(tools\/call|resources\/|prompts\/|completion\/)/;

interface Unsent {
  line: string;
  settle(Failure?: typeof Interrupted): void;
}

/** Stands in for the SDK's, which ends only the first process and reads a flood at full speed. */
export class StdioTransport implements Transport {
  onclose?: () => void;
  onerror?: (error: Error) => void;
  onmessage?: (message: JSONRPCMessage) => void;
  /** The SDK knows a stdio transport by these two, and then allows for a silent probe. */
  readonly pid = null;
  readonly stderr = null;

  private process?: ServerProcess;
  private isClosed = false;
  private readonly running = new AbortController();
  private hasSpoken = false;
  private wasCalled = false;
  private readonly unsent: Unsent[] = [];
  private readonly throttle = new OutputThrottle();
  private partial: Buffer[] = [];
  private partialBytes = 0;
  private stderrTail = '';

  constructor(
    private readonly endpoint: StdioEndpoint,
    private readonly onBroken: (reason: string) => void,
  ) {}

  async start(): Promise<void> {
    if (this.isClosed) throw new Error('it was closed before it started');
    const { confined, home } = this.endpoint;
    const started = await (confined?.start(this.endpoint, this.running.signal) ??
      startUnconfined(this.endpoint));
    this.process = started;
    if (this.isClosed) {
      await started.end();
      throw new Error('it was closed before it started');
    }
    const { stdin, stdout, stderr, temporary, ended } = started;
    home.untilFull(temporary, this.running.signal).then(
      (cause) => cause && this.break(`it was ended for filling its folders. ${cause}`),
      (error: unknown) => this.break(`its home cannot be measured: ${messageOf(error)}`),
    );
    stdin.on('error', () => undefined);
    stdout.on('data', (chunk: Buffer) => this.read(stdout, chunk));
    stderr.on('data', (chunk: Buffer) => this.keepTail(stderr, chunk));
    void ended.then(async (how) => {
      // Its last words may still be in the pipes, which a child of its own can hold open for ever.
      await within(LAST_OUTPUT_WAIT_MS, Promise.allSettled([finished(stdout), finished(stderr)]));
      this.break(`${PROCESS_ENDED} ${how}${this.lastWords()}`);
    });
  }

  send(message: JSONRPCMessage): Promise<void> {
    return new Promise((resolve, reject) => {
      const input = this.process?.stdin;
      // A process that never spoke is about to end, and its exit will give the better reason.
      const settle: Unsent['settle'] = (Failure) =>
        Failure && this.hasSpoken
          ? reject(new Failure('its process does not read its input'))
          : resolve();
      if (!input?.writable || input.writableLength > UNREAD_BYTES_MAX) return settle(Undelivered);
      if (!this.wasCalled && 'method' in message && CALL_METHOD.test(message.method)) {
        this.wasCalled = true;
        this.process?.onFirstCall?.();
      }
      this.throttle.expectAnswer();
      // Calls that arrive together then share one write.
      if (this.unsent.length === 0) setImmediate(() => this.flush(input));
      this.unsent.push({ line: `${unmarkIntegers(JSON.stringify(message))}\n`, settle });
    });
  }

  async close(): Promise<void> {
    if (!this.isClosed) {
      this.isClosed = true;
      this.running.abort();
      this.onclose?.();
    }
    await this.process?.end();
  }

  private flush(input: Writable): void {
    const batch = this.unsent.splice(0);
    input.write(batch.map(({ line }) => line).join(''), (error?: NodeJS.ErrnoException | null) => {
      // A shared write fails as one, though the server may have read all but its last message.
      const unread = error?.code === 'EPIPE' ? batch.at(-1) : undefined;
      for (const each of batch)
        each.settle(error ? (each === unread ? Undelivered : Interrupted) : undefined);
    });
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
