import { INVALID_PARAMS, ProtocolError, RELATED_TASK_META_KEY } from '@modelcontextprotocol/server';
import type { DetailedTask, TaskStore } from '@modelcontextprotocol/server/ext/tasks';
import { planeTime } from '#concurrency';
import { type CallResult, headOf, isFault, type JsonObject, withMarks } from '#contracts';
import { Exchange, type McpRequest } from './exchange.ts';
import { presentResult } from './result-presenter.ts';
import { readTicket, ticketFor } from './tickets.ts';
import type { Visit, Visitor } from './visitor.ts';

const PURPOSE = 'task';
const POLL_INTERVAL_MS = 1_000;
const REFUSAL_LENGTH_MAX = 1_000;

export const OLDER_TASK_METHODS = ['tasks/get', 'tasks/result', 'tasks/cancel'];

/** A task is a call in the journal, so its id is all that is kept of it. */
interface Ticket {
  callId: string;
  isBridged: boolean;
  createdAt: string;
  /** A call that was refused cannot be looked up. */
  refusal?: CallResult;
}

const now = (): string => new Date(planeTime.nowMs()).toISOString();

export function newTask(
  result: CallResult,
  isBridged: boolean,
  visitor: Visitor,
  isModern: boolean,
): JsonObject {
  const ticket: Ticket = { callId: result.call_id, isBridged, createdAt: now() };
  if (result.error) {
    const message = headOf(result.error.message, REFUSAL_LENGTH_MAX);
    const brief = { for_llm: message, error: { ...result.error, message }, media: [] };
    ticket.refusal = { ...result, ...brief, for_user: '', structured: undefined, logs: undefined };
  }
  return taskOf(ticketFor(ticket, PURPOSE, visitor), ticket, result, isModern);
}

function taskOf(
  taskId: string,
  { createdAt }: Ticket,
  result: CallResult,
  isModern: boolean,
): JsonObject {
  const statusMessage = result.approval ? result.for_llm : result.progress?.message;
  const timing = isModern
    ? { ttlMs: null, pollIntervalMs: POLL_INTERVAL_MS }
    : { ttl: null, pollInterval: POLL_INTERVAL_MS };
  return {
    taskId,
    status: statusOf(result),
    statusMessage,
    createdAt,
    lastUpdatedAt: now(),
    ...timing,
  };
}

/** A tool's failure is a result for the model to read, so its task has completed. */
function statusOf({ state, error }: CallResult): string {
  if (state === 'finished') return error?.code === 'cancelled' ? 'cancelled' : 'completed';
  return state === 'awaiting_input' ? 'input_required' : 'working';
}

async function lookUp(taskId: unknown, visitor: Visitor): Promise<[Ticket, CallResult]> {
  const ticket = readTicket(taskId, PURPOSE, visitor) as Ticket | undefined;
  const result = await (ticket &&
    visitor.get(ticket.callId).catch((error: unknown) => {
      if (!isFault(error, 'not_found')) throw error;
      return ticket.refusal;
    }));
  if (ticket && result) return [ticket, result];
  throw new ProtocolError(INVALID_PARAMS, 'This agent, user and session have no such task.');
}

/** For the tasks extension, since 2026. */
export const taskStoreOf = (visitor: Visitor): TaskStore => ({
  create: () => Promise.reject(new Error('Only a held call becomes a task.')),

  async get(taskId) {
    const [ticket, result] = await lookUp(taskId, visitor);
    const task = taskOf(taskId, ticket, result, true);
    if (result.input) task.inputRequests = keyedByQuestion(result);
    if (task.status === 'completed') {
      const { isBridged } = ticket;
      task.result = withMarks(await presentResult(result, { isModern: true, isBridged, visitor }));
    }
    if (result.state === 'finished') await visitor.collect(result.call_id);
    return task as DetailedTask;
  },

  async update(taskId, given) {
    const [, { call_id, input }] = await lookUp(taskId, visitor);
    if (!input) return true;
    const { input_id, requests } = input;
    const entries = Object.keys(requests).map((key) => [key, given[`${input_id}/${key}`]] as const);
    if (entries.every(([, response]) => response === undefined)) return true;
    await visitor
      .answer({ call_id, input_id, responses: Object.fromEntries(entries) })
      .catch((error: unknown) => {
        throw isFault(error, 'bad_request')
          ? new ProtocolError(INVALID_PARAMS, error.message)
          : error;
      });
    return true;
  },

  async cancel(taskId) {
    const [{ callId }] = await lookUp(taskId, visitor);
    await visitor.cancel(callId);
    return true;
  },
});

/** A task may use a key only once. */
const keyedByQuestion = ({ input }: CallResult): JsonObject =>
  Object.fromEntries(
    Object.entries(input?.requests ?? {}).map(([key, it]) => [`${input?.input_id}/${key}`, it]),
  );

/** The tasks of the 2025-11-25 revision, which the SDK no longer has. */
export async function handleOlderTask(
  method: string,
  taskId: unknown,
  request: McpRequest,
  visit: Visit,
): Promise<JsonObject> {
  const { visitor } = visit;
  let [ticket, result] = await lookUp(taskId, visitor);
  const { callId, isBridged } = ticket;
  if (method === 'tasks/cancel') {
    if (result.state === 'finished') throw new ProtocolError(INVALID_PARAMS, 'The task has ended.');
    await visitor.cancel(callId);
    result = await visitor.get(callId);
  }
  if (method !== 'tasks/result') return taskOf(String(taskId), ticket, result, false);
  if (result !== ticket.refusal) {
    const ending = await new Exchange(
      { name: method, args: {}, callId, heldMs: Infinity },
      request,
      visit,
    ).run();
    if ('result' in ending) result = ending.result;
  }
  const presented = await presentResult(result, { isModern: false, isBridged, visitor });
  return { ...presented, _meta: { ...presented._meta, [RELATED_TASK_META_KEY]: { taskId } } };
}
