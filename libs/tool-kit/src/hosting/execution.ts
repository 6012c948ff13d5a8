import { within } from '#concurrency';
import {
  type AuditNote,
  type Exchange,
  type ExecutionState,
  Fault,
  isFault,
  type JsonObject,
  type MeterReading,
  type Progress,
} from '#contracts';
import type { Excerpt } from '#scrubber';
import { fitOutput } from '../fit-output.ts';
import type { ToolOutput } from '../tool.ts';
import type { Reporter } from './invocation.ts';

/** With the values to scrub, this stays under the 1 MiB that NATS carries by default. */
const OUTPUT_BYTES_MAX = 940 * 1024;
const PROGRESS_CHARACTERS_MAX = 2_000;

/** One tool running for a gateway in another process, and the news that the gateway has not had. */
export class Execution implements Reporter {
  ended: Promise<void> = Promise.resolve();
  private readonly controller = new AbortController();
  private readonly scrubValues = new Set<string>();
  private readonly notes: (AuditNote & { recorded(): void })[] = [];
  private readonly readings: MeterReading[] = [];
  private notesRecorded = 0;
  private latestProgress?: Progress;
  private progressPart?: Excerpt;
  private question?: { exchange: Exchange; answer(responses: JsonObject): void };
  private questionCount = 0;
  private output?: ToolOutput;
  private news = false;
  private wake = (): void => undefined;

  /** `sendLate` takes the readings that the result cannot carry, and gives any cause to stop. */
  constructor(
    private readonly sendLate: (readings: MeterReading[]) => Promise<string | undefined>,
  ) {}

  get signal(): AbortSignal {
    return this.controller.signal;
  }

  /** Whether the host's own stopping cut the tool short. */
  get wasInterrupted(): boolean {
    return isFault(this.signal.reason, 'unavailable');
  }

  /** Whether the call was left to another instance, from which it may come back. */
  get wasPassedOn(): boolean {
    return this.output?.heldBy !== undefined;
  }

  readonly scrub = (value: string): void => void this.scrubValues.add(value);

  readonly meter = (reading: MeterReading, onSpent?: (cause: string) => void): void => {
    if (this.output) void this.sendLate([reading]).then((cause) => cause && onSpent?.(cause));
    else this.readings.push(reading);
  };

  readonly progress = (progress: Progress, part?: Excerpt): void => {
    this.progressPart = part;
    const fits = progress.message.length <= PROGRESS_CHARACTERS_MAX;
    this.latestProgress = fits ? progress : { ...progress, message: '' };
    this.announce();
  };

  readonly audit = (type: string, data: JsonObject): Promise<void> =>
    new Promise((recorded, reject) => {
      this.signal.throwIfAborted();
      this.signal.addEventListener('abort', () => reject(this.signal.reason));
      this.notes.push({ type, data, recorded });
      this.announce();
    });

  readonly ask = (requests: JsonObject, withdrawn: AbortSignal): Promise<JsonObject> =>
    new Promise<JsonObject>((answer, reject) => {
      withdrawn.throwIfAborted();
      withdrawn.addEventListener('abort', () => reject(withdrawn.reason));
      this.questionCount += 1;
      this.question = { exchange: { number: this.questionCount, entries: requests }, answer };
      this.announce();
    }).finally(() => {
      this.question = undefined;
      this.announce();
    });

  answer({ number, entries }: Exchange): void {
    if (this.question?.exchange.number === number) this.question.answer(entries);
  }

  abort(code: 'cancelled' | 'timeout' | 'unavailable', message: string): void {
    this.controller.abort(new Fault(code, message));
  }

  finish(output: ToolOutput): void {
    // Only the gateway knows every secret, so text that must be cut here is cut again there.
    this.output = fitOutput(output, OUTPUT_BYTES_MAX);
    // The gateway does not wait for a cancelled call's result.
    const isUnwanted = isFault(this.signal.reason, 'cancelled');
    if (isUnwanted && this.readings.length > 0) void this.sendLate(this.readings.splice(0));
    this.announce();
  }

  acknowledgeNotes(count: number): void {
    for (const note of this.notes.slice(this.notesRecorded, count)) note.recorded();
    this.notesRecorded = Math.max(this.notesRecorded, count);
  }

  /** Waits for news, but no longer than `waitMs`. */
  async state(instance: string, waitMs: number): Promise<ExecutionState> {
    if (!this.news && !this.output) {
      await within(waitMs, new Promise<void>((resolve) => (this.wake = resolve)));
    }
    this.news = false;
    return {
      instance,
      result: this.output,
      readings: this.output && this.readings,
      scrub_values: [...this.scrubValues],
      // A part and a result together could pass what NATS carries.
      ...(!(this.output && this.progressPart) && {
        progress: this.latestProgress,
        progress_part: this.progressPart,
      }),
      question: this.question?.exchange,
      notes: this.notes.slice(this.notesRecorded).map(({ type, data }) => ({ type, data })),
    };
  }

  private announce(): void {
    this.news = true;
    this.wake();
  }
}
