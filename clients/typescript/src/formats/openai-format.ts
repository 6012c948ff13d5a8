import type { CallResult, JsonObject, ListedTool } from '../wire/index.ts';
import { type ModelCall, pairUp, withFreshIds } from './model-call.ts';

export interface OpenAiTool {
  type: 'function';
  function: { name: string; description: string; parameters: JsonObject };
}

export interface OpenAiToolCall {
  id?: string | null;
  function?: { name: string; arguments?: unknown };
}

export interface OpenAiToolMessage {
  role: 'tool';
  tool_call_id: string;
  content: string;
}

/** The `tools` of a chat completion request. */
export const toOpenAiTools = (tools: readonly ListedTool[]): OpenAiTool[] =>
  tools.map(({ name, description, parameters }) => ({
    type: 'function',
    function: { name, description, parameters },
  }));

/** Arguments stay unparsed, so that broken JSON comes back as a result that the model can read. */
export const fromOpenAiToolCalls = (calls?: readonly OpenAiToolCall[] | null): ModelCall[] =>
  withFreshIds(
    (calls ?? []).map((call) => ({
      id: call.id ?? '',
      tool: call.function?.name ?? '',
      args: call.function?.arguments || {},
    })),
  );

/** The messages that follow the assistant's. */
export const toOpenAiMessages = (
  calls: readonly ModelCall[],
  results: readonly CallResult[],
): OpenAiToolMessage[] =>
  pairUp(calls, results).map(({ id, result }) => ({
    role: 'tool',
    tool_call_id: id,
    content: result.for_llm,
  }));
