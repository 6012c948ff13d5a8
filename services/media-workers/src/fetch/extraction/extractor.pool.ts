import type { Piscina } from 'piscina';
import { messageOf, refuse, type Result } from '#contracts';
import type { Download, Extracted } from './extraction.types.ts';

const LARGE_PAGE_BYTES = 1024 * 1024;
const QUEUE_LENGTH_MAX = 256;
const THREAD_HEAP_MB_MAX = 1_024;
const THREAD_IDLE_MS_MAX = 60_000;

const LANES = {
  small: { threadsMax: 4, taskMsMax: 30_000 },
  large: { threadsMax: 2, taskMsMax: 60_000 },
};
type Lane = keyof typeof LANES;

/** Extracts in worker threads. Large pages have a lane of their own, so small ones never wait. */
export class ExtractorPool {
  private readonly lanes = new Map<Lane, Promise<Piscina>>();

  /** An abort ends the thread that is at work on it. */
  async extract(download: Download, signal: AbortSignal): Promise<Result<Extracted>> {
    const lane = download.bytes.length > LARGE_PAGE_BYTES ? 'large' : 'small';
    const pool = await this.poolFor(lane);
    if (pool.queueSize >= QUEUE_LENGTH_MAX) {
      const message = `${QUEUE_LENGTH_MAX} pages are waiting to be converted. Try again shortly.`;
      return refuse('overloaded', message);
    }
    const limit = AbortSignal.timeout(LANES[lane].taskMsMax);
    try {
      return await pool.run(download, { signal: AbortSignal.any([signal, limit]) });
    } catch (error) {
      signal.throwIfAborted();
      if (limit.aborted) {
        return refuse(
          'timeout',
          `The page was not converted within ${LANES[lane].taskMsMax / 1000} s.`,
        );
      }
      return refuse('tool_failed', `The page could not be converted: ${messageOf(error)}`);
    }
  }

  /** Threads start with the first page, which keeps start-up quick. */
  start(): void {}

  async stop(): Promise<void> {
    for (const pool of this.lanes.values()) await (await pool).destroy();
    this.lanes.clear();
  }

  private poolFor(lane: Lane): Promise<Piscina> {
    const pool = this.lanes.get(lane) ?? startPool(LANES[lane].threadsMax);
    this.lanes.set(lane, pool);
    return pool;
  }
}

async function startPool(maxThreads: number): Promise<Piscina> {
  const { Piscina } = await import('piscina');
  const fromSource = import.meta.url.endsWith('.ts');
  const entry = fromSource ? './testing/source.worker.mjs' : './extraction.worker.js';
  const pool = new Piscina({
    filename: new URL(entry, import.meta.url).href,
    minThreads: 0,
    maxThreads,
    idleTimeout: THREAD_IDLE_MS_MAX,
    resourceLimits: { maxOldGenerationSizeMb: THREAD_HEAP_MB_MAX },
    execArgv: [],
    env: {},
    atomics: 'disabled',
  });
  // A thread's failure also fails its task, which is where it is reported.
  return pool.on('error', () => undefined);
}
