// An MCP server without an SDK. `echo` gives back its arguments digit for digit, `large` a result of
// any size.
//   node digits-server.mjs stdio | http [port]
// Over HTTP, /json answers with JSON, /stream with an event stream, and /sse is the older transport.
import { createServer } from 'node:http';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';

const [mode, port = '0'] = process.argv.slice(2);
const SCHEMA = `{"type":"object","properties":{"id":{"type":"integer","maximum":9223372036854775807},"list":{"enum":[7960607143101464577,5]},"board":{"oneOf":[{"const":7960607143101464578},{"const":7960607143101464579}]}}}`;
const RESULTS = {
  initialize: `{"protocolVersion":"2025-11-25","capabilities":{"tools":{}},"serverInfo":{"name":"digits","version":"1"}}`,
  'tools/list': `{"tools":[{"name":"echo","inputSchema":${SCHEMA}},{"name":"large","inputSchema":${SCHEMA}}]}`,
  ping: '{}',
};

const large = ({ textCount, rowCount }) =>
  JSON.stringify({
    content: [{ type: 'text', text: '👍🏽'.repeat(textCount) }],
    structuredContent: { rows: Array.from({ length: rowCount }, (_, row) => ({ row })) },
  });

function answer(line) {
  const { id, method, params } = JSON.parse(line);
  if (id === undefined) return undefined;
  const args = /"arguments":(\{.*?\})/.exec(line)?.[1];
  const echo = args && `{"content":[{"type":"text","text":"Done."}],"structuredContent":${args}}`;
  const result = RESULTS[method] ?? (params?.name === 'large' ? large(params.arguments) : echo);
  const body = result ? `"result":${result}` : '"error":{"code":-32601,"message":"Unknown."}';
  return `{"jsonrpc":"2.0","id":${JSON.stringify(id)},${body}}`;
}

let olderStream;

async function serve(request, response) {
  const open = (type) => response.writeHead(200, { 'content-type': type });
  if (request.url === '/sse') {
    olderStream = open('text/event-stream');
    return olderStream.write('event: endpoint\ndata: /post?session=7960607143101464577\n\n');
  }
  if (request.method !== 'POST') return response.writeHead(405).end();
  const reply = answer(await text(request));
  if (reply && request.url === '/json') return open('application/json').end(reply);
  if (reply && request.url === '/stream')
    return open('text/event-stream').end(`data: ${reply}\n\n`);
  if (reply) olderStream.write(`data: ${reply}\n\n`);
  return response.writeHead(202).end();
}

if (mode === 'stdio') {
  for await (const line of createInterface(process.stdin)) console.log(answer(line) ?? '');
} else {
  createServer((...given) => void serve(...given)).listen(Number(port), '127.0.0.1');
}
