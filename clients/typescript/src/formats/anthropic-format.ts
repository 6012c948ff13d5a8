import type { CallResult, JsonObject, ListedTool } from '../wire/index.ts';
import { type ModelCall, pairUp, withFreshIds } from './model-call.ts';

export interface AnthropicTool {
  name: string;
  description: string;
  input_schema: JsonObject & { type: 'object' };
}

export interface AnthropicBlock {
  type: string;
  id?: string;
  name?: string;
  input?: unknown;
}

export interface AnthropicResultMessage {
  role: 'user';
  content: { type: 'tool_result'; tool_use_id: string; content: string; is_error: boolean }[];
}

/** The `tools` of a Messages request. */
export const toAnthropicTools = (tools: readonly ListedTool[]): AnthropicTool[] =>
  tools.map(({ name, description, parameters }) => ({
    name,
    description,
    input_schema: { ...parameters, type: 'object' },
  }));

/** The calls among the content blocks of an assistant's message. */
export const fromAnthropicContent = (content: readonly AnthropicBlock[]): ModelCall[] =>
  withFreshIds(
    content
      .filter(({ type }) => type === 'tool_use')
      .map(({ id = '', name = '', input = {} }) => ({ id, tool: name, args: input })),
  );

/** The one message that follows the assistant's. */
export const toAnthropicMessage = (
  calls: readonly ModelCall[],
  results: readonly CallResult[],
): AnthropicResultMessage => ({
  role: 'user',
  content: pairUp(calls, results).map(({ id, result }) => ({
    type: 'tool_result',
    tool_use_id: id,
    content: result.for_llm,
    is_error: result.is_error,
  })),
});
