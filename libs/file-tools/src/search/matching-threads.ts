import { Worker } from 'node:worker_threads';

import pLimit from 'p-limit';

import { KeyedQueue } from '#concurrency';
import { Fault } from '#contracts';

import type { Matches, MatchJob, Reply, SiftJob } from './matching.types.ts';

const THREADS_MAX = 4;
const TENANT_THREADS_MAX = 2;
const HEAP_MB_MAX = 256;
const IDLE_MS_MAX = 60_000;
const SEARCH_MS_MAX = 30_000;
const ENTRY = import.meta.url.endsWith('.ts')
  ? '../testing/source.worker.mjs'
  : './matching.worker.js';

const NARROW = 'Use a simpler pattern, or narrow the search with path or glob.';

/** Answers its jobs in order. */
export class MatchingThread {
  private isUsable = true;
  private readonly worker = new Worker(new URL(ENTRY, import.meta.url), {
    env: {},
    execArgv: [],
    resourceLimits: { maxOldGenerationSizeMb: HEAP_MB_MAX },
  });
  private readonly waiting: { resolve(value: never): void; reject(error: unknown): void }[] = [];
  private cause: unknown;

  constructor() {
    this.worker.on('message', (reply: Reply<never>) => {
      const job = this.waiting.shift();
      if ('value' in reply) return job?.resolve(reply.value);
      const advice =
        'The syntax is that of RE2 and ripgrep, with no lookaround or backreference. For plain text, set literal.';
      job?.reject(new Fault('invalid_arguments', `pattern: ${reply.badPattern}. ${advice}`));
    });
    this.worker.on('error', (error: NodeJS.ErrnoException) => {
      const isFull = error.code === 'ERR_WORKER_OUT_OF_MEMORY';
      this.end(
        isFull
          ? new Fault('invalid_arguments', `The pattern takes too much memory. ${NARROW}`)
          : error,
      );
    });
    this.worker.unref();
  }

  get isFree(): boolean {
    return this.isUsable && this.waiting.length === 0;
  }

  sift(job: SiftJob): Promise<boolean[]> {
    return this.ask(job);
  }

  match(job: MatchJob): Promise<Matches> {
    return this.ask(job);
  }

  end(cause?: unknown): void {
    this.isUsable = false;
    this.cause ??= cause;
    for (const job of this.waiting.splice(0)) job.reject(cause);
    void this.worker.terminate();
  }

  private ask<Value>(job: SiftJob | MatchJob): Promise<Value> {
    return new Promise((resolve, reject) => {
      if (!this.isUsable) return reject(this.cause);
      this.waiting.push({ resolve, reject });
      this.worker.postMessage(job);
    });
  }
}

/** Patterns are compiled and run away from the gateway's thread. No tenant gets all the threads. */
export class MatchingThreads {
  private readonly byTenant = new KeyedQueue(TENANT_THREADS_MAX);
  private readonly turns = pLimit(THREADS_MAX);
  private readonly idle = new Map<MatchingThread, NodeJS.Timeout>();

  constructor(private readonly searchMsMax = SEARCH_MS_MAX) {}

  with<Value>(
    tenant: string,
    signal: AbortSignal,
    search: (thread: MatchingThread) => Promise<Value>,
  ): Promise<Value> {
    return this.byTenant.run(tenant, () => this.turns(() => this.run(signal, search)));
  }

  private async run<Value>(
    signal: AbortSignal,
    search: (thread: MatchingThread) => Promise<Value>,
  ): Promise<Value> {
    signal.throwIfAborted();
    const thread = this.take();
    const abort = (): void => thread.end(signal.reason);
    const limit = setTimeout(() => {
      thread.end(
        new Fault('timeout', `The search took over ${this.searchMsMax / 1000} s. ${NARROW}`),
      );
    }, this.searchMsMax);
    signal.addEventListener('abort', abort);
    try {
      return await search(thread);
    } finally {
      clearTimeout(limit);
      signal.removeEventListener('abort', abort);
      if (thread.isFree) this.keep(thread);
      else thread.end();
    }
  }

  private take(): MatchingThread {
    const [thread, timer] = [...this.idle].at(-1) ?? [new MatchingThread()];
    clearTimeout(timer);
    this.idle.delete(thread);
    return thread;
  }

  private keep(thread: MatchingThread): void {
    const retire = (): void => {
      this.idle.delete(thread);
      thread.end();
    };
    this.idle.set(thread, setTimeout(retire, IDLE_MS_MAX).unref());
  }
}
