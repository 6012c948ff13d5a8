import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';

export interface Step {
  tool: string;
  /** Text is sent as it is. */
  args?: object | string;
  id?: string;
}

/**
 * Serves OpenAI's Responses and Chat Completions. For a prompt, `script` gives the calls of each reply; after them
 * it answers with the tools' outputs. Like some real models, it numbers its calls from 0 each turn.
 */
export async function startResponsesModel(script: (prompt: string) => Step[][]) {
  const seen: any[] = [];
  function outputFor({ input }): object[] {
    const turn = input.slice(input.findLastIndex(({ role }) => role === 'user'));
    const { content } = turn[0];
    const outputs = turn.filter(({ type }) => type === 'function_call_output');
    let count = 0;
    for (const calls of script(typeof content === 'string' ? content : content[0].text)) {
      if (count >= outputs.length) return calls.map((call, index) => itemFor(call, count + index));
      count += calls.length;
    }
    const text = JSON.stringify(outputs.map(({ output }) => output));
    const parts = [{ type: 'output_text', text, annotations: [] }];
    return [{ type: 'message', id: 'msg', role: 'assistant', status: 'completed', content: parts }];
  }
  function completionFor({ messages }): object {
    const input = messages.map((it) =>
      it.role === 'tool' ? { type: 'function_call_output', output: it.content } : it,
    );
    const items: any[] = outputFor({ input });
    const tool_calls = items.map(({ call_id: id, name, arguments: text }) => ({
      id,
      type: 'function',
      function: { name, arguments: text },
    }));
    const content = items[0].content?.[0].text;
    const message = { role: 'assistant', ...(content ? { content } : { tool_calls }) };
    const choices = [{ index: 0, message, finish_reason: content ? 'stop' : 'tool_calls' }];
    return { id: `chatcmpl-${seen.length}`, object: 'chat.completion', model: 'gpt-5', choices };
  }
  const server = createServer((request, response) => {
    void json(request).then((body: any) => {
      seen.push(body);
      const usage = { input_tokens: 1, output_tokens: 1, total_tokens: 2 };
      const head = { id: `resp_${seen.length}`, object: 'response', created_at: 0, model: 'gpt-5' };
      response.setHeader('content-type', 'application/json');
      if (body.messages) return void response.end(JSON.stringify(completionFor(body)));
      response.end(
        JSON.stringify({ ...head, status: 'completed', output: outputFor(body), usage }),
      );
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const baseUrl = `http://127.0.0.1:${(server.address() as { port: number }).port}/v1`;
  return { baseUrl, seen, stop: () => server.close().closeAllConnections() };
}

const itemFor = ({ tool, args = {}, id }: Step, index: number) => ({
  type: 'function_call',
  id: `fc_${index}`,
  call_id: id ?? `call_${index}`,
  name: tool,
  arguments: typeof args === 'string' ? args : JSON.stringify(args),
  status: 'completed',
});
