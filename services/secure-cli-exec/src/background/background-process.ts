import { randomBytes } from 'node:crypto';
import { PassThrough } from 'node:stream';
import { within } from '#concurrency';
import { Fault, messageOf } from '#contracts';
import type { CommandOutcome } from '#sandbox';
import { runsItsInput, SHELL_PROCESS_PREFIX } from '#shell-guard';
import { confinementOf } from '../lasting/confinement.ts';
import { LiveOutput } from '../output/live-output.ts';
import type { Job, JobContext, Program } from '../running/job.ts';

/** So that a process which prints without end does not keep the service busy. */
const OUTPUT_BYTES_PER_MS_MAX = 8 * 1024;
const UNREAD_INPUT_BYTES_MAX = 1024 * 1024;
/** Lines that belong together seldom come in one piece. */
const GATHER_MS = 50;
const END_OF_INPUT = '\u0004';

/** A command that runs on after the call that started it. */
export class BackgroundProcess {
  readonly id: string;
  /** Of the call that started it. */
  readonly recordId: string;
  readonly isShell: boolean;
  readonly bySubagent: boolean;
  /** What confines it, and the revision of the configuration that said so. */
  readonly confinement: string;
  readonly revision: number;
  readonly output: LiveOutput;
  readonly ended: Promise<void>;
  job?: Job;
  pid?: number;
  /** With an outcome, or else with what kept it from having one. */
  end?: { outcome?: CommandOutcome; trouble?: string };
  /** Why it was told to stop, to follow "because". */
  stopCause?: string;
  /** How many of the hosts that it has tried the model has heard of. */
  contactsTold = 0;
  private readonly input = new PassThrough();
  private readonly stopping = new AbortController();
  private readonly waiters = new Set<() => void>();
  private announceEnd!: () => void;

  constructor(
    readonly request: { command: string; terminal?: boolean },
    { caller, snapshot, recordId }: JobContext & { recordId: string },
  ) {
    this.recordId = recordId;
    this.isShell = runsItsInput(request.command);
    this.id = (this.isShell ? SHELL_PROCESS_PREFIX : 'p-') + randomBytes(4).toString('hex');
    this.bySubagent = caller.subagent !== undefined;
    this.confinement = confinementOf(snapshot, caller.context.agent_id);
    this.revision = snapshot.revision;
    this.output = new LiveOutput(request.terminal, () => this.wake(), OUTPUT_BYTES_PER_MS_MAX);
    this.ended = new Promise((resolve) => (this.announceEnd = resolve));
  }

  get signal(): AbortSignal {
    return this.stopping.signal;
  }

  /** Resolves once it runs, and throws what kept it from starting. */
  start(job: Job, run: (program: Program) => Promise<CommandOutcome>): Promise<void> {
    this.job = job;
    return new Promise((resolve, reject) => {
      const running = run({
        argv: job.sandbox.shell(this.request.command),
        terminal: this.request.terminal,
        input: this.input,
        output: this.output.sinks,
        keepsChildren: true,
        onSpent: (cause) => {
          if (!this.end) void this.stop(cause);
        },
        onStart: (pid) => {
          this.pid = pid;
          resolve();
        },
      });
      running.then(() => resolve(), reject);
      void this.follow(running);
    });
  }

  async stop(cause: string): Promise<void> {
    this.stopCause ??= cause;
    this.stopping.abort();
    await this.ended;
  }

  write(input: string): void {
    if (this.end) {
      throw new Fault('tool_failed', `Nothing was written: ${this.id} has ended.`);
    }
    if (this.input.writableEnded) {
      throw new Fault('tool_failed', `Nothing was written: the input of ${this.id} was closed.`);
    }
    if (this.input.writableLength + Buffer.byteLength(input) > UNREAD_INPUT_BYTES_MAX) {
      const cause = `${this.id} would have over ${UNREAD_INPUT_BYTES_MAX} bytes of input unread`;
      throw new Fault('tool_failed', `Nothing was written: ${cause}.`);
    }
    if (input === END_OF_INPUT && !this.request.terminal) this.input.end();
    else this.input.write(input);
  }

  /** Resolves when there is output to show, the process has ended, or the time is up. */
  async news(waitMs: number, signal: AbortSignal): Promise<void> {
    if (waitMs === 0) return;
    const isDue = (): boolean => signal.aborted || this.end !== undefined || this.output.hasNews;
    let check = (): void => undefined;
    const due = new Promise<true>((resolve) => {
      check = () => {
        if (isDue()) resolve(true);
      };
    });
    this.waiters.add(check);
    signal.addEventListener('abort', check);
    check();
    const hasNews = await within(waitMs, due);
    this.waiters.delete(check);
    if (hasNews) await within(GATHER_MS, this.ended);
  }

  private async follow(running: Promise<CommandOutcome>): Promise<void> {
    const end = await running.then(
      (outcome) => ({ outcome }),
      (error: unknown) => ({ trouble: messageOf(error) }),
    );
    await this.output.close();
    this.input.destroy();
    this.end = end;
    this.announceEnd();
    this.wake();
  }

  private wake(): void {
    for (const check of this.waiters) check();
  }
}
