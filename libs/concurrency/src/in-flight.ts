/** Counts work under way, so that a stopping service can wait for it. */
export class InFlight {
  private count = 0;
  private waiters: (() => void)[] = [];

  get size(): number {
    return this.count;
  }

  enter(): void {
    this.count += 1;
  }

  leave(): void {
    this.count -= 1;
    if (this.count === 0) for (const wake of this.waiters.splice(0)) wake();
  }

  /** Resolves, with true, once nothing is under way. */
  async idle(): Promise<true> {
    if (this.count > 0) await new Promise<void>((resolve) => this.waiters.push(resolve));
    return true;
  }
}
