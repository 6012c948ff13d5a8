import { once } from 'node:events';
import http from 'node:http';
import net from 'node:net';
import { buffer } from 'node:stream/consumers';

/** What becomes of a request. With `none` it passes. */
export type Mishap = 'lost request' | 'lost reply' | 'overloaded' | 'none';

export const SHED = { code: 'overloaded', message: 'There is no room.', retry_after_ms: 5 };

export interface Sent {
  /** Such as `tools.call`, or `files`. */
  operation: string;
  body: any;
  /** With names in lower case. */
  headers: Record<string, unknown>;
}

export type FaultProxy = Awaited<ReturnType<typeof startFaultProxy>>;

/** Stands between one client and the plane, on both transports. It notes each request. */
export async function startFaultProxy(upstream: { httpUrl(): string; natsUrl: string }) {
  const sent: Sent[] = [];
  const planned = new Map<string, Mishap[]>();
  const sockets = new Set<net.Socket>();
  let isRefusing = false;

  function judge(operation: string, headers: Sent['headers'], payload: Buffer): Mishap {
    const body = operation === 'files' ? payload : JSON.parse(payload.toString());
    sent.push({ operation, headers, body });
    return planned.get(operation)?.shift() ?? 'none';
  }

  async function relayHttp(request: http.IncomingMessage, response: http.ServerResponse) {
    const { method, headers, url = '' } = request;
    const payload = await buffer(request);
    const operation = url.startsWith('/v1/files/') ? 'files' : url.slice(4).replace('/', '.');
    const mishap = judge(operation, headers, payload);
    if (mishap === 'lost request') return void response.destroy();
    if (mishap === 'overloaded') return void response.writeHead(503).end(shedReply);
    const onward = http.request(upstream.httpUrl(), { method, headers, path: url, agent: false });
    response.on('close', () => onward.on('error', () => undefined).destroy());
    const [reply] = await once(onward.end(payload), 'response');
    const body = await buffer(reply);
    if (mishap === 'lost reply') response.destroy();
    else response.writeHead(reply.statusCode, reply.headers).end(body);
  }

  function relayNats(client: net.Socket) {
    const port = Number(new URL(upstream.natsUrl).port);
    const server = net.connect({ host: '127.0.0.1', port, noDelay: true });
    const end = () => [client, server].forEach((socket) => socket.destroy());
    for (const socket of [client, server]) socket.on('error', end).on('close', end);
    let subscription = '';

    function relay({ line, payload }: Frame) {
      const words = line.split(/ +/);
      const [verb, subject = '', inbox = '', headerBytes] = words;
      if (verb === 'SUB') subscription = words.at(-1)!;
      if (verb !== 'HPUB') return write(server, { line, payload });

      const fields = payload.toString('utf8', 0, Number(headerBytes)).matchAll(/^(.+?): *(.*)/gm);
      const headers = Object.fromEntries(
        [...fields].map(([, key, it]) => [key!.toLowerCase(), it]),
      );
      const body = payload.subarray(Number(headerBytes));
      const mishap = judge(subject.replace('toolplane.v1.', ''), headers, body);
      const to = `${inbox} ${subscription}`;
      if (isRefusing) client.write(`HMSG ${to} 16 16\r\nNATS/1.0 503\r\n\r\n\r\n`);
      else if (mishap === 'overloaded')
        client.write(`MSG ${to} ${shedReply.length}\r\n${shedReply}\r\n`);
      else if (mishap === 'lost reply')
        write(server, { line: line.replace(inbox, '_INBOX.nobody'), payload });
      else if (mishap === 'none') write(server, { line, payload });
    }
    onFrames(client, relay);
    // Whole frames, so that a forged reply cannot land inside one.
    onFrames(server, (frame) => write(client, frame));
  }

  const web = http.createServer((request, response) => {
    relayHttp(request, response).catch(() => response.destroy());
  });
  const bus = net.createServer({ noDelay: true }, relayNats);
  const listen = async (server: net.Server, port = 0) => {
    await once(server.listen(port, '127.0.0.1'), 'listening');
    return (server.address() as net.AddressInfo).port;
  };
  for (const server of [web, bus]) server.on('connection', (socket) => sockets.add(socket));
  const [httpPort, natsPort] = [await listen(web), await listen(bus)];
  const cut = () => sockets.forEach((socket) => socket.destroy());

  return {
    httpUrl: `http://127.0.0.1:${httpPort}`,
    natsUrl: `nats://127.0.0.1:${natsPort}`,
    sent: (operation: string) => sent.filter((request) => request.operation === operation),
    /** What becomes of the next requests of an operation. */
    plan: (operation: string, ...mishaps: Mishap[]) => void planned.set(operation, mishaps),
    /** Closes the HTTP port, and leaves NATS subjects with no responder. */
    refuse: () => {
      isRefusing = true;
      web.close().closeAllConnections();
    },
    /** Breaks the connections that are open. */
    cut,
    stop: () => {
      web.close();
      bus.close();
      cut();
    },
  };
}

const shedReply = JSON.stringify({ error: SHED });

interface Frame {
  line: string;
  /** With its closing line break. Empty unless the line announces one. */
  payload: Buffer;
}

const write = (socket: net.Socket, { line, payload }: Frame) =>
  void socket.write(Buffer.concat([Buffer.from(`${line}\r\n`), payload]));

/** Splits one direction of a NATS connection into whole commands. */
function onFrames(socket: net.Socket, take: (frame: Frame) => void) {
  let rest = Buffer.alloc(0);
  socket.on('data', (data: Buffer) => {
    rest = Buffer.concat([rest, data]);
    for (let at = rest.indexOf('\r\n'); at !== -1; at = rest.indexOf('\r\n')) {
      const line = rest.toString('utf8', 0, at);
      const end = at + 2 + (/^H?(PUB|MSG) /.test(line) ? Number(line.split(' ').at(-1)) + 2 : 0);
      if (rest.length < end) return;
      take({ line, payload: rest.subarray(at + 2, end) });
      rest = rest.subarray(end);
    }
  });
}
