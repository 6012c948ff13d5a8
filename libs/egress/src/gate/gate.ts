import { once } from 'node:events';
import { createServer, type ListenOptions, type Server, type Socket } from 'node:net';
import { pipeline } from 'node:stream/promises';
import { within } from '#concurrency';
import { parseAddress } from '../address-classifier.ts';
import { Deadline } from '../deadline.ts';
import { dial } from '../dialler.ts';
import { DNS_PORT, exchange } from './datagram-exchange.ts';
import { framed, readQuestion, unframed } from './dns-message.ts';
import { type Destination, type NetworkRules, Pass } from './pass.ts';

const CONNECTIONS_MAX = 16_384;
const CONNECTIONS_PER_OWNER_MAX = 1_024;
const REQUEST_BYTES_MAX = 256;
const REQUEST_MS_MAX = 10_000;
const DIAL_MS_MAX = 30_000;
const LAST_DIALS_MS_MAX = 1_000;
/** For what a command sent just before it ended. */
const LINGER_MS = 5_000;
const REQUEST = /^(\w+) (tcp|udp) (\S+) (\d{1,5})\n$/;
const VERDICT = { open: 'y', refused: 'n', closed: 'c' } as const;

/** Nothing follows the line until it is answered, so nothing is read past it. */
function readRequest(client: Socket): Promise<string> {
  return new Promise((resolve) => {
    let line = '';
    const timer = setTimeout(() => client.destroy(), REQUEST_MS_MAX).unref();
    const finish = (): void => {
      clearTimeout(timer);
      client.pause().off('data', add).off('end', finish).off('close', finish);
      resolve(line);
    };
    const add = (chunk: Buffer): void => {
      line += chunk.toString('latin1');
      if (line.includes('\n') || line.length > REQUEST_BYTES_MAX) finish();
    };
    client.on('data', add).on('end', finish).on('close', finish);
  });
}

const messagesOf = (client: Socket): AsyncGenerator<Buffer> =>
  unframed(client.iterator({ destroyOnReturn: false }));

async function send(client: Socket, message: Buffer): Promise<void> {
  await new Promise((resolve) => client.write(framed(message), resolve));
}

async function serveNames(client: Socket, pass: Pass, protocol: string): Promise<void> {
  for await (const query of messagesOf(client)) {
    const question = readQuestion(query);
    if (question) await send(client, await pass.answer(question));
    if (!question || protocol === 'udp') return;
  }
}

async function relayDatagram(
  client: Socket,
  pass: Pass,
  { host, route }: Destination,
  port: number,
): Promise<void> {
  const [address] = route.via === 'direct' ? route.addresses : [];
  pass.note({ host, port, outcome: address ? 'reached' : 'failed' });
  if (!address) return;
  for await (const message of messagesOf(client)) {
    for await (const reply of exchange(message, address, port, pass.ended))
      await send(client, reply);
    return;
  }
}

async function relayStream(
  client: Socket,
  pass: Pass,
  { host, url, route }: Destination,
  port: number,
): Promise<void> {
  const deadline = new Deadline(host, DIAL_MS_MAX, pass.ended);
  const dialling = dial(url, route, deadline.signal).catch(() => undefined);
  pass.dials.add(dialling);
  const server = await dialling;
  pass.dials.delete(dialling);
  deadline.release();
  pass.note({ host, port, outcome: server ? 'reached' : 'failed' });
  if (!server) throw new Error(`${host} could not be reached.`);
  server.allowHalfOpen = true;
  try {
    await Promise.all([pipeline(client, server), pipeline(server, client)]);
  } finally {
    server.destroy();
  }
}

/**
 * The egress guard as a server, through which sandboxes reach other hosts.
 *
 * A connection starts with a line, `TOKEN tcp|udp ADDRESS PORT`, and is answered with one letter of
 * `VERDICT`. Then TCP's bytes pass as they are, and for UDP one datagram and its replies do. Port 53
 * of any address is the gate's own name server, which is how it knows a name from its address.
 */
export class Gate {
  private readonly passes = new Map<string, Pass>();
  private readonly connectionCounts = new Map<string, number>();

  /** The server does not keep the process alive. */
  async listen(where: ListenOptions): Promise<Server> {
    const server = createServer({ allowHalfOpen: true, noDelay: true }, (client) => {
      client.on('error', () => client.destroy());
      this.serve(client).then(
        () => client.destroySoon(),
        () => client.destroy(),
      );
    });
    server.maxConnections = CONNECTIONS_MAX;
    await once(server.listen(where).unref(), 'listening');
    return server;
  }

  admit(rules: NetworkRules): Pass {
    const pass = new Pass(rules);
    this.passes.set(pass.token, pass);
    return pass;
  }

  /** Resolves once every host that the command tried has been noted. */
  async dismiss(pass: Pass): Promise<void> {
    this.passes.delete(pass.token);
    if (pass.dials.size > 0) await within(LAST_DIALS_MS_MAX, Promise.all(pass.dials));
    if (pass.dials.size === 0) return void setTimeout(() => pass.end(), LINGER_MS).unref();
    pass.end();
    await Promise.all(pass.dials);
  }

  private async serve(client: Socket): Promise<void> {
    const [, token = '', protocol = '', text = '', digits] =
      REQUEST.exec(await readRequest(client)) ?? [];
    const [pass, address, port] = [this.passes.get(token), parseAddress(text), Number(digits)];
    if (!pass || !address || client.destroyed || !this.count(client, pass)) return;
    if (port === DNS_PORT) {
      client.write(VERDICT.open);
      return serveNames(client, pass, protocol);
    }
    const destination = await pass.destinationOf(address.toString(), port);
    if (typeof destination === 'string') return void client.write(VERDICT[destination]);
    // The command waits for the verdict, so the slow part comes after it.
    client.write(VERDICT.open);
    return (protocol === 'udp' ? relayDatagram : relayStream)(client, pass, destination, port);
  }

  /** Holds a connection to its owner's share and to its pass's life. False if there is no room. */
  private count(client: Socket, { rules: { owner = '' }, ended }: Pass): boolean {
    const change = (by: number): number => {
      const count = (this.connectionCounts.get(owner) ?? 0) + by;
      if (count > 0) this.connectionCounts.set(owner, count);
      else this.connectionCounts.delete(owner);
      return count;
    };
    const cut = (): void => void client.destroy();
    ended.addEventListener('abort', cut);
    client.once('close', () => {
      ended.removeEventListener('abort', cut);
      change(-1);
    });
    return change(1) <= CONNECTIONS_PER_OWNER_MAX;
  }
}
