import { createReadStream } from 'node:fs';
import { join } from 'node:path';
import pLimit, { type LimitFunction } from 'p-limit';
import { Fault, refuse, type Result } from '#contracts';
import { spool, type SpooledFile } from '../../files/spool.ts';
import type { Extracted, Job } from './extraction.types.ts';
import { ExtractorProcess, HEAP_MB_MAX } from './extractor-process.ts';

const MIB = 2 ** 20;
const LARGE_FILE_BYTES = MIB;
const PROCESS_IDLE_MS_MAX = 60_000;

/** Copies on disk, of all tenants and of one. Even a tiny one counts, which bounds their number. */
const COPIED_BYTES_MAX = 512 * MIB;
const TENANT_COPIED_BYTES_MAX = 256 * MIB;
const COPY_BYTES_MIN = MIB / 2;

/** One tenant, and large files, always leave a process for the others. */
const AT_ONCE = { all: 4, large: 2, tenantSmall: 2, tenantLarge: 1 };
const TASK_MS_MAX = { small: 30_000, large: 60_000 };
type Lane = keyof typeof TASK_MS_MAX;

export const HEAPS_BYTES_MAX = AT_ONCE.all * HEAP_MB_MAX * MIB;

export type Request = Omit<Job, 'path' | 'restPath' | 'size' | 'mimeType' | 'timeoutMs'> & {
  /** In place of the lane's own limit. */
  timeoutMs?: number;
};

/** A file that waits on disk, where it costs no memory. */
export interface Copy {
  file: SpooledFile;
  /** An abort ends the process that is at work on it. */
  extract(request: Request, signal: AbortSignal): Promise<Result<Extracted>>;
  /** The text that follows the head. */
  rest(): AsyncIterable<Buffer>;
}

interface Share {
  bytes: number;
  turns: Record<Lane, LimitFunction>;
}

/** Extracts in child processes. Large files have a lane of their own, so small ones never wait. */
export class ExtractorPool {
  private readonly turns = { all: pLimit(AT_ONCE.all), large: pLimit(AT_ONCE.large) };
  /** The idle ones have a timer, which ends them. */
  private readonly processes = new Map<ExtractorProcess, NodeJS.Timeout | undefined>();
  private readonly shares = new Map<string, Share>();
  private copiedBytes = 0;

  async withCopy<Value>(
    tenant: string,
    content: AsyncIterable<Buffer>,
    use: (copy: Copy) => Promise<Value>,
  ): Promise<Value> {
    const share = this.shares.get(tenant) ?? {
      bytes: 0,
      turns: { small: pLimit(AT_ONCE.tenantSmall), large: pLimit(AT_ONCE.tenantLarge) },
    };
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

  /** Processes start with the first page, which keeps start-up quick. */
  start(): void {}

  async stop(): Promise<void> {
    await Promise.all([...this.processes.keys()].map((extractor) => this.end(extractor)));
  }

  private copyOf(file: SpooledFile, share: Share): Copy {
    const { folder, name, size, mimeType } = file;
    const source = { path: join(folder, name), restPath: join(folder, 'rest'), size, mimeType };
    const lane = size > LARGE_FILE_BYTES ? 'large' : 'small';
    return {
      file,
      rest: () => createReadStream(source.restPath),
      extract: ({ timeoutMs = TASK_MS_MAX[lane], ...request }, signal) => {
        const job = { ...request, ...source, timeoutMs };
        const run = (): Promise<Result<Extracted>> => this.turns.all(() => this.run(job, signal));
        return share.turns[lane](lane === 'large' ? () => this.turns.large(run) : run);
      },
    };
  }

  private async run(job: Job, signal: AbortSignal): Promise<Result<Extracted>> {
    signal.throwIfAborted();
    const extractor = this.take();
    const limit = AbortSignal.timeout(job.timeoutMs);
    const result = await extractor.run(job, AbortSignal.any([signal, limit]));
    if (extractor.isUsable) {
      this.processes.set(
        extractor,
        setTimeout(() => void this.end(extractor), PROCESS_IDLE_MS_MAX),
      );
    } else {
      await this.end(extractor);
    }
    signal.throwIfAborted();
    if (result.ok || !limit.aborted) return result;
    return refuse('timeout', `It was not converted within ${job.timeoutMs / 1000} s.`);
  }

  private take(): ExtractorProcess {
    const [extractor = new ExtractorProcess(), timer] =
      [...this.processes].find(([held, idleTimer]) => idleTimer && held.isUsable) ?? [];
    clearTimeout(timer);
    this.processes.set(extractor, undefined);
    return extractor;
  }

  private end(extractor: ExtractorProcess): Promise<void> {
    clearTimeout(this.processes.get(extractor));
    this.processes.delete(extractor);
    return extractor.stop();
  }
}
