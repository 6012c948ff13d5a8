import { randomUUID } from 'node:crypto';
import { pause } from '#concurrency';
import { type CallResult, capabilityFor, type JsonObject, type Question } from '#contracts';
import { type InputRequest, requestsOf } from '../../calls/questions/inquiry.ts';
import type { McpRequest } from './exchange.ts';
import { answerableIn } from './older-sessions.ts';
import type { Visit } from './visitor.ts';

const LOOK_MS = 500;
const DECLINED = { action: 'decline' };

/**
 * Before 2026, a question is a request to the client, on the stream of its call. Gives the call's
 * state once it has had the answer, or has stopped waiting for it.
 */
export async function askOlderClient(
  callId: string,
  question: Question,
  { send, signal }: McpRequest,
  { visitor, sessions, sessionId }: Visit,
): Promise<CallResult> {
  const { input_id } = question;
  const ask = async (request: InputRequest): Promise<{ response: JsonObject } | CallResult> => {
    if (!answerableIn(sessionId).includes(capabilityFor({ ...request })))
      return { response: DECLINED };
    const id = randomUUID();
    const heard = new AbortController();
    let response: JsonObject = DECLINED;
    const forget = sessions.expect(visitor.scope, id, (result = DECLINED) => {
      response = result;
      heard.abort();
    });
    try {
      await send({ id, method: request.method, params: withElicitationId(request.params, id) });
      for (;;) {
        await pause(LOOK_MS, heard.signal);
        if (heard.signal.aborted) return { response };
        signal.throwIfAborted();
        const now = await visitor.get(callId);
        if (now.input?.input_id === input_id) continue;
        await send({ method: 'notifications/cancelled', params: { requestId: id } });
        return now;
      }
    } finally {
      forget();
    }
  };

  const responses: JsonObject = {};
  for (const [key, request] of requestsOf(question)) {
    const asked = await ask(request);
    if ('state' in asked) return asked;
    responses[key] = asked.response;
  }
  return visitor.answer({ call_id: callId, input_id, responses }).catch(async (error: unknown) => {
    // Such a client cannot be asked to mend its answer, so the call would wait in vain.
    await visitor.cancel(callId);
    throw error;
  });
}

/** A page to open needs an id, which a server since 2026 does not give. */
const withElicitationId = (params: JsonObject | undefined, id: string): JsonObject | undefined =>
  params?.mode === 'url' ? { elicitationId: id, ...params } : params;
