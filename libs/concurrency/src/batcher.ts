import { Fault, isFault } from '#contracts';

export interface BatchOptions<Item, Answer> {
  /** Names the queue in the message of an `overloaded` error. */
  name: string;
  batchSizeMax: number;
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
    const { batchSizeMax, bytes } = this.options;
    let count = 0;
    let size = 0;
    for (const { item } of this.queue) {
      size += bytes?.of(item) ?? 0;
      if (count === batchSizeMax || (count > 0 && bytes && size > bytes.max)) break;
      count += 1;
    }
    return this.queue.splice(0, count);
  }

  private async flush(batch: Waiter<Item, Answer>[]): Promise<void> {
    try {
      const answers = await this.options.flush(batch.map(({ item }) => item));
      batch.forEach((waiter, index) => waiter.resolve(answers[index] as Answer));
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
