import { Fault, isFault, type ToolSpec } from '#contracts';
import type { Visitor } from './visitor.ts';

const WATCHER_COUNT_MAX = 1_000;
const LOOK_INTERVAL_MS = 3_000;

interface Watcher {
  tenant: string;
  subscriber: string;
  listener: ListListener;
  look(): Promise<void>;
  end(): void;
}

export interface ListListener {
  onChanged(): void;
  onResourceChanged(uri: string): void;
  onEnd(): void;
}

/** Tells the clients that hold a stream open when their own list of tools is no longer the same. */
export class ListWatchers {
  private readonly watchers = new Set<Watcher>();
  private isClosed = false;
  private readonly timer = setInterval(() => this.wake(), LOOK_INTERVAL_MS).unref();

  /** Returns the function that stops watching. */
  async watch(visitor: Visitor, listener: ListListener): Promise<() => void> {
    const { tenant } = visitor;
    let seen = await visitor.listTools();
    if (this.isClosed) throw new Fault('unavailable', 'This replica is stopping. Try again.');
    if ([...this.watchers].filter((it) => it.tenant === tenant).length >= WATCHER_COUNT_MAX) {
      throw new Fault('overloaded', `This tenant has ${WATCHER_COUNT_MAX} streams open here.`);
    }
    let looksOwed = 0;
    const look = async (): Promise<void> => {
      looksOwed += 1;
      if (looksOwed > 1) return;
      try {
        const tools = await visitor.listTools();
        if (this.watchers.has(watcher) && !areSame(tools, seen)) listener.onChanged();
        seen = tools;
      } catch (error) {
        if (isFault(error, 'unauthenticated', 'unknown_agent', 'denied')) watcher.end();
      } finally {
        const wasWokenMeanwhile = looksOwed > 1;
        looksOwed = 0;
        if (wasWokenMeanwhile) void look();
      }
    };
    const end = (): void => {
      if (this.watchers.delete(watcher)) listener.onEnd();
    };
    const watcher: Watcher = { tenant, subscriber: visitor.subscriber, listener, look, end };
    this.watchers.add(watcher);
    return end;
  }

  wake(tenant?: string): void {
    for (const watcher of this.watchers) {
      if (tenant === undefined || watcher.tenant === tenant) void watcher.look();
    }
  }

  noteResource(subscriber: string, uri: string): void {
    for (const watcher of this.watchers) {
      if (watcher.subscriber === subscriber) watcher.listener.onResourceChanged(uri);
    }
  }

  close(): void {
    this.isClosed = true;
    clearInterval(this.timer);
    for (const watcher of this.watchers) watcher.end();
  }
}

const shown = (tool?: ToolSpec): string =>
  JSON.stringify([tool?.name, tool?.description, tool?.parameters]);

const areSame = (tools: ToolSpec[], others: ToolSpec[]): boolean =>
  tools.length === others.length &&
  tools.every((tool, index) => tool === others[index] || shown(tool) === shown(others[index]));
