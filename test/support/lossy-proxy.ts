import { once } from 'node:events';
import net from 'node:net';

export type LossyProxy = Awaited<ReturnType<typeof startLossyProxy>>;

/** Stands before a loopback server, and can cut its connections or drop an answer that it gave. */
export async function startLossyProxy(serverUrl: string) {
  const url = new URL(serverUrl);
  const port = Number(url.port);
  const sockets = new Set<net.Socket>();
  let trigger: string | undefined;
  let losses = 0;
  let severed = false;
  const server = net.createServer({ noDelay: true }, (client) => {
    if (severed) return void client.destroy();
    const upstream = net.connect({ port, host: '127.0.0.1', noDelay: true });
    let losing = false;
    const end = () => {
      for (const socket of [client, upstream]) sockets.delete(socket.destroy());
    };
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
  const cut = () => {
    severed = true;
    for (const socket of sockets) socket.destroy();
  };
  return {
    url: url.href,
    /** The next request that holds the text is carried out, and its connection then breaks. */
    loseAnswerTo: (text: string) => void (trigger = text),
    losses: () => losses,
    /** Breaks every connection, and each new one until `mend`. */
    cut,
    mend: () => void ([severed, trigger] = [false, undefined]),
    stop: () => {
      server.close();
      cut();
    },
  };
}
