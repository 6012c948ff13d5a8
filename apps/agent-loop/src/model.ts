import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf, type OpenAiImageMessage, type OpenAiTool, type OpenAiToolCall } from '#client';

const ATTEMPTS_MAX = 3;
const RETRY_PAUSE_MS = 500;
const QUOTED_CHARACTERS_MAX = 500;

export type Message = TextMessage | OpenAiImageMessage;

interface TextMessage {
  role: 'system' | 'user' | 'assistant' | 'tool';
  content: string | null;
  tool_calls?: OpenAiToolCall[];
}

export interface Completion {
  message: TextMessage;
  usage: { prompt_tokens?: number; completion_tokens?: number };
}

export interface Endpoint {
  /** Such as https://api.openai.com/v1. */
  baseUrl: string;
  apiKey?: string;
  model: string;
}

interface Reply extends Partial<Pick<Completion, 'usage'>> {
  choices?: Partial<Pick<Completion, 'message'>>[];
}

/** The endpoint would not take a request, or failed at it. */
export class ModelFailure extends Error {}

/** One chat completion, from any server that speaks OpenAI's format. */
export async function complete(
  { baseUrl, apiKey, model }: Endpoint,
  messages: Message[],
  tools: OpenAiTool[],
  signal: AbortSignal,
): Promise<Completion> {
  const url = `${baseUrl.replace(/\/+$/, '')}/chat/completions`;
  const headers = {
    'content-type': 'application/json',
    ...(apiKey && { authorization: `Bearer ${apiKey}` }),
  };
  const body = JSON.stringify({ model, messages, ...(tools.length > 0 && { tools }) });
  for (let attempt = 1; ; attempt += 1) {
    const response = await fetch(url, { method: 'POST', headers, body, signal }).catch(
      (error: Error) => {
        throw new Error(`The model does not answer at ${url}: ${messageOf(error.cause ?? error)}`);
      },
    );
    const text = await response.text();
    const completion = response.ok && completionIn(text);
    if (completion) return completion;
    const mayPass = response.status === 429 || response.status >= 500;
    if (!mayPass || attempt === ATTEMPTS_MAX) {
      const quoted = (apiKey ? text.replaceAll(apiKey, '***') : text).slice(
        0,
        QUOTED_CHARACTERS_MAX,
      );
      throw new ModelFailure(
        `The model gave status ${response.status} and no completion: ${quoted}`,
      );
    }
    await sleep(RETRY_PAUSE_MS * 2 ** attempt, undefined, { signal });
  }
}

function completionIn(text: string): Completion | undefined {
  try {
    const { choices, usage } = JSON.parse(text) as Reply;
    const message = choices?.[0]?.message;
    return message && { message, usage: usage ?? {} };
  } catch {
    return undefined;
  }
}
