import { randomBytes } from 'node:crypto';
import { Transform, type TransformCallback } from 'node:stream';

const REPORT_BYTES_MAX = 128;
const TICK_MS = 10;
const NOTHING: Buffer = Buffer.alloc(0);

export interface Started {
  supervisor: number;
  pid: number;
}

/** Takes the supervisor's first line and last words out of its output. See `SUPERVISOR_SCRIPT`. */
export class SupervisorReports extends Transform {
  readonly marker: string = randomBytes(8).toString('hex');
  /** Never resolves if the supervisor does not start. */
  readonly started: Promise<Started>;
  private readonly needle: Buffer = Buffer.from(`\0${this.marker} `);
  private announce?: (started: Started) => void;
  private held: Buffer = NOTHING;
  private last?: string;

  constructor() {
    super();
    this.started = new Promise((resolve) => (this.announce = resolve));
  }

  /** Undefined if the supervisor was killed. */
  get ending(): { exitCode: number; leftChildren: boolean; cpuMs: number } | undefined {
    const [, status, left, ticks] = /^(\d+) ([01]) (\d+)/.exec(this.last ?? '') ?? [];
    if (!status) return undefined;
    return { exitCode: Number(status), leftChildren: left === '1', cpuMs: Number(ticks) * TICK_MS };
  }

  override _transform(chunk: Buffer, _encoding: string, done: TransformCallback): void {
    if (this.last !== undefined) {
      this.last = (this.last + chunk.toString()).slice(0, REPORT_BYTES_MAX);
      return done();
    }
    const bytes = this.afterFirstLine(this.held.length ? Buffer.concat([this.held, chunk]) : chunk);
    done(null, bytes && this.beforeMarker(bytes));
  }

  override _flush(done: TransformCallback): void {
    done(null, this.held);
  }

  private afterFirstLine(bytes: Buffer): Buffer | undefined {
    if (!this.announce) return bytes;
    const start = bytes.toString('latin1', 0, REPORT_BYTES_MAX);
    const [line, supervisor, pid] = /^(\d+) (\d+)\r?\n/.exec(start) ?? [];
    if (!line && /^[\d \r]{0,32}$/.test(start)) {
      this.held = bytes;
      return undefined;
    }
    // Anything else is the engine's complaint.
    if (line) this.announce({ supervisor: Number(supervisor), pid: Number(pid) });
    this.announce = undefined;
    return bytes.subarray(line?.length);
  }

  private beforeMarker(bytes: Buffer): Buffer {
    this.held = NOTHING;
    const at = bytes.indexOf(this.needle);
    if (at >= 0) {
      this.last = bytes.toString('latin1', at + this.needle.length);
      return bytes.subarray(0, at);
    }
    const nul = bytes.lastIndexOf(0);
    const rest = bytes.subarray(nul);
    if (nul < 0 || !rest.equals(this.needle.subarray(0, rest.length))) return bytes;
    this.held = rest;
    return bytes.subarray(0, nul);
  }
}
