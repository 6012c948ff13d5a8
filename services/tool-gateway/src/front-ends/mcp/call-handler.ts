import {
  type CallToolResult,
  CLIENT_CAPABILITIES_META_KEY,
  INVALID_PARAMS,
  ProtocolError,
} from '@modelcontextprotocol/server';
import { TASKS_EXTENSION_ID } from '@modelcontextprotocol/server/ext/tasks';
import { type CallResult, isJsonObject, type JsonObject } from '#contracts';
import { Exchange, type McpRequest } from './exchange.ts';
import { presentResult } from './result-presenter.ts';
import { newTask } from './tasks.ts';
import type { Visit } from './visitor.ts';

export interface CallParams {
  name: string;
  arguments?: JsonObject;
  /** Before 2026, a client asks for a task with this. */
  task?: unknown;
}

/** Gives a tool's result, a question, or a task. */
export async function handleCall(
  { name, arguments: args = {}, task }: CallParams,
  request: McpRequest,
  visit: Visit,
): Promise<JsonObject> {
  const { visitor } = visit;
  const { isModern } = request;
  const isTask = !isModern && task !== undefined;
  const takesTasks = isModern && declaresTasks(request.meta);
  const intent = { name, args, isTask, heldMs: takesTasks ? 0 : undefined };
  const ending = await new Exchange(intent, request, visit).run();
  if ('question' in ending) return { ...ending.question };

  const { result, note } = ending;
  // Every other failure is a result, which the model can read and act on.
  const tool = await visitor.findTool(name);
  // Behind mcp_tool_call, a wrong name is a wrong argument.
  if (result.error?.code === 'unknown_tool' && (!tool || tool.upstream)) {
    throw new ProtocolError(INVALID_PARAMS, result.error.message);
  }
  const isBridged = tool?.host === 'mcp-manager';
  if (isTask) return { task: newTask(result, isBridged, visitor, false) };
  if (result.state !== 'finished') {
    if (takesTasks) return { resultType: 'task', ...newTask(result, isBridged, visitor, true) };
    return stillHeld(result);
  }
  const presented = await presentResult(result, { isModern, isBridged, visitor });
  if (note) presented.content.push({ type: 'text', text: note });
  return presented;
}

export const heldMessageOf = ({ for_llm, approval, call_id }: CallResult): string =>
  `${for_llm} Its call_id is ${call_id}, and it waits until ${approval?.expires_at}. Tell the ` +
  'user so. To learn how it ended, ' +
  'send the very same request again later: that gives this call, and starts no second one.';

const stillHeld = (result: CallResult): CallToolResult => ({
  content: [{ type: 'text', text: heldMessageOf(result) }],
  isError: false,
  _meta: { 'toolplane/call_id': result.call_id, 'toolplane/state': result.state },
});

function declaresTasks(meta: JsonObject): boolean {
  const capabilities = meta[CLIENT_CAPABILITIES_META_KEY];
  const extensions = isJsonObject(capabilities) && capabilities.extensions;
  return isJsonObject(extensions) && TASKS_EXTENSION_ID in extensions;
}
