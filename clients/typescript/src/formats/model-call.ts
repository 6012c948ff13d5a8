import { type CallResult, Fault } from '../wire/index.ts';
import type { ToolCall } from '../call.types.ts';
import type { View } from '../files/view.ts';

/** Keeps a call id under 255 bytes, whatever the model's id is made of. */
const MODEL_ID_LENGTH_MAX = 64;

export interface ModelCall extends ToolCall {
  call_id: string;
  /** The id that the model gave, under which it expects the result. */
  model_call_id: string;
}

/** Models repeat ids from reply to reply, and some even within one, so neither is trusted. */
export function withFreshIds(calls: { id: string; tool: string; args: unknown }[]): ModelCall[] {
  const replyId = crypto.randomUUID();
  return calls.map(({ id, tool, args }, index) => ({
    tool,
    args,
    call_id: `${replyId}:${index}:${id.replace(/[^\w-]/g, '').slice(0, MODEL_ID_LENGTH_MAX)}`,
    model_call_id: id,
  }));
}

export function pairUp(
  calls: readonly ModelCall[],
  results: readonly CallResult[],
  views: readonly View[],
): { id: string; result: CallResult; view: View }[] {
  return calls.map(({ model_call_id: id }, index) => {
    const result = results[index];
    if (result) return { id, result, view: views[index] ?? { text: result.for_llm, images: [] } };
    throw new Fault('bad_request', `There are ${calls.length} calls but ${index} results.`);
  });
}
