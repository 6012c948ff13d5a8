import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { connect } from '../index.ts';

export const DROP = Symbol('closes the connection');
export const HANG = Symbol('never answers');

/** Plays replies that a healthy plane cannot be made to give on cue, and notes what it was sent. */
export async function scriptedPlane(replies: unknown[]) {
  const seen: { path?: string; headers: Record<string, unknown>; body: any }[] = [];
  const server = createServer((request, response) => {
    void json(request).then((body) => {
      seen.push({ path: request.url, headers: request.headers, body });
      const reply = replies.shift() ?? DROP;
      if (reply === DROP) request.socket.destroy();
      else if (reply !== HANG) response.end(JSON.stringify(reply));
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${(server.address() as { port: number }).port}`;
  const retry = { attemptsMax: 4, pauseMs: 1 };
  const client = await connect({ url, key: 'key', tenant: 'acme', retry });
  return { client, seen, server, stop: () => server.close().closeAllConnections() };
}
