import { once } from 'node:events';
import net from 'node:net';

/** Stands before Postgres, and can drop the answer to a statement that the server has carried out. */
export async function startLossyProxy(databaseUrl: string) {
  const url = new URL(databaseUrl);
  const port = Number(url.port);
  const sockets = new Set<net.Socket>();
  let trigger: string | undefined;
  let losses = 0;
  const server = net.createServer((client) => {
    const upstream = net.connect(port, '127.0.0.1');
    let losing = false;
    const end = () => [client, upstream].forEach((socket) => socket.destroy());
    for (const socket of [client, upstream]) sockets.add(socket.on('error', end).on('close', end));
    client.on('data', (data) => {
      if (trigger && data.includes(trigger)) [losing, trigger] = [true, undefined];
      upstream.write(data);
    });
    upstream.on('data', (data) => {
      if (!losing) return void client.write(data);
      losses += 1;
      end();
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  url.port = String((server.address() as net.AddressInfo).port);
  return {
    url: url.href,
    loseAnswerTo: (text: string) => void (trigger = text),
    losses: () => losses,
    stop: () => {
      server.close();
      for (const socket of sockets) socket.destroy();
    },
  };
}
