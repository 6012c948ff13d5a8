import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';

export interface Asked {
  agent: string;
  system: string;
  /** The latest user message, and the tool results since. */
  prompt: string;
  results: string[];
  body: any;
  authorization?: string;
}

/** An answer, calls as [tool, arguments], or an HTTP status. */
type Reply = string | [string, object][] | number;

/** Serves OpenAI's chat completions from a script. Like real models, it repeats its call ids. */
export async function startModel(script: (asked: Asked) => Reply | Promise<Reply>) {
  const seen: Asked[] = [];
  async function answer(request, response) {
    const body: any = await json(request).catch(() => undefined);
    if (!body || request.url !== '/v1/chat/completions') return void response.writeHead(404).end();
    const { messages } = body;
    const turn = messages.slice(messages.findLastIndex(({ role }) => role === 'user'));
    const asked = {
      agent: /the agent (\w+)/.exec(messages[0].content)![1]!,
      system: messages[0].content,
      prompt: turn[0].content,
      results: turn.filter(({ role }) => role === 'tool').map(({ content }) => content),
      body,
      authorization: request.headers.authorization,
    };
    seen.push(asked);
    const reply = await script(asked);
    if (typeof reply === 'number') return void response.writeHead(reply).end('Not now');
    const message =
      typeof reply === 'string'
        ? { role: 'assistant', content: reply }
        : { role: 'assistant', content: null, tool_calls: reply.map(toolCall) };
    const usage = { prompt_tokens: 10, completion_tokens: 2 };
    response.end(JSON.stringify({ choices: [{ index: 0, message }], usage }));
  }
  const server = createServer((request, response) => void answer(request, response));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const baseUrl = `http://127.0.0.1:${(server.address() as { port: number }).port}/v1`;
  return { baseUrl, seen, stop: () => server.close().closeAllConnections() };
}

const toolCall = ([name, args]: [string, object], index: number) => ({
  id: `call_${index}`,
  type: 'function',
  function: { name, arguments: JSON.stringify(args) },
});

/** Holds a script at a point until the test opens it. */
export function gate() {
  let open!: () => void;
  const opened = new Promise<void>((resolve) => (open = resolve));
  return { open, opened };
}
