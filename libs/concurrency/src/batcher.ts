import { Fault, isFault } from '#contracts';

export interface BatchOptions<Item, Answer> {
  /** Names the queue in the message of an `overloaded` error. */
  name: string;
  batchSizeMax: number;
  /** A longer queue goes in two parts, so that the callers of one work while the other is away. */
  splitAbove?: number;
  queueSizeMax: number;
  /** Bounds a batch's bytes as well. An item larger than the bound goes alone. */
  bytes?: { of(item: Item): number; max: number };
  /** Gives one answer for each item, in order. */
  flush(items: Item[]): Promise<Answer[]>;
}

interface Waiter<Item, Answer> {
  item: Item;
  resolve(answer: Answer): void;
  reject(error: unknown): void;
}

/** Lets concurrent callers share one round trip: what arrives during a flush forms the next. */
export class Batcher<Item, Answer> {
  private readonly queue: Waiter<Item, Answer>[] = [];
  private flushing = false;

  constructor(private readonly options: BatchOptions<Item, Answer>) {}

  submit(item: Item): Promise<Answer> {
    const { name, queueSizeMax } = this.options;
    if (this.queue.length >= queueSizeMax) {
      const message = `The queue for ${name} is full (${queueSizeMax}). Try again shortly.`;
      return Promise.reject(new Fault('overloaded', message, 250));
    }
    if (!this.flushing) {
      this.flushing = true;
      setImmediate(() => void this.drain());
    }
    return new Promise((resolve, reject) => this.queue.push({ item, resolve, reject }));
  }

  private async drain(): Promise<void> {
    while (this.queue.length > 0) await this.flush(this.take());
    this.flushing = false;
  }

  private take(): Waiter<Item, Answer>[] {
    const { batchSizeMax, splitAbove = Infinity, bytes } = this.options;
    const countMax = Math.min(batchSizeMax, Math.max(splitAbove, Math.ceil(this.queue.length / 2)));
    let count = 0;
    let size = 0;
    for (const { item } of this.queue) {
      size += bytes?.of(item) ?? 0;
      if (count === countMax || (count > 0 && bytes && size > bytes.max)) break;
      count += 1;
    }
    return this.queue.splice(0, count);
  }

  private async flush(batch: Waiter<Item, Answer>[]): Promise<void> {
    try {
      const answers = await this.options.flush(batch.map(({ item }) => item));
      const answer = (): void =>
        batch.forEach((waiter, index) => waiter.resolve(answers[index] as Answer));
      // The next batch leaves first, or it would wait for all that these callers do next.
      if (this.queue.length > 0) setImmediate(answer);
      else answer();
    } catch (error) {
      if (batch.length === 1 || isFault(error, 'unavailable')) {
        for (const waiter of batch) waiter.reject(error);
        return;
      }
      // One item may be to blame, and it must not take its neighbours with it.
      for (const waiter of batch) await this.flush([waiter]);
    }
  }
}
