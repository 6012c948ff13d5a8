import type { CallResult, JsonObject, ListedTool } from '../wire/index.ts';
import type { View } from '../files/view.ts';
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

type AnthropicImageType = 'image/png' | 'image/jpeg' | 'image/gif' | 'image/webp';

export type AnthropicResultPart =
  | { type: 'text'; text: string }
  | { type: 'image'; source: { type: 'base64'; media_type: AnthropicImageType; data: string } };

export interface AnthropicResultMessage<Content = string> {
  role: 'user';
  content: { type: 'tool_result'; tool_use_id: string; content: Content; is_error: boolean }[];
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
export function toAnthropicMessage(
  calls: readonly ModelCall[],
  results: readonly CallResult[],
): AnthropicResultMessage;
/** The same, with the images of `views`. */
export function toAnthropicMessage(
  calls: readonly ModelCall[],
  results: readonly CallResult[],
  views: readonly View[],
): AnthropicResultMessage<string | AnthropicResultPart[]>;
export function toAnthropicMessage(
  calls: readonly ModelCall[],
  results: readonly CallResult[],
  views: readonly View[] = [],
): AnthropicResultMessage<string | AnthropicResultPart[]> {
  return {
    role: 'user',
    content: pairUp(calls, results, views).map(({ id, result, view }) => ({
      type: 'tool_result',
      tool_use_id: id,
      content: view.images.length > 0 ? partsOf(view) : view.text,
      is_error: result.is_error,
    })),
  };
}

const partsOf = ({ text, images }: View): AnthropicResultPart[] => [
  { type: 'text', text },
  ...images.map(({ mime_type, data }): AnthropicResultPart => ({
    type: 'image',
    source: { type: 'base64', media_type: mime_type as AnthropicImageType, data },
  })),
];
