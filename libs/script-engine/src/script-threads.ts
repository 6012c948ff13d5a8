import { ScriptThread } from './script-thread.ts';

const THREADS_MAX = 16;
const TENANT_THREADS_MAX = 4;
const IDLE_MS_MAX = 60_000;

interface Request {
  tenant: string;
  grant(thread: ScriptThread): void;
}

/** Lends each script a thread to itself, in order of arrival. No tenant gets all of them. */
export class ScriptThreads {
  private readonly lent = new Map<ScriptThread, string>();
  private readonly idle = new Map<ScriptThread, NodeJS.Timeout>();
  private readonly requests = new Set<Request>();

  /** Rejects if the signal aborts first. */
  borrow(tenant: string, signal: AbortSignal): Promise<ScriptThread> {
    return new Promise((grant, reject) => {
      signal.throwIfAborted();
      const request = { tenant, grant };
      signal.addEventListener('abort', () => {
        this.requests.delete(request);
        reject(signal.reason);
      });
      this.requests.add(request);
      this.serve();
    });
  }

  async giveBack(thread: ScriptThread): Promise<void> {
    if (await thread.reset()) {
      const retire = (): void => {
        this.idle.delete(thread);
        thread.end();
      };
      this.idle.set(thread, setTimeout(retire, IDLE_MS_MAX).unref());
    }
    this.lent.delete(thread);
    this.serve();
  }

  /** Whether another script could begin if this tenant gave a thread back. */
  isWantedFrom(holder: string): boolean {
    return [...this.requests].some(({ tenant }) => tenant === holder || this.hasShareLeft(tenant));
  }

  close(): void {
    for (const [thread, timer] of this.idle) {
      clearTimeout(timer);
      thread.end();
    }
    this.idle.clear();
  }

  private serve(): void {
    for (const request of this.requests) {
      if (this.lent.size >= THREADS_MAX) return;
      if (!this.hasShareLeft(request.tenant)) continue;
      const [thread, timer] = [...this.idle].at(-1) ?? [new ScriptThread()];
      clearTimeout(timer);
      this.idle.delete(thread);
      this.requests.delete(request);
      this.lent.set(thread, request.tenant);
      request.grant(thread);
    }
  }

  private hasShareLeft(tenant: string): boolean {
    let count = 0;
    for (const holder of this.lent.values()) if (holder === tenant) count += 1;
    return count < TENANT_THREADS_MAX;
  }
}
