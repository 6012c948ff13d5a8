const WIDTH = 30;
const REDRAW_MS = { terminal: 100, log: 5000 };

/** Draws on standard error. Where that is no terminal, it writes a line now and then. */
export class ProgressBar {
  private done = 0;
  private drawnAtMs = Date.now();

  constructor(
    private readonly label: string,
    private readonly total: number,
  ) {}

  advance(count: number): void {
    this.done += count;
    const { isTTY } = process.stderr;
    const isLast = this.done >= this.total;
    if (!isLast && Date.now() - this.drawnAtMs < REDRAW_MS[isTTY ? 'terminal' : 'log']) return;
    this.drawnAtMs = Date.now();
    const share = Math.min(1, this.done / this.total);
    const bar = '#'.repeat(Math.floor(share * WIDTH)).padEnd(WIDTH, '-');
    const line = `${this.label} [${bar}] ${Math.floor(share * 100)}% ${this.done}/${this.total}`;
    process.stderr.write(isTTY && !isLast ? `${line}\x1b[K\r` : `${line}\n`);
  }
}
