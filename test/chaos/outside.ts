import { once } from 'node:events';
import http from 'node:http';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { toNodeHandler } from '@modelcontextprotocol/node';
import { createMcpHandler, Server } from '@modelcontextprotocol/server';
import { PNG } from '../../services/media-workers/src/testing/samples.ts';

/** Keeps calls in the gap between an effect and its answer, where a fault does most harm. */
const ANSWER_MS = 150;

export type Outside = Awaited<ReturnType<typeof startOutside>>;

/** An MCP server and an image provider. No fault touches them, and they note all that they do. */
export async function startOutside() {
  const marks: string[] = [];
  const act = (mark: unknown) => (marks.push(mark as string), sleep(ANSWER_MS));
  const mcp = toNodeHandler(
    createMcpHandler(() => {
      const bank = new Server({ name: 'bank', version: '1' }, { capabilities: { tools: {} } });
      bank.setRequestHandler('tools/list', () => ({
        tools: [{ name: 'pay', inputSchema: { type: 'object' } }],
      }));
      bank.setRequestHandler('tools/call', async ({ params }) => {
        await act(params.arguments?.mark);
        return { content: [{ type: 'text', text: 'paid' }] };
      });
      return bank;
    }),
  );
  async function paint(request: http.IncomingMessage, response: http.ServerResponse) {
    await act(((await json(request)) as any).prompt);
    response.setHeader('content-type', 'application/json');
    response.end(JSON.stringify({ data: [{ b64_json: PNG.toString('base64') }] }));
  }
  const server = http.createServer((request, response) => {
    (request.url === '/mcp' ? mcp : paint)(request, response).catch(() => response.destroy());
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as any).port}`,
    marks,
    stop: () => server.close().closeAllConnections(),
  };
}
