import type { CallOptions, Context, ToolCall } from '../call.types.ts';
import type { View } from '../files/view.ts';
import type { ToolplaneClient } from '../toolplane-client.ts';
import {
  type CallResult,
  callResultShape,
  canonicalJson,
  decode,
  holdsLargeNumber,
  isFault,
} from '../wire/index.ts';
import { activeTraceparent } from './active-trace.ts';

const ROUNDED =
  'Nothing ran: a number past 2^53 loses digits on its way here. Send it again as a string.';

export const NOT_SHOWN = "[Its images are not shown: this model's API takes none from a tool.]";
export const REJECTED = 'The user rejected this call';
export const FORGOTTEN =
  'Toolplane knows no held call for this approval. If there was one, it may have run.';

export interface AdapterOptions extends CallOptions {
  /** Waits for an approver inside the tool, and never pauses the framework's run. */
  waitForApproval?: boolean;
  /** False gives the model only the paths of images. */
  images?: boolean;
}

/** A call as the model made it. */
export interface ModelRequest {
  id: string;
  tool: string;
  args: unknown;
}

/** What the framework offers to one execution of a tool. */
export type Execution = Omit<CallOptions, 'onInput'>;

/** What every adapter does between a framework's tool and the plane. */
export class Bridge {
  private readonly nonces = new WeakMap<object, string>();

  constructor(
    private readonly plane: ToolplaneClient,
    private readonly context: Context,
    private readonly options: AdapterOptions,
  ) {}

  /** Models repeat their ids, so `place` must tell this call from an equal one made at another time. */
  async identify(request: ModelRequest, place: unknown): Promise<ToolCall & { call_id: string }> {
    const { agent_id, user_id, session_key, run_id, turn_id } = this.context;
    const caller = [agent_id, user_id, session_key, run_id, turn_id].map((part) => part ?? '');
    const text = new TextEncoder().encode(canonicalJson([caller, place, request]));
    const digest = new Uint8Array(await crypto.subtle.digest('SHA-256', text));
    const call_id = Array.from(digest, (byte) => byte.toString(16).padStart(2, '0')).join('');
    return { tool: request.tool, args: request.args, call_id };
  }

  /** A place that lasts as long as the framework keeps one of its objects. */
  placeOf(anchor: object): string {
    const nonce = this.nonces.get(anchor) ?? crypto.randomUUID();
    this.nonces.set(anchor, nonce);
    return nonce;
  }

  /** Runs nothing, so a call that is allowed still passes the framework's own guards first. */
  async wouldBeHeld(request: ModelRequest): Promise<boolean> {
    if (this.options.waitForApproval || holdsLargeNumber(request.args)) return false;
    try {
      return (await this.plane.check(request, this.context, this.optionsFor())).verdict === 'ask';
    } catch (error) {
      // The call itself will meet the same fault, and tell the model.
      if (isFault(error)) return false;
      throw error;
    }
  }

  /** Puts a call before the approvers, and says whether it now waits for them. */
  async hold(call: ToolCall, execution: Execution = {}): Promise<boolean> {
    const result = await this.run(call, { ...execution, waitForApproval: false });
    return result.state === 'awaiting_approval';
  }

  /** Only Toolplane's approvers release a held call: a framework's approval leads here, to wait. */
  async run(call: ToolCall, execution: Execution): Promise<CallResult> {
    if (!holdsLargeNumber(call.args))
      return this.plane.call(call, this.context, this.optionsFor(execution));
    return failure(call.call_id, 'invalid_arguments', ROUNDED);
  }

  find(callId: string): Promise<CallResult | undefined> {
    return unlessMissing(this.plane.getCall(callId, this.optionsFor()));
  }

  /** An approver may have come first, so only the plane can tell the model whether it ran. */
  async reject(callId: string | undefined, remark?: string): Promise<CallResult> {
    const result =
      callId && (await unlessMissing(this.plane.cancelCall(callId, this.optionsFor())));
    const outcome = result || failure(callId, 'outcome_unknown', FORGOTTEN);
    const isLate = result && result.error?.code !== 'cancelled';
    const note = `${REJECTED}${isLate ? ' only after it had ended' : ''}.`;
    return {
      ...outcome,
      for_llm: `${outcome.for_llm}\n${note}${remark ? ` They said: ${remark}` : ''}`,
    };
  }

  async view(result: CallResult, execution: Execution = {}): Promise<View> {
    if (this.options.images === false) return { text: result.for_llm, images: [] };
    return this.plane.view(result, this.context, this.optionsFor(execution));
  }

  private optionsFor(execution: Execution = {}): CallOptions {
    const { options } = this;
    const signals = [options.signal, execution.signal].filter((signal) => signal !== undefined);
    return {
      signal: signals.length > 1 ? AbortSignal.any(signals) : signals[0],
      traceparent: options.traceparent ?? activeTraceparent() ?? execution.traceparent,
      waitForApproval: options.waitForApproval || (execution.waitForApproval ?? true),
      onInput: options.onInput ?? (() => ({ action: 'decline' })),
      onPending: (result) => {
        options.onPending?.(result);
        execution.onPending?.(result);
      },
    };
  }
}

const failure = (call_id: string | undefined, code: string, message: string): CallResult =>
  decode(callResultShape, {
    call_id,
    state: 'finished',
    is_error: true,
    for_llm: message,
    error: { code, message },
  });

const unlessMissing = (asking: Promise<CallResult>): Promise<CallResult | undefined> =>
  asking.catch((error: unknown) => {
    if (isFault(error, 'not_found')) return undefined;
    throw error;
  });
