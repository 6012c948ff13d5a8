import { Worker } from 'node:worker_threads';
import { outOfComputingTime, outOfMemory } from './limits.ts';
import type { Answer, Opening, ScriptError, ScriptLimits, Stimulus, Turn } from './script.types.ts';

const HEAP_MB_MAX = 256;
/** The engine's own bound on its stack must be met first. */
const STACK_MB = 32;
/** The engine stops itself, but not within one long step, such as a sort. */
const OVERRUN_MS_MAX = 1_000;
const ENTRY = import.meta.url.endsWith('.ts')
  ? './testing/source.worker.mjs'
  : './script.worker.js';

const failedTurn = (error: ScriptError): Turn => ({
  calls: [],
  logs: [],
  hasReadClock: false,
  spentMs: 0,
  ending: { error },
});

/** Runs one script at a time, a turn at a time. */
export class ScriptThread {
  private readonly worker = new Worker(new URL(ENTRY, import.meta.url), {
    env: {},
    execArgv: [],
    resourceLimits: { maxOldGenerationSizeMb: HEAP_MB_MAX, stackSizeMb: STACK_MB },
  });
  private hear?: (turn: Turn) => void;
  private ready = this.reply();
  private lastTurn?: Turn;
  private limits!: ScriptLimits;
  private spentMs = 0;
  private isComputing = false;

  constructor() {
    this.worker.on('message', (turn: Turn) => this.hear?.(turn));
    this.worker.on('error', ({ code, message }: NodeJS.ErrnoException) =>
      this.end(
        code === 'ERR_WORKER_OUT_OF_MEMORY'
          ? outOfMemory
          : { code: 'tool_failed', message: `Its engine failed: ${message}` },
      ),
    );
    this.worker.unref();
  }

  async open(opening: Opening, nowMs: number): Promise<Turn> {
    this.limits = opening.limits;
    this.spentMs = 0;
    this.isComputing = true;
    await this.ready;
    return this.take({ opening, nowMs });
  }

  answer(answer: Answer, nowMs: number): Promise<Turn> {
    return this.take({ answer, nowMs });
  }

  /** Forgets its script. False if it cannot serve another, and has ended. */
  async reset(): Promise<boolean> {
    if (this.isComputing) this.end();
    await this.ready;
    if (this.lastTurn) return false;
    this.ready = this.reply();
    this.worker.postMessage(undefined);
    return true;
  }

  end(error: ScriptError = { code: 'tool_failed', message: 'It was stopped.' }): void {
    this.lastTurn ??= failedTurn(error);
    this.hear?.(this.lastTurn);
    void this.worker.terminate();
  }

  private async take(stimulus: Stimulus): Promise<Turn> {
    if (this.lastTurn) return this.lastTurn;
    // A reply that waited behind other work of this thread is heard first.
    let ending: NodeJS.Immediate | undefined;
    const overrun = setTimeout(
      () => (ending = setImmediate(() => this.end(outOfComputingTime(this.limits)))),
      this.limits.cpuMs - this.spentMs + OVERRUN_MS_MAX,
    );
    this.isComputing = true;
    this.worker.postMessage(stimulus);
    const turn = await this.reply();
    this.isComputing = false;
    clearTimeout(overrun);
    clearImmediate(ending);
    this.spentMs = turn.spentMs;
    return turn;
  }

  private reply(): Promise<Turn> {
    return new Promise((resolve) => (this.hear = resolve));
  }
}
