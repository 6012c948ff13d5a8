/** Keeps the highest scores of many, best first. Of equal scores the earlier one wins. */
export class Best<Item extends { score: number }> {
  readonly items: Item[] = [];

  constructor(private readonly countMax: number) {}

  /** Asking first saves making an item that would not be kept. */
  admits(score: number): boolean {
    return score > (this.items[this.countMax - 1]?.score ?? 0);
  }

  add(item: Item): void {
    if (!this.admits(item.score)) return;
    this.items.splice(this.items.findLastIndex(({ score }) => score >= item.score) + 1, 0, item);
    if (this.items.length > this.countMax) this.items.pop();
  }
}
