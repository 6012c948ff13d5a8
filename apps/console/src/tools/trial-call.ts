import type { UseMutationResult } from '@tanstack/react-query';
import { useState } from 'react';
import { type Input, newCallId } from '../api/client.ts';
import type { CallResult } from '../api/generated/api.ts';
import { useSend, useWrite } from '../api/hooks.ts';

const WAIT_MS = 3_000;

export type TrialCall = Input<'POST /v1/tools/call'>['body'];

/** A request that was shed or cut off says nothing of an earlier one with its id. */
const isSettled = ({ replayed, error }: CallResult): boolean =>
  replayed || !['overloaded', 'unavailable'].includes(error?.code ?? '');

/** A call keeps its id until it is answered, so that sending it again cannot run it twice. */
export function useTrialCall(): UseMutationResult<CallResult, Error, TrialCall> {
  const send = useSend();
  const [unanswered] = useState(() => new Map<string, string>());
  return useWrite(async (call: TrialCall) => {
    const key = JSON.stringify(call);
    const call_id = unanswered.get(key) ?? newCallId();
    unanswered.set(key, call_id);
    const result = await send('POST /v1/tools/call', {
      body: { ...call, call_id, wait_ms: WAIT_MS },
    });
    if (isSettled(result)) unanswered.delete(key);
    return result;
  });
}
