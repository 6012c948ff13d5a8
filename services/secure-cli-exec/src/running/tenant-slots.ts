import { Fault } from '#contracts';

const RETRY_AFTER_MS = 1_000;

export interface SlotLimits {
  runningMax: number;
  waitingMax: number;
  waitMsMax: number;
}

interface Share {
  running: number;
  /** In order of arrival. Calling one hands it a slot. */
  waiting: Set<() => void>;
}

/** Bounds how many commands one tenant runs at once, so that it cannot starve the others. */
export class TenantSlots {
  private readonly shares = new Map<string, Share>();

  constructor(private readonly limits: SlotLimits) {}

  async hold<Value>(
    tenant: string,
    signal: AbortSignal,
    work: (hasWaited: boolean) => Promise<Value>,
  ): Promise<Value> {
    signal.throwIfAborted();
    const share = this.shares.get(tenant) ?? { running: 0, waiting: new Set() };
    this.shares.set(tenant, share);
    const isFull = share.running >= this.limits.runningMax;
    if (isFull) await this.wait(share, signal);
    else share.running += 1;
    try {
      return await work(isFull);
    } finally {
      const [next] = share.waiting;
      if (next) next();
      else share.running -= 1;
      if (share.running === 0) this.shares.delete(tenant);
    }
  }

  private wait({ waiting }: Share, signal: AbortSignal): Promise<void> {
    if (waiting.size >= this.limits.waitingMax) return Promise.reject(this.overloaded());
    return new Promise((resolve, reject) => {
      const leaving = (settle: () => void) => (): void => {
        waiting.delete(admit);
        clearTimeout(timer);
        signal.removeEventListener('abort', cancel);
        settle();
      };
      const admit = leaving(resolve);
      const cancel = leaving(() => reject(signal.reason));
      const giveUp = leaving(() => reject(this.overloaded()));
      const timer = setTimeout(giveUp, this.limits.waitMsMax);
      signal.addEventListener('abort', cancel);
      waiting.add(admit);
    });
  }

  private overloaded(): Fault {
    const message =
      `This tenant is running its limit of ${this.limits.runningMax} commands at once, ` +
      'so this one did not start. Try again when one has finished.';
    return new Fault('overloaded', message, RETRY_AFTER_MS);
  }
}
