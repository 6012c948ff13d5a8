import type { CallResult, JsonObject, ListedTool } from '../wire/index.ts';
import { dataUrlOf, type View } from '../files/view.ts';
import { type ModelCall, pairUp, withFreshIds } from './model-call.ts';

export interface OpenAiTool {
  type: 'function';
  function: { name: string; description: string; parameters: JsonObject; strict?: true };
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

export interface OpenAiImageMessage {
  role: 'user';
  content: ({ type: 'text'; text: string } | { type: 'image_url'; image_url: { url: string } })[];
}

/** The `tools` of a chat completion request. */
export const toOpenAiTools = (tools: readonly ListedTool[]): OpenAiTool[] =>
  tools.map(({ name, description, parameters, strict }) => ({
    type: 'function',
    function: { name, description, parameters, ...(strict && { strict }) },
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
export function toOpenAiMessages(
  calls: readonly ModelCall[],
  results: readonly CallResult[],
): OpenAiToolMessage[];
/** A tool's message can hold no image, so the images of `views` follow in one of the user's. */
export function toOpenAiMessages(
  calls: readonly ModelCall[],
  results: readonly CallResult[],
  views: readonly View[],
): (OpenAiToolMessage | OpenAiImageMessage)[];
export function toOpenAiMessages(
  calls: readonly ModelCall[],
  results: readonly CallResult[],
  views: readonly View[] = [],
): (OpenAiToolMessage | OpenAiImageMessage)[] {
  const answers = pairUp(calls, results, views).map(({ id, view }): OpenAiToolMessage => ({
    role: 'tool',
    tool_call_id: id,
    content: view.text,
  }));
  const content = views
    .flatMap(({ images }) => images)
    .flatMap((image): OpenAiImageMessage['content'] => [
      {
        type: 'text',
        text: `A tool, not the user, gave this image: ${JSON.stringify(image.path)}`,
      },
      { type: 'image_url', image_url: { url: dataUrlOf(image) } },
    ]);
  return content.length > 0 ? [...answers, { role: 'user', content }] : answers;
}
