import { own } from '#config';
import {
  type CallResult,
  type Failure,
  Fault,
  type JsonObject,
  type MeterReading,
  type Progress,
  type ToolSpec,
} from '#contracts';
import type { CallStream } from '#journal';
import { type Excerpt, scrubExcerpt, type Scrubber } from '#scrubber';
import { failedOutput, type Invocation, type Reporter, type ToolOutput } from '#tool-kit';
import type { Access } from './access.ts';
import { Inquiry } from './questions/inquiry.ts';
import type { Bill } from './usage/metering.ts';

export interface OwnedCall {
  stream: CallStream;
  callId: string;
  fingerprint: string;
  tool: ToolSpec;
  invocation: Invocation;
  scrubber: Scrubber;
  /** Its id, for a call under a budget. */
  reservation?: string;
  access: Access;
  /** A script that is run again, against its journal. */
  isResumed?: boolean;
}

/** A call that this process has recorded as started, until its outcome is committed. */
export class LiveCall implements Reporter {
  readonly startedAtMs = performance.now();
  /** What the tool produced, or why it was cut short: whichever came first. */
  readonly output: Promise<ToolOutput>;
  /** The committed outcome. */
  readonly outcome: Promise<CallResult>;
  readonly readings: MeterReading[] = [];
  /** Made with the outcome, after which no reading can join it. */
  bill?: Bill;
  latestProgress?: Progress;
  savedProgress?: Progress;
  /** Made when the tool first asks, or someone waits for that. */
  inquiry?: Inquiry;
  /** What a script's caller is told when the script goes on elsewhere, or later. */
  left?: CallResult;
  private readonly controller = new AbortController();
  private readonly progressListeners: ((progress: Progress) => void)[] = [];
  private scrubValues?: Set<string>;
  private end: (output: ToolOutput) => void = () => undefined;

  constructor(
    readonly call: OwnedCall,
    readonly audit: (type: string, data: JsonObject) => Promise<void>,
    private readonly meterLate: (call: OwnedCall, readings: MeterReading[]) => void,
    conduct: (live: LiveCall) => Promise<CallResult>,
  ) {
    this.output = new Promise((resolve) => (this.end = resolve));
    this.outcome = Promise.resolve(this).then(conduct);
  }

  get signal(): AbortSignal {
    return this.controller.signal;
  }

  get scrubber(): Scrubber {
    return this.scrubberOn(this.call.scrubber);
  }

  /** Adds this call's own values and kept fields to a tenant's scrubber. */
  scrubberOn(scrubber: Scrubber): Scrubber {
    const { tool, invocation } = this.call;
    const server =
      tool.upstream && own(invocation.snapshot.config.mcp_servers, tool.upstream.server);
    return scrubber.with([...(this.scrubValues ?? [])]).keeping(server?.keep_fields ?? []);
  }

  readonly scrub = (value: string): void => void (this.scrubValues ??= new Set()).add(value);

  readonly meter = (reading: MeterReading): void => {
    if (this.bill) this.meterLate(this.call, [reading]);
    else this.readings.push(reading);
  };

  readonly progress = (progress: Progress, part?: Excerpt): void => {
    const { scrubber } = this;
    const { text } = part ? scrubExcerpt(part, scrubber) : scrubber.text(progress.message);
    const scrubbed = { ...progress, message: text };
    if (JSON.stringify(scrubbed) === JSON.stringify(this.latestProgress)) return;
    this.latestProgress = scrubbed;
    for (const listener of this.progressListeners) listener(scrubbed);
  };

  readonly ask = (requests: JsonObject, withdrawn: AbortSignal): Promise<JsonObject> =>
    this.inquire().ask(requests, withdrawn);

  inquire(): Inquiry {
    return (this.inquiry ??= new Inquiry(this));
  }

  onProgress(listener: (progress: Progress) => void): void {
    this.progressListeners.push(listener);
  }

  finish(output: ToolOutput): void {
    this.end(output);
  }

  /** Stops work on a script here, and gives it no outcome. */
  leave(result: CallResult): void {
    if (this.signal.aborted) return;
    this.left = result;
    this.abort({ code: 'cancelled', message: 'The script has left this gateway.' });
  }

  abort(failure: Failure): void {
    this.end(failedOutput(failure));
    this.controller.abort(Fault.from(failure));
  }
}
