import { randomUUID } from 'node:crypto';
import {
  CLIENT_CAPABILITIES_META_KEY,
  type InputRequiredResult,
  INVALID_PARAMS,
  LOG_LEVEL_META_KEY,
  MissingRequiredClientCapabilityError,
  ProtocolError,
  type RequestId,
} from '@modelcontextprotocol/server';
import {
  answerableBy,
  type CallResult,
  isFault,
  isJsonObject,
  type JsonObject,
  type Progress,
} from '#contracts';
import { askOlderClient } from './older-questions.ts';
import { answerableIn } from './older-sessions.ts';
import { readTicket, ticketFor } from './tickets.ts';
import type { Following, Visit, VisitorCall } from './visitor.ts';

/** There is no standard name for it, so the usual spellings are taken, under any prefix. */
const IDEMPOTENCY_KEY = /(^|[/.])idempotency[-_]?key$/i;
const PROGRESS_STEP_MIN = 0.001;
const TIMED_OUT = /time(d )?out/i;
const LOG_LEVELS = [
  'debug',
  'info',
  'notice',
  'warning',
  'error',
  'critical',
  'alert',
  'emergency',
];
/** An outcome that is older is not taken for that of a new call. */
const FRESH_MS_MAX = 60_000;

/** A request that becomes a call. */
export interface McpRequest {
  id: RequestId;
  meta: JsonObject;
  isModern: boolean;
  inputResponses?: JsonObject;
  requestState?: unknown;
  /** Aborts when the client's connection closes. */
  signal: AbortSignal;
  /** Writes a notification or a request to the client, ahead of the reply. */
  send(this: void, message: { method: string; params?: JsonObject; id?: string }): Promise<void>;
}

type Intent = Pick<VisitorCall, 'name' | 'args' | 'isOwnName'> &
  Pick<Following, 'heldMs' | 'isTask'> & {
    /** Carries on with this call in place of making one. */
    callId?: string;
  };

export type Ending =
  | { question: InputRequiredResult }
  /** Finished or held, unless it is for a task. `note` is for the model. */
  | { result: CallResult; note?: string };

/** One request of a client's, from the call that it makes to what it can be told. */
export class Exchange {
  private callId: string;
  private wasHeld = false;
  private readonly key?: string;
  private readonly following: Following;

  constructor(
    private readonly intent: Intent,
    private readonly request: McpRequest,
    private readonly visit: Visit,
  ) {
    this.key = idempotencyKeyOf(request.meta);
    this.callId = intent.callId ?? this.resumedId() ?? this.key ?? randomUUID();
    this.wasHeld = intent.callId !== undefined;
    this.following = {
      signal: request.signal,
      heldMs: intent.heldMs,
      isTask: intent.isTask,
      onProgress: progressNotifier(request),
      onPending: ({ call_id, state, replayed }) => {
        this.callId = call_id;
        this.wasHeld ||= state === 'awaiting_approval' || (replayed && this.key === undefined);
      },
    };
  }

  async run(): Promise<Ending> {
    const { id, isModern, signal } = this.request;
    const { visitor, cancellations, sessionId } = this.visit;
    signal.throwIfAborted();
    // A client that has only run out of patience leaves an approval as it is.
    const cancel = (isImpatient: boolean): void => {
      if (!(isImpatient && this.wasHeld)) visitor.cancel(this.callId).catch(() => undefined);
    };
    const onClose = (): void => cancel(true);
    // Since 2026, closing the stream cancels. A client that gave a key means to come back for the result.
    if (isModern && this.key === undefined) signal.addEventListener('abort', onClose);
    const forget =
      sessionId &&
      cancellations.expect([visitor.scope, sessionId, id], (reason) =>
        cancel(TIMED_OUT.test(reason)),
      );
    try {
      return await this.converse();
    } catch (error) {
      throw isFault(error, 'bad_request')
        ? new ProtocolError(INVALID_PARAMS, error.message)
        : error;
    } finally {
      signal.removeEventListener('abort', onClose);
      // After a closed connection the call goes on, and its cancel notice may still be on the way.
      if (forget) forget(signal.aborted);
    }
  }

  private async converse(): Promise<Ending> {
    const { request, visit, following } = this;
    const { visitor } = visit;
    let result = await this.begin();
    let given = request.inputResponses;
    for (let { input, call_id } = result; input && !following.isTask; { input } = result) {
      const { input_id, requests } = input;
      if (request.isModern) {
        const isForThis = (this.resumed()?.input_id ?? input_id) === input_id;
        if (!given || !isForThis || !Object.keys(requests).every((key) => given?.[key])) {
          const requestState = ticketFor({ call_id, input_id }, this.purpose, visitor);
          const inputRequests = requests as InputRequiredResult['inputRequests'];
          return { question: { resultType: 'input_required', inputRequests, requestState } };
        }
        result = await visitor.answer({ call_id, input_id, responses: given });
        given = undefined;
      } else result = await askOlderClient(call_id, input, request, visit);
      result = await visitor.follow(result, following);
    }
    return result.state === 'finished' && !following.isTask ? this.conclude(result) : { result };
  }

  private async begin(): Promise<CallResult> {
    const { intent, request, visit, following, callId } = this;
    const { visitor, sessionId } = visit;
    if (intent.callId !== undefined || request.requestState !== undefined) {
      return visitor.follow(await visitor.get(callId), following);
    }
    const { meta, isModern } = request;
    return visitor.call({
      following,
      name: intent.name,
      isOwnName: intent.isOwnName,
      args: intent.args,
      callId,
      isNamed: this.key !== undefined,
      canAnswer: isModern
        ? answerableBy(meta[CLIENT_CAPABILITIES_META_KEY])
        : answerableIn(sessionId),
      traceparent: typeof meta.traceparent === 'string' ? meta.traceparent : undefined,
    });
  }

  private async conclude(result: CallResult): Promise<Ending> {
    const { request, visit } = this;
    if (result.logs) await this.sendLogs(result.logs);
    let note: string | undefined;
    if (this.wasHeld || result.replayed || request.requestState !== undefined) {
      request.signal.throwIfAborted();
      const ageMs = await visit.visitor.collect(result.call_id);
      if (ageMs > FRESH_MS_MAX) {
        const minutes = Math.round(ageMs / 60_000);
        note = `[This is how the same call ended ${minutes} min ago, after it was held for approval. Nothing ran now.]`;
      }
    }
    if (request.isModern) throwIfCapabilityLacks(result, request.meta);
    return { result, note };
  }

  private async sendLogs(logs: NonNullable<CallResult['logs']>): Promise<void> {
    const { isModern, meta, send } = this.request;
    const { sessions, visitor, sessionId } = this.visit;
    const wanted = isModern
      ? meta[LOG_LEVEL_META_KEY]
      : (sessions.levelOf(visitor.scope, sessionId) ?? 'info');
    const least = LOG_LEVELS.indexOf(wanted as string);
    for (const message of least < 0 ? [] : logs) {
      if (LOG_LEVELS.indexOf(message.level) < least) continue;
      await send({ method: 'notifications/message', params: { ...message } });
    }
  }

  /** A `requestState` is good only for the tool that it was given for. */
  private get purpose(): string {
    return `question ${this.intent.name}`;
  }

  private resumed(): { call_id: string; input_id: string } | undefined {
    const { requestState } = this.request;
    if (requestState === undefined) return undefined;
    const ticket = readTicket(requestState, this.purpose, this.visit.visitor);
    if (ticket) return ticket as { call_id: string; input_id: string };
    throw new ProtocolError(INVALID_PARAMS, 'This requestState was not given for this request.');
  }

  private resumedId(): string | undefined {
    return this.resumed()?.call_id;
  }
}

function idempotencyKeyOf(meta: JsonObject): string | undefined {
  const name = Object.keys(meta).find((candidate) => IDEMPOTENCY_KEY.test(candidate));
  if (name === undefined) return undefined;
  const key = meta[name];
  if (typeof key === 'string' && key !== '') return key;
  // A larger number has lost digits, and could be another call's key.
  if (typeof key === 'number' && Math.abs(key) <= Number.MAX_SAFE_INTEGER) return String(key);
  throw new ProtocolError(INVALID_PARAMS, 'The idempotency key in _meta must be text.');
}

function progressNotifier({ meta, send }: McpRequest): ((progress: Progress) => void) | undefined {
  const { progressToken } = meta;
  if (typeof progressToken !== 'string' && typeof progressToken !== 'number') return undefined;
  let last = -PROGRESS_STEP_MIN;
  return ({ message, done = 0, total }) => {
    // The protocol wants a number that always grows, even when only the message is new.
    last = Math.max(done, last + PROGRESS_STEP_MIN);
    const params = { progressToken, progress: last, total, message: message || undefined };
    send({ method: 'notifications/progress', params }).catch(() => undefined);
  };
}

/** A server that needs a capability which this client lacks too is heard as it would be directly. */
function throwIfCapabilityLacks({ error, structured }: CallResult, envelope: JsonObject): void {
  const required = isJsonObject(structured) && structured.missing_client_capabilities;
  const offered = envelope[CLIENT_CAPABILITIES_META_KEY];
  if (!error || !isJsonObject(required) || !isJsonObject(offered)) return;
  if (Object.keys(required).every((name) => name in offered)) return;
  throw new MissingRequiredClientCapabilityError({ requiredCapabilities: required }, error.message);
}
