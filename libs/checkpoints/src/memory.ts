import { LRUCache } from 'lru-cache';

import { cacheBytes, KeyedQueue } from '#concurrency';

import { Scanner, type ScanSetting, type Seen, unseen } from './scanner.ts';
import type { Store } from './store.ts';

const ENTRY_MEMORY_BYTES = 256;
const IDLE_MS_MAX = 3_600_000;
const NUMBERS_MAX = 10_000;
/** A scan that had to read this many files leaves what it saw for the other replicas. */
const SHARED_FROM_READS = 1_000;

export interface Scan {
  tree: string;
  entryCount: number;
  leftOutCount: number;
}

interface Remembered {
  era: string;
  top: Seen;
  last?: Scan & { startedAt: number };
}

/** What this replica remembers of workspaces. It only saves work: the volume is always looked at. */
export class Memory {
  /** By store, with its era: a number that is taken, or is the next. */
  readonly numbers = new LRUCache<string, number>({ max: NUMBERS_MAX });
  private readonly queue = new KeyedQueue();
  private readonly seen = new LRUCache<string, Remembered>({
    maxSize: cacheBytes('fileStates'),
    ttl: IDLE_MS_MAX,
    ttlAutopurge: true,
  });

  /** The workspace as it is now. Those who wait for one scan share the next. */
  scan(store: Store, era: string, settingOf: () => Promise<ScanSetting>): Promise<Scan> {
    const askedAt = performance.now();
    return this.queue.run(store.folder, async () => {
      const known = this.seen.get(store.folder) ?? (await this.load(store));
      if (known.era === era && known.last && known.last.startedAt > askedAt) return known.last;
      const startedAt = performance.now();
      const scanner = new Scanner({ ...(await settingOf()), isDoubtful: known.era !== era });
      try {
        const tree = await scanner.whole(known.top);
        const { entryCount, leftOutCount, readCount } = scanner;
        known.era = era;
        known.last = { tree, entryCount, leftOutCount, startedAt };
        if (readCount >= SHARED_FROM_READS) await this.save(store, known);
        return known.last;
      } finally {
        // A scan that was cut short has not counted all that is remembered.
        const count = Math.max(scanner.entryCount, known.last?.entryCount ?? 0);
        this.seen.delete(store.folder);
        this.seen.set(store.folder, known, { size: (count + 1) * ENTRY_MEMORY_BYTES });
      }
    });
  }

  private async load(store: Store): Promise<Remembered> {
    const text = await store.readText('seen');
    return text?.endsWith('\n') ? (JSON.parse(text) as Remembered) : { era: '', top: unseen('') };
  }

  private async save(store: Store, { era, top }: Remembered): Promise<void> {
    const text = `${JSON.stringify({ era, top })}\n`;
    if (text.length > store.objects.roomBytes) return;
    if (!(await store.has('seen'))) store.objects.addedBytes += text.length;
    await store.replace('seen', text);
  }
}
