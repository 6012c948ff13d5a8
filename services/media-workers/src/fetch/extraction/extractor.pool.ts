import { createReadStream } from 'node:fs';
import { join } from 'node:path';
import pLimit, { type LimitFunction } from 'p-limit';
import type { Piscina } from 'piscina';
import { Fault, messageOf, refuse, type Result } from '#contracts';
import { spool, type SpooledFile } from '../../files/spool.ts';
import type { Extracted, Job } from './extraction.types.ts';

const MIB = 2 ** 20;
const LARGE_FILE_BYTES = MIB;
const THREAD_IDLE_MS_MAX = 60_000;
/** V8's usual 48 MB would be most of what a conversion takes. */
const YOUNG_HEAP_MB = 6;
/** The share of a task's time after which it stops at the end of a page, and says so. */
const PAGING_SHARE = 0.7;

/** Copies on disk, of all tenants and of one. Even a tiny one counts, which bounds their number. */
const COPIED_BYTES_MAX = 512 * MIB;
const TENANT_COPIED_BYTES_MAX = 256 * MIB;
const COPY_BYTES_MIN = MIB / 2;

/** A tenant can take all of a lane's threads but one. */
const LANES = {
  small: { threadsMax: 3, heapMb: 96, taskMsMax: 30_000 },
  large: { threadsMax: 2, heapMb: 160, taskMsMax: 60_000 },
};
type Lane = keyof typeof LANES;

export const THREAD_HEAPS_BYTES_MAX = Object.values(LANES).reduce(
  (sum, { threadsMax, heapMb }) => sum + threadsMax * (heapMb + YOUNG_HEAP_MB) * MIB,
  0,
);

export type Request = Omit<Job, 'path' | 'restPath' | 'size' | 'mimeType' | 'pagingMsMax'> & {
  /** In place of the lane's own limit. */
  timeoutMs?: number;
};

/** A file that waits on disk, where it costs no memory. */
export interface Copy {
  file: SpooledFile;
  /** An abort ends the thread that is at work on it. */
  extract(request: Request, signal: AbortSignal): Promise<Result<Extracted>>;
  /** The text that follows the head. */
  rest(): AsyncIterable<Buffer>;
}

interface Share {
  bytes: number;
  turns: Record<Lane, LimitFunction>;
}

/** Extracts in worker threads. Large files have a lane of their own, so small ones never wait. */
export class ExtractorPool {
  private readonly pools = new Map<Lane, Promise<Piscina>>();
  private readonly turns = turnsLeaving(0);
  private readonly shares = new Map<string, Share>();
  private copiedBytes = 0;

  async withCopy<Value>(
    tenant: string,
    content: AsyncIterable<Buffer>,
    use: (copy: Copy) => Promise<Value>,
  ): Promise<Value> {
    const share = this.shares.get(tenant) ?? { bytes: 0, turns: turnsLeaving(1) };
    this.shares.set(tenant, share);
    let heldBytes = 0;
    const hold = (bytes: number): void => {
      heldBytes += bytes;
      share.bytes += bytes;
      this.copiedBytes += bytes;
      if (
        bytes > 0 &&
        (share.bytes > TENANT_COPIED_BYTES_MAX || this.copiedBytes > COPIED_BYTES_MAX)
      ) {
        throw new Fault('overloaded', 'Too many files wait to be converted. Try again shortly.');
      }
    };
    async function* counted(): AsyncGenerator<Buffer> {
      for await (const chunk of content) {
        hold(chunk.length);
        yield chunk;
      }
    }
    try {
      hold(COPY_BYTES_MIN);
      const file = await spool(counted());
      return await use(this.copyOf(file, share)).finally(file.close);
    } finally {
      hold(-heldBytes);
      if (share.bytes === 0) this.shares.delete(tenant);
    }
  }

  /** Threads start with the first page, which keeps start-up quick. */
  start(): void {}

  async stop(): Promise<void> {
    for (const pool of this.pools.values()) await (await pool).destroy();
    this.pools.clear();
  }

  private copyOf(file: SpooledFile, share: Share): Copy {
    const { folder, name, size, mimeType } = file;
    const source = { path: join(folder, name), restPath: join(folder, 'rest'), size, mimeType };
    const lane = size > LARGE_FILE_BYTES ? 'large' : 'small';
    return {
      file,
      rest: () => createReadStream(source.restPath),
      extract: ({ timeoutMs = LANES[lane].taskMsMax, ...request }, signal) => {
        const job = { ...request, ...source, pagingMsMax: timeoutMs * PAGING_SHARE };
        return share.turns[lane](() =>
          this.turns[lane](() => this.run(lane, job, timeoutMs, signal)),
        );
      },
    };
  }

  private async run(
    lane: Lane,
    job: Job,
    timeoutMs: number,
    signal: AbortSignal,
  ): Promise<Result<Extracted>> {
    signal.throwIfAborted();
    const pool = this.pools.get(lane) ?? startPool(LANES[lane]);
    this.pools.set(lane, pool);
    const limit = AbortSignal.timeout(timeoutMs);
    try {
      return await (await pool).run(job, { signal: AbortSignal.any([signal, limit]) });
    } catch (error) {
      signal.throwIfAborted();
      if (limit.aborted)
        return refuse('timeout', `It was not converted within ${timeoutMs / 1000} s.`);
      if ((error as NodeJS.ErrnoException).code === 'ERR_WORKER_OUT_OF_MEMORY') {
        return refuse('too_large', `Converting it takes more than ${LANES[lane].heapMb} MiB.`);
      }
      return refuse('tool_failed', `It could not be converted: ${messageOf(error)}`);
    }
  }
}

function turnsLeaving(freeThreads: number): Record<Lane, LimitFunction> {
  const { small, large } = LANES;
  return {
    small: pLimit(small.threadsMax - freeThreads),
    large: pLimit(large.threadsMax - freeThreads),
  };
}

async function startPool({ threadsMax, heapMb }: (typeof LANES)[Lane]): Promise<Piscina> {
  const { Piscina } = await import('piscina');
  const fromSource = import.meta.url.endsWith('.ts');
  const entry = fromSource ? './testing/source.worker.mjs' : './extraction.worker.js';
  const pool = new Piscina({
    filename: new URL(entry, import.meta.url).href,
    minThreads: 0,
    maxThreads: threadsMax,
    idleTimeout: THREAD_IDLE_MS_MAX,
    resourceLimits: { maxOldGenerationSizeMb: heapMb, maxYoungGenerationSizeMb: YOUNG_HEAP_MB },
    execArgv: [],
    env: {},
    atomics: 'disabled',
  });
  // A thread's failure also fails its task, which is where it is reported.
  return pool.on('error', () => undefined);
}
