import {
  type CallResult,
  callResultShape,
  Calls,
  decode,
  Fault,
  isFault,
  MESSAGE_BYTES_MAX,
  stringifyJson,
  Tools,
} from './wire/index.ts';
import type { CallOptions, Context, ToolCall } from './call.types.ts';
import type { Attempts, Requester, RequestOptions } from './requester.ts';
import { isTransient, pause, Retries } from './retry.ts';
import { Silence } from './transports/silence-fault.ts';

const POLL_INTERVAL_MIN_MS = 250;
const CANCEL_TIMEOUT_MS = 2_000;
const ENVELOPE_BYTES = 64;

interface Slot {
  call: ToolCall & { call_id: string };
  result: CallResult;
  /** It was seen under way, or went unanswered. No later refusal can then say that nothing ran. */
  mayHaveRun: boolean;
  /** The caller chose the id, and so may have sent it before. */
  isIdGiven: boolean;
}

/** Sees the calls of one `call` or `batch` through to their outcomes. */
export class CallRunner {
  private readonly sending: RequestOptions;
  private readonly retries: Retries;

  constructor(
    private readonly requester: Requester,
    private readonly context: Context,
    private readonly options: CallOptions,
  ) {
    this.sending = { signal: options.signal, traceparent: options.traceparent, retry: true };
    this.retries = new Retries(requester.settings.retry, options.signal);
  }

  async one(call: ToolCall): Promise<CallResult> {
    const slot = slotFor(call);
    await this.run([slot], () => this.sendOne(slot));
    return outcomeOf(slot);
  }

  async many(calls: readonly ToolCall[]): Promise<CallResult[]> {
    const slots = calls.map(slotFor);
    await this.run(slots, (open) => this.sendMany(open));
    return slots.map(outcomeOf);
  }

  private async run(slots: Slot[], send: (open: Slot[]) => Promise<void>): Promise<void> {
    const { signal, waitForApproval, onPending, onInput } = this.options;
    signal?.throwIfAborted();
    let open = slots;
    try {
      while (open.length > 0) {
        const sentAtMs = performance.now();
        await send(open);
        for (const slot of open) slot.mayHaveRun ||= isUnderWay(slot);
        const unfinished = open.filter(({ result }) => result.state !== 'finished');
        if (unfinished.length === 0) {
          open = await this.worthRetrying(open);
          continue;
        }
        open = unfinished;
        const shed = open.find(({ result }) => !result.state)?.result.error;
        if (shed) {
          if (await this.retries.next(shed.retry_after_ms)) continue;
          throw new Fault('overloaded', shed.message, shed.retry_after_ms);
        }
        const started = open.filter(({ result }) => result.state !== 'not_started');
        for (const { result } of started) onPending?.(result);
        const isHeld = started.some(({ result }) => result.state === 'awaiting_approval');
        if (isHeld && !waitForApproval) return;
        for (const { call_id, input } of started.map(({ result }) => result)) {
          if (!input) continue;
          if (!onInput) return;
          const answer = { ...(await onInput(input, call_id)), call_id, input_id: input.input_id };
          await this.requester.request(Calls.answer, { ...answer, wait_ms: 0 }, this.sending);
        }
        await pause(sentAtMs + POLL_INTERVAL_MIN_MS - performance.now(), signal);
      }
    } catch (error) {
      if (signal?.aborted) await this.cancel(open);
      if (signal?.aborted || !isFault(error)) throw error;
      for (const slot of open) slot.result = failed(slot, error);
    }
  }

  private async sendOne(slot: Slot): Promise<void> {
    const { requester, context, sending, waitMs: wait_ms } = this;
    const { call_id } = slot.call;
    slot.result = isUnderWay(slot)
      ? await requester.request(Calls.get, { call_id, wait_ms }, sending)
      : await requester.request(
          Tools.call,
          { ...slot.call, context, wait_ms },
          this.starting([slot]),
        );
  }

  private async sendMany(open: Slot[]): Promise<void> {
    const { requester, context, waitMs: wait_ms } = this;
    const slots = leadingThatFit(open, MESSAGE_BYTES_MAX - sizeOf(context) - ENVELOPE_BYTES);
    const [first] = slots;
    if (first && slots.length === 1) {
      return this.sendOne(first).catch((error: unknown) => {
        if (!isFault(error, 'too_large')) throw error;
        first.result = failed(first, error);
      });
    }
    const calls = slots.map(({ call }) => call);
    const sending = this.starting(slots);
    const { results } = await requester.request(Tools.batch, { calls, context, wait_ms }, sending);
    for (const [index, slot] of slots.entries()) {
      const result = results[index];
      if (!result) {
        sending.onSilence();
        throw new Silence(`the reply has no result for call ${index + 1}`);
      }
      slot.result = result.truncated ? await this.fetchWhole(result) : result;
    }
  }

  private starting(slots: Slot[]): Attempts & { onSilence: () => void } {
    const onSilence = (): void => {
      for (const slot of slots) slot.mayHaveRun = true;
    };
    return { ...this.sending, onSilence };
  }

  private async fetchWhole(cut: CallResult): Promise<CallResult> {
    try {
      const reference = { call_id: cut.call_id, wait_ms: 0 };
      const whole = await this.requester.request(Calls.get, reference, this.sending);
      return { ...whole, replayed: cut.replayed };
    } catch (error) {
      if (isFault(error)) return cut;
      throw error;
    }
  }

  /** Only failures at the end are tried again: an earlier one would run after its successors. */
  private async worthRetrying(slots: Slot[]): Promise<Slot[]> {
    const lastSettled = slots.findLastIndex((slot) => !isPutOff(slot));
    const trailing = slots.slice(lastSettled + 1);
    const [first] = trailing;
    return first && (await this.retries.next(first.result.error?.retry_after_ms)) ? trailing : [];
  }

  private async cancel(slots: Slot[]): Promise<void> {
    const options = { traceparent: this.options.traceparent, timeoutMs: CANCEL_TIMEOUT_MS };
    await Promise.allSettled(
      slots.map(({ call: { call_id } }) =>
        this.requester.request(Calls.cancel, { call_id, wait_ms: 0 }, options),
      ),
    );
  }

  private get waitMs(): number {
    return this.requester.settings.waitMs;
  }
}

function slotFor({ tool, args, call_id }: ToolCall): Slot {
  const call = { tool, args, call_id: call_id || crypto.randomUUID() };
  const result = decode(callResultShape, { call_id: call.call_id, state: 'not_started' });
  return { call, result, mayHaveRun: false, isIdGiven: Boolean(call_id) };
}

const isUnderWay = ({ result }: Slot): boolean =>
  ['running', 'awaiting_approval', 'awaiting_input'].includes(result.state);

const isPutOff = ({ result }: Slot): boolean => !result.replayed && isTransient(result.error?.code);

const sizeOf = (value: unknown): number => new TextEncoder().encode(stringifyJson(value)).length;

/** As many calls as one message holds, and at least one. */
function leadingThatFit(slots: Slot[], bytesMax: number): Slot[] {
  let bytes = 0;
  const firstOver = slots.findIndex(({ call }) => (bytes += sizeOf(call) + 1) > bytesMax);
  return firstOver === -1 ? slots : slots.slice(0, Math.max(firstOver, 1));
}

const outcomeOf = (slot: Slot): CallResult =>
  slot.mayHaveRun && isPutOff(slot)
    ? failed(slot, new Fault('unavailable', slot.result.for_llm))
    : slot.result;

/** In a finished result `overloaded` says that nothing ran, which a shed request cannot know. */
function withDoubt({ mayHaveRun, isIdGiven }: Slot, fault: Fault): Fault {
  const { code, message, retryAfterMs } = fault;
  if (mayHaveRun || (isIdGiven && code === 'overloaded')) {
    const advice = 'The call may have run. Check its effects before you repeat it.';
    return new Fault('outcome_unknown', `${message} ${advice}`);
  }
  return isIdGiven && code === 'unavailable'
    ? new Fault(code, `${message} If the call was sent before, it may have run.`, retryAfterMs)
    : fault;
}

function failed(slot: Slot, fault: Fault): CallResult {
  const { failure } = withDoubt(slot, fault);
  return decode(callResultShape, {
    call_id: slot.call.call_id,
    state: 'finished',
    for_llm: failure.message,
    is_error: true,
    error: failure,
  });
}
