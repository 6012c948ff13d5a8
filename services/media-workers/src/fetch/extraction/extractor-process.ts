import { type ChildProcess, fork } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { refuse, type Result } from '#contracts';
import type { Extracted, Job } from './extraction.types.ts';

export const HEAP_MB_MAX = 128;
const ENTRY = import.meta.url.endsWith('.ts')
  ? './testing/source.worker.mjs'
  : './extraction.worker.js';

/**
 * A process that converts one file at a time. A thread would not do: one large allocation at its
 * heap limit, which a PDF of 30 kB can cause, ends the whole service.
 */
export class ExtractorProcess {
  private readonly child: ChildProcess;
  private readonly ended: Promise<void>;
  private answer?: (result: Result<Extracted>) => void;

  constructor() {
    this.child = fork(fileURLToPath(new URL(ENTRY, import.meta.url)), {
      // By default V8 lets garbage grow to several times what a conversion needs.
      execArgv: [`--max-old-space-size=${HEAP_MB_MAX}`, '--optimize-for-size'],
      env: {},
      stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
      serialization: 'advanced',
      // Ctrl-C reaches a whole process group, and must not end the calls that are being drained.
      detached: true,
    });
    this.child.on('message', (result: Result<Extracted>) => this.answer?.(result));
    this.child.on('error', ({ message }) => this.answer?.(failed(message)));
    this.ended = new Promise((resolve) => {
      this.child.on('close', (code, signal) => {
        const tooLarge = refuse(
          'too_large',
          `Converting it takes over ${HEAP_MB_MAX} MiB of memory.`,
        );
        this.answer?.(
          signal === 'SIGABRT' ? tooLarge : failed(`the converter ended with ${signal ?? code}.`),
        );
        resolve();
      });
    });
  }

  get isUsable(): boolean {
    return this.child.connected && !this.child.killed;
  }

  /** An abort ends the process. */
  async run(job: Job, signal: AbortSignal): Promise<Result<Extracted>> {
    const stop = (): void => void this.stop();
    signal.addEventListener('abort', stop);
    try {
      return await new Promise((resolve) => {
        this.answer = resolve;
        this.child.send(job);
      });
    } finally {
      this.answer = undefined;
      signal.removeEventListener('abort', stop);
    }
  }

  async stop(): Promise<void> {
    this.child.kill('SIGKILL');
    await this.ended;
  }
}

const failed = (cause: string): Result<never> =>
  refuse('tool_failed', `It could not be converted: ${cause}`);
