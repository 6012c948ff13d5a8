/** Lets each key through `countMax` times in each window of time. */
export class WindowCounter {
  private readonly counts = new Map<string, number>();
  private window = 0;

  constructor(
    private readonly countMax: number,
    private readonly windowMs: number,
  ) {}

  get waitMs(): number {
    return Math.ceil(this.windowMs - (performance.now() % this.windowMs));
  }

  admit(key: string): boolean {
    const count = this.countOf(key) + 1;
    this.counts.set(key, count);
    return count <= this.countMax;
  }

  isSpent(key: string): boolean {
    return this.countOf(key) >= this.countMax;
  }

  private countOf(key: string): number {
    const window = Math.floor(performance.now() / this.windowMs);
    if (window !== this.window) this.counts.clear();
    this.window = window;
    return this.counts.get(key) ?? 0;
  }
}
