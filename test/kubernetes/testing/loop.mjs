// Runs in a pod of another namespace. It sends the test's requests over NATS as an agent loop does,
// and plays the outside: an MCP server and a web site that note what they were asked.
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { toNodeHandler } from '@modelcontextprotocol/node';
import { createMcpHandler, Server } from '@modelcontextprotocol/server';
import { connect, headers } from '@nats-io/transport-node';

const REPLY_MS_MAX = 10_000;
/** Keeps calls between an effect and its answer, where the loss of a pod does most harm. */
const ANSWER_MS = 300;

const marks = [];
const connections = new Map();

async function ask({ login, key, subject, body }) {
  const name = JSON.stringify(login);
  const patience = { waitOnFirstConnect: true, maxReconnectAttempts: -1, reconnectTimeWait: 200 };
  if (!connections.has(name)) connections.set(name, connect({ ...login, ...patience }));
  const options = { headers: headers(), timeout: REPLY_MS_MAX };
  options.headers.set('Authorization', `Bearer ${key}`);
  const nats = await connections.get(name);
  return (await nats.request(`toolplane.v1.${subject}`, JSON.stringify(body), options)).json();
}

const mcp = toNodeHandler(
  createMcpHandler(() => {
    const ledger = new Server({ name: 'ledger', version: '1' }, { capabilities: { tools: {} } });
    const tools = [{ name: 'note', inputSchema: { type: 'object' } }];
    ledger.setRequestHandler('tools/list', () => ({ tools }));
    ledger.setRequestHandler('tools/call', ({ params }) => {
      marks.push(params.arguments);
      return sleep(ANSWER_MS, { content: [{ type: 'text', text: 'noted' }] });
    });
    return ledger;
  }),
);

async function answer(request) {
  if (request.url === '/marks') return marks;
  if (request.url === '/ask') return ask(await json(request));
  return { page: request.url, authorization: request.headers.authorization };
}

// A connection is never closed from here, where a request could be on its way.
createServer({ keepAliveTimeout: 0 }, (request, response) => {
  if (request.url === '/mcp') return void mcp(request, response).catch(() => response.destroy());
  void answer(request)
    .catch((error) => ({ error: { code: 'silence', message: error.message } }))
    .then((reply) =>
      response.setHeader('content-type', 'application/json').end(JSON.stringify(reply)),
    );
}).listen(8080);
