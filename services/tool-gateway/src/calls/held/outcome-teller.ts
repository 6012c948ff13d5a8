import type { Bus } from '#bus';
import { Repeater } from '#concurrency';
import { type CallResult, headOf, isFault, Supervisor } from '#contracts';
import type { CallRecord, JournalReader } from '#journal';
import { withEndMark } from '#tool-kit';
import type { HeldCall, HeldCalls } from './held-calls.ts';

const LOOK_MS = 1_000;
const BATCH_SIZE = 200;
/** A caller that waits has fetched the outcome by then. */
const GRACE_MS = 3_000;
/** How long the same request, sent again, still gets the outcome. */
const KEPT_MS = 24 * 3_600_000;
/** A call that has no record by then was refused. */
const UNRECORDED_MS_MAX = 60_000;
const NEWS_CHARACTERS_MAX = 32_000;
const NEWS_RETRIES = 10;

/** Tells a session how its held call ended, when nobody came for the outcome. */
export class OutcomeTeller extends Repeater {
  constructor(
    private readonly bus: Bus,
    private readonly held: HeldCalls,
    private readonly reader: JournalReader,
  ) {
    super('Telling of held calls', LOOK_MS, async () => {
      const due = await held.claimDue(BATCH_SIZE);
      await Promise.all(due.map((call) => this.look(call)));
      return due.length === BATCH_SIZE;
    });
  }

  private async look(call: HeldCall): Promise<unknown> {
    const { held } = this;
    const forget = (): Promise<unknown> => held.forget(call.tenant, call.call_id);
    const record = await this.reader.find(call.tenant, call.call_id);
    if (!record) return call.age_ms > UNRECORDED_MS_MAX && forget();
    const { state, opened, heldFor } = record;
    if (call.is_told || !heldFor || opened.fingerprint !== call.fingerprint) return forget();
    if (state.status !== 'finished') return undefined;
    if (!call.has_ended) return held.markEnded(call, false, GRACE_MS);
    // Whoever cancels a call wants no more work from it.
    if (state.result && state.outcome !== 'cancelled' && heldFor.context.session_key) {
      await this.tell(record, state.result);
    }
    return call.by_content ? held.markEnded(call, true, KEPT_MS) : forget();
  }

  private async tell(
    { tenant, recordId, opened, heldFor }: CallRecord,
    result: CallResult,
  ): Promise<void> {
    const fate = result.error?.code ?? 'completed';
    const heading = `[Call of ${opened.tool} (${opened.call_id}), held for approval: ${fate}]`;
    const shown = headOf(result.for_llm, NEWS_CHARACTERS_MAX);
    const text =
      shown === result.for_llm
        ? shown
        : `${withEndMark(shown)}\n[Cut here. calls.get has all of it.]`;
    try {
      // The key makes a second telling start nothing.
      await this.bus.request(Supervisor.startRun, {
        tenant,
        key: `call/${recordId}`,
        reference: `call/${recordId}`,
        kind: 'result',
        context: heldFor?.context,
        message: `${heading}\n${text}`,
        label: opened.tool,
        max_retries: NEWS_RETRIES,
        continues_run_id: opened.run_id,
      });
    } catch (error) {
      // Any other refusal, as for an agent that has gone, would be the same next time.
      if (!isFault(error) || isFault(error, 'unavailable', 'timeout', 'overloaded', 'internal')) {
        throw error;
      }
    }
  }
}
