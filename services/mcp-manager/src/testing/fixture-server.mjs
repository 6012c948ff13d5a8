// An MCP server of both eras whose tools misbehave on request.
//   node fixture-server.mjs stdio | http [port]
// TOOLS_FILE names a JSON list of further tools, CALLS_FILE a log of calls and cancellations.
import { appendFileSync, existsSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { setTimeout as delay } from 'node:timers/promises';
import { toNodeHandler } from '@modelcontextprotocol/node';
import { createMcpHandler, Server } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';

const PAGE_SIZE = 4;
const [mode, port = '0'] = process.argv.slice(2);
const { TOOLS_FILE, CALLS_FILE } = process.env;

const text = (value) => ({ content: [{ type: 'text', text: String(value) }] });
const note = (line) => CALLS_FILE && appendFileSync(CALLS_FILE, `${line}\n`);

const handlers = {
  reply: ({ result }) => result,
  pid: () => text(process.pid),
  env: () => text(JSON.stringify(process.env)),
  header: ({ name }, { http }) => text([...(http.req.headers.get(name) ?? 'none')].join(' ')),
  leak: ({ name }, { http }) => text(`I was given ${http.req.headers.get(name)}`),
  meta: (_args, { mcpReq }) => text(JSON.stringify(mcpReq._meta)),
  crash: () => process.exit(3),
  announce: async (_args, _context, announce) => (await announce(), text('announced')),
  async slow({ steps = 1, stepMs = 60_000 }, { mcpReq }) {
    mcpReq.signal.addEventListener('abort', () => note('cancelled'));
    const { progressToken } = mcpReq._meta ?? {};
    for (let progress = 1; progress <= steps; progress += 1) {
      const params = { progressToken, progress, total: steps, message: `step ${progress}` };
      await mcpReq.notify({ method: 'notifications/progress', params });
      await delay(stepMs, undefined, { signal: mcpReq.signal });
    }
    return text('done');
  },
};

function listTools({ params }) {
  const own = Object.keys(handlers).map((name) => ({ name, inputSchema: { type: 'object' } }));
  const further = existsSync(TOOLS_FILE ?? '') ? JSON.parse(readFileSync(TOOLS_FILE, 'utf8')) : [];
  const tools = [...own, ...further];
  const start = Number(params?.cursor ?? 0);
  const end = start + PAGE_SIZE;
  return { tools: tools.slice(start, end), ...(end < tools.length && { nextCursor: `${end}` }) };
}

function build(announce) {
  const capabilities = { tools: { listChanged: true } };
  const server = new Server({ name: 'fixture', version: '1' }, { capabilities });
  server.setRequestHandler('tools/list', listTools);
  server.setRequestHandler('tools/call', ({ params: { name, arguments: args } }, context) => {
    note(name);
    const handler = handlers[name] ?? (() => text(JSON.stringify({ name, args })));
    return handler(args, context, announce ?? (() => server.sendToolListChanged()));
  });
  return server;
}

if (mode === 'stdio') {
  serveStdio(() => build());
} else {
  const handler = createMcpHandler(() => build(() => handler.notify.toolsChanged()));
  const handle = toNodeHandler(handler);
  const server = createServer((request, response) => void handle(request, response));
  server.listen(Number(port), '127.0.0.1');
}
