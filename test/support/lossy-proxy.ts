import { once } from 'node:events';
import net from 'node:net';

interface Trap {
  text: string;
  /** What the same connection must have carried before. */
  after?: string;
  /** Whether the line then stays cut, so that nobody can ask what became of the request. */
  thenCut?: boolean;
}

export type LossyProxy = Awaited<ReturnType<typeof startLossyProxy>>;

/** Stands before a loopback server, and can cut its connections or drop an answer that it gave. */
export async function startLossyProxy(serverUrl: string) {
  const url = new URL(serverUrl);
  let port = Number(url.port);
  const sockets = new Set<net.Socket>();
  let trap: Trap | undefined;
  let losses = 0;
  let severed = false;
  const server = net.createServer({ noDelay: true }, (client) => {
    if (severed) return void client.destroy();
    const upstream = net.connect({ port, host: '127.0.0.1', noDelay: true });
    let primed: Trap | undefined;
    let sprung: Trap | undefined;
    const end = () => {
      for (const socket of [client, upstream]) sockets.delete(socket.destroy());
    };
    for (const socket of [client, upstream]) sockets.add(socket.on('error', end).on('close', end));
    client.on('data', (data) => {
      if (trap && data.includes(trap.after ?? '')) primed = trap;
      if (trap && trap === primed && data.includes(trap.text)) [sprung, trap] = [trap, undefined];
      upstream.write(data);
    });
    upstream.on('data', (data) => {
      if (!sprung) return void client.write(data);
      losses += 1;
      if (sprung.thenCut) cut();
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
    loseAnswerTo: (text: string, how: Omit<Trap, 'text'> = {}) => void (trap = { text, ...how }),
    losses: () => losses,
    /** Breaks every connection, and each new one until `mend`. */
    cut,
    mend: () => void ([severed, trap] = [false, undefined]),
    /** New connections go to another server. */
    redirect: (otherUrl: string) => void (port = Number(new URL(otherUrl).port)),
    stop: () => {
      server.close();
      cut();
    },
  };
}
