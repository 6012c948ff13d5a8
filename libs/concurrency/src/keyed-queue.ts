import pLimit, { type LimitFunction } from 'p-limit';

interface Queue {
  limit: LimitFunction;
  size: number;
}

/** Runs the work for each key in order of arrival, `concurrency` at a time. An idle key is forgotten. */
export class KeyedQueue {
  private readonly queues = new Map<string, Queue>();
  /** Making a limiter costs more than most of the work that it is given. */
  private spare?: LimitFunction;

  constructor(private readonly concurrency = 1) {}

  /** Running and waiting. The caller bounds it, since it knows what to refuse with. */
  sizeOf(key: string): number {
    return this.queues.get(key)?.size ?? 0;
  }

  async run<Value>(key: string, work: () => Promise<Value>): Promise<Value> {
    const queue = this.queues.get(key) ?? this.open(key);
    queue.size += 1;
    try {
      return await queue.limit(work);
    } finally {
      queue.size -= 1;
      if (queue.size === 0) {
        this.queues.delete(key);
        this.spare = queue.limit;
      }
    }
  }

  private open(key: string): Queue {
    const queue = { limit: this.spare ?? pLimit(this.concurrency), size: 0 };
    this.spare = undefined;
    this.queues.set(key, queue);
    return queue;
  }
}
