import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';

const TOOLS = ['note', 'refuse'].map((name) => ({ name, inputSchema: { type: 'object' } }));

/**
 * A 2025 server at the wire. `note` remembers a text for its session and gives all so far. `refuse`
 * acts, and then answers with an HTTP error. It keeps no sessions under /stateless.
 */
export async function startSessionServer() {
  const state = {
    sessions: new Map<string, string[]>(),
    calls: [] as string[],
    handshakes: 0,
    unknownSession: { status: 404, words: 'Session not found' },
    /** By the cursor that asks for them. */
    pages: { first: { tools: TOOLS } } as Record<string, object>,
  };

  function answer(response: ServerResponse, message: any, session: string, isStateless: boolean) {
    const { id, method, params } = message;
    const reply = (body: object, status = 200, headers = {}) =>
      response
        .writeHead(status, { 'content-type': 'application/json', ...headers })
        .end(JSON.stringify({ jsonrpc: '2.0', id, ...body }));
    const fail = ({ status, words }: typeof state.unknownSession) =>
      reply({ error: { code: -32_000, message: words } }, status);
    if (method === 'initialize') {
      state.handshakes += 1;
      const opened = randomUUID();
      if (!isStateless) state.sessions.set(opened, []);
      const serverInfo = { name: 'sessions', version: '1' };
      const result = { protocolVersion: '2025-06-18', capabilities: { tools: {} }, serverInfo };
      return reply({ result }, 200, isStateless ? {} : { 'mcp-session-id': opened });
    }
    if (method === 'server/discover') return fail({ status: 400, words: 'Not initialized' });
    const notes = isStateless ? [] : state.sessions.get(session);
    if (!notes) return fail(state.unknownSession);
    if (id === undefined) return response.writeHead(202).end();
    if (method === 'ping') return reply({ result: {} });
    if (method === 'tools/list') {
      const result = state.pages[params?.cursor ?? 'first'];
      if (result && 'status' in result) return fail({ status: 500, words: 'Crashed' });
      return result ? reply({ result }) : fail({ status: 200, words: 'Invalid cursor' });
    }
    state.calls.push(params.name);
    if (params.arguments.forget) state.sessions.delete(session);
    if (params.name === 'refuse') return fail(params.arguments);
    notes.push(params.arguments.text);
    return reply({ result: { content: [{ type: 'text', text: notes.join() }] } });
  }

  const server = createServer((request, response) => {
    const session = String(request.headers['mcp-session-id']);
    if (request.method === 'DELETE') state.sessions.delete(session);
    if (request.method !== 'POST') return void response.writeHead(405).end();
    void json(request).then((body) =>
      answer(response, body, session, request.url === '/stateless'),
    );
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const stop = async () => server.close().closeAllConnections();
  return Object.assign(state, { origin, stop });
}
