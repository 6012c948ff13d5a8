import type { CallResult, Failure } from '#contracts';
import { log } from '#telemetry';
import type { JournalWriter } from '../journal/journal.writer.ts';
import { type Attempt, openingOf } from './attempt.ts';
import { measureRefusal } from './call.metrics.ts';
import { failedResult } from './results.ts';

const JOURNALLED_PER_SECOND_MAX = 100;

/** Answers a call that will not run, and journals it unless its tenant is flooding. */
export class Refusals {
  private readonly counts = new Map<string, number>();
  private second = 0;

  constructor(private readonly writer: JournalWriter) {}

  async refuse(attempt: Attempt, failure: Failure): Promise<CallResult> {
    const { tenant, secrets } = attempt.access;
    const result = failedResult(attempt.callId, failure, secrets.scrubber);
    const journalled = this.hasRoom(tenant) && (await this.journal(attempt, result, failure));
    measureRefusal(tenant, failure.code, journalled, attempt.decision);
    return result;
  }

  private async journal(attempt: Attempt, result: CallResult, { code }: Failure): Promise<boolean> {
    try {
      const { stream, data, payload } = openingOf(attempt);
      await this.writer.refuse(stream, { ...data, outcome: code }, { ...payload, result });
      return true;
    } catch (error) {
      // Nothing ran, so the refusal stands without its record.
      log.warn({ error }, 'A refusal was not journalled');
      return false;
    }
  }

  private hasRoom(tenant: string): boolean {
    const second = Math.floor(performance.now() / 1000);
    if (second !== this.second) this.counts.clear();
    this.second = second;
    const count = (this.counts.get(tenant) ?? 0) + 1;
    this.counts.set(tenant, count);
    return count <= JOURNALLED_PER_SECOND_MAX;
  }
}
