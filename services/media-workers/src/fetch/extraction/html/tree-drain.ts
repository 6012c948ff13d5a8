import type { End } from '../markdown-lines.ts';
import type { MarkdownWriter } from './markdown-writer.ts';
import { type Element, isElement, textOf } from './nodes.ts';
import type { PageCleaner } from './page-cleaner.ts';

/** Writes what is finished of a tree that is still being parsed, and lets go of it. */
export class TreeDrain {
  /** The unfinished elements that were begun, outermost first. An unseen one has no `leave`. */
  private readonly entered: { element: Element; leave?: End }[] = [];
  private unfinished: ReadonlySet<Element> = new Set();
  private unfinishedBefore = this.unfinished;

  constructor(
    private readonly writer: MarkdownWriter,
    private readonly cleaner: PageCleaner,
  ) {}

  drain(body: Element, unfinished: ReadonlySet<Element>): void {
    this.unfinishedBefore = this.unfinished;
    this.unfinished = unfinished;
    this.drainChildren(body, 0, true);
    if (unfinished.size === 0) this.leaveTo(0);
  }

  private drainChildren(parent: Element, depth: number, isSeen: boolean): void {
    this.cleaner.clean(parent, this.unfinished);
    let done = 0;
    for (const child of parent.childNodes) {
      const isUnfinished = isElement(child) && this.unfinished.has(child);
      if (this.entered[depth]?.element !== child) {
        // Most elements end within the next batch. The rest then have enough in them to be judged.
        if (isUnfinished && !this.unfinishedBefore.has(child)) break;
        this.leaveTo(depth);
        if (isUnfinished) this.enter(child, isSeen);
        else if (isSeen) this.writer.write(child);
        else this.cleaner.hiddenLength += textOf(child).length;
      }
      const begun = this.entered[depth];
      if (begun) this.drainChildren(begun.element, depth + 1, begun.leave !== undefined);
      if (isUnfinished) break;
      this.leaveTo(depth);
      done += 1;
    }
    parent.childNodes.splice(0, done);
  }

  private enter(element: Element, isParentSeen: boolean): void {
    const isSeen = isParentSeen && !this.cleaner.isUnseen(element);
    this.entered.push({ element, leave: isSeen ? this.writer.enter(element) : undefined });
  }

  private leaveTo(depth: number): void {
    while (this.entered.length > depth) this.entered.pop()?.leave?.();
  }
}
