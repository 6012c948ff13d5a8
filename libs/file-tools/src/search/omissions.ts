import { isFault } from '#contracts';

const CAUSES_NAMED_MAX = 5;

/** What a search did not look at, so that its result can say so. */
export class Omissions {
  deniedCount = 0;
  hasIgnored = false;
  private readonly causes: string[] = [];
  private failedCount = 0;

  /** Throws any error that is about more than one file. */
  note(error: unknown): void {
    if (!isFault(error, 'tool_failed', 'too_large')) throw error;
    this.failedCount += 1;
    if (this.causes.length < CAUSES_NAMED_MAX)
      this.causes.push(error.message.replaceAll('\n', ' '));
  }

  notes({ isEmpty }: { isEmpty: boolean }): string[] {
    const { deniedCount, failedCount, causes } = this;
    return [
      deniedCount > 0 && `Files or folders left out by policy: ${deniedCount}.`,
      failedCount > 0 &&
        `Files or folders that could not be searched: ${failedCount}. ${causes.join(' ')}`,
      isEmpty &&
        this.hasIgnored &&
        'What .gitignore names was left out. Set include_ignored to search it too.',
    ].filter((note) => note !== false);
  }
}
