import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { afterEach, expect, it } from '@jest/globals';
import type { HostContact, NetworkRules } from '#egress';
import { eventually } from '#testing';
import { SandboxHome } from '../home.ts';
import type { SandboxCommand } from '../sandbox.ts';
import type { Workbench } from './workbench.ts';

const HELPERS = `
  const { once } = events;
  const get = (url, init) => fetch(url, init).then((reply) => reply.text(), (error) => error.cause.code);
  const serve = async (text, ...where) => {
    const server = http.createServer((_, reply) => reply.end(text)).listen(...where);
    return once(server, 'listening').then(() => server.address(), (error) => error.code);
  };`;

/** The body of an async function, whose result is printed as JSON. */
const node = (body: string, ending = 'process.exit()'): Partial<SandboxCommand> => ({
  argv: [
    'node',
    '-e',
    `${HELPERS} (async () => { ${body} })().then((it) => { console.log(JSON.stringify(it)); ${ending} })`,
  ],
});

async function resultOf(bench: Workbench, body: string, more: Partial<SandboxCommand> = {}) {
  const { out, errors } = await bench.run('', { ...node(body), ...more });
  expect(errors).toBe('');
  return JSON.parse(out);
}

function useHostServers() {
  const servers: Server[] = [];
  afterEach(() => {
    for (const server of servers.splice(0)) server.close().closeAllConnections();
  });
  return async (host = '127.0.0.1'): Promise<number> => {
    const server = createServer((request, reply) =>
      request.method === 'POST' ? request.pipe(reply) : reply.end('of the host'),
    );
    servers.push(server);
    await once(server.listen(0, host), 'listening');
    return (server.address() as AddressInfo).port;
  };
}

/** Every name is looked up here and leads to this machine, so that nothing leaves it. */
function networkWith(rules: Partial<NetworkRules>) {
  const seen = { contacts: [] as HostContact[], lookUps: [] as string[] };
  const network: NetworkRules = {
    isOpen: false,
    domains: [],
    allowPrivate: ['127.0.0.0/8'],
    environment: {},
    resolve: async (name) => {
      seen.lookUps.push(name);
      return [name === 'localhost' ? '127.0.0.1' : '127.0.0.2'];
    },
    onContact: (contact) => seen.contacts.push(contact),
    ...rules,
  };
  return { network, ...seen };
}

/** What a command finds inside its sandbox, as it would on a machine of its own. */
export function itHasItsOwnLoopback(bench: Workbench, more: Partial<SandboxCommand> = {}) {
  const serveOnHost = useHostServers();

  it('serves and reaches itself over IPv4, IPv6 and UDP, at the addresses that it asked for', async () => {
    const body = `
      const [v4, v6] = [await serve('four', 4000, '127.0.0.1'), await serve('six', 4000, '::1')];
      const [any, low] = [await serve('any', 0), await serve('low', 80, 'localhost')];
      const [left, right] = [dgram.createSocket('udp4'), dgram.createSocket('udp4')];
      left.on('message', (text, from) => left.send(text + ' from ' + from.address, from.port, from.address));
      await once(left.bind(4000), 'listening');
      right.send('ping', 4000, '127.0.0.1');
      return [v4, v6, await serve('', 4000, '127.0.0.1'), String((await once(right, 'message'))[0]),
        await get('http://127.0.0.1:4000'), await get('http://[::1]:4000'), await get('http://localhost'),
        await get('http://127.0.0.1:' + any.port), await get('http://[::1]:' + any.port),
        await get('http://127.0.0.1:4001')];`;
    expect(await resultOf(bench, body, more)).toEqual([
      { address: '127.0.0.1', family: 'IPv4', port: 4000 },
      { address: '::1', family: 'IPv6', port: 4000 },
      'EADDRINUSE',
      'ping from 127.0.0.1',
      'four',
      'six',
      'low',
      'any',
      'any',
      'ECONNREFUSED',
    ]);
  });

  it('shares a port with another sandbox, and is served by its own', async () => {
    const home = new SandboxHome();
    const theirs = { ...more, home, workspace: { root: bench.sibling, access: 'rw' as const } };
    const servers = [
      bench.start('', { ...more, ...node(`return serve('mine', 38920)`, '') }),
      bench.start('', {
        ...theirs,
        ...node(`await serve('theirs', 38920); return serve('', 38921)`, ''),
      }),
    ];
    await eventually(() => servers.forEach(({ out }) => expect(out).toContain('port')));
    const open = networkWith({ isOpen: true, domains: [home.loopback] });
    const urls = ['localhost:38920', 'localhost:38921', `${home.loopback}:38921`];
    const body = `return Promise.all(${JSON.stringify(urls)}.map((url) => get('http://' + url)))`;
    const pages = [await resultOf(bench, body, open), await resultOf(bench, body, theirs)];
    for (const server of servers) server.stop();
    await Promise.all(servers.map(({ exited }) => exited));
    await home.end();
    expect(pages).toMatchObject([['mine', 'ECONNREFUSED', 'ENETUNREACH'], { 0: 'theirs', 1: '' }]);
  });

  it("cannot reach a port of the host's with the network on, and can use it itself", async () => {
    const port = await serveOnHost('0.0.0.0');
    const body = `
      const before = [await get('http://127.0.0.1:${port}'), await get('http://0.0.0.0:${port}')];
      return [...before, (await serve('mine', ${port})).port, await get('http://localhost:${port}')];`;
    const pages = await resultOf(bench, body, networkWith({ isOpen: true }));
    expect(pages).toEqual(['ECONNREFUSED', 'ECONNREFUSED', port, 'mine']);
  });

  it('has Unix sockets, file watches, /proc/self, /tmp and /dev/shm in any of its processes', async () => {
    writeFileSync(
      join(bench.workspace, 'try.cjs'),
      `const [fs, net, { once }] = ['fs', 'net', 'events'].map(require);
      (async () => {
        const seen = [process.memoryUsage().rss > 0];
        for (const path of ['here.sock', '/tmp/there.sock', '\\0named']) {
          await once(net.createServer((socket) => socket.end('served')).listen(path), 'listening');
          seen.push(String((await once(net.connect(path), 'data'))[0]));
        }
        const change = once(fs.watch('.'), 'change');
        fs.writeFileSync('edited', '');
        console.log(...seen, (await change)[1]);
        process.exit();
      })()`,
    );
    const script = `node try.cjs; mkdir -p /tmp/a/b && echo one > /tmp/a/b/f && mv /tmp/a/b/f /tmp/a/g
      chmod 600 /tmp/a/g; cat "$TMPDIR/a/g"; mv /tmp/a/g taken; rm -r /tmp/a; ls "$TMPDIR/a" 2>/dev/null
      echo two > /dev/shm/s; ln /dev/shm/s /dev/shm/t; rm /dev/shm/s; cat /dev/shm/t; stat -c %a taken
      mkdir -p "$PWD/d/e" "$TMPDIR/d/e" && rmdir d/e /tmp/d/e
      mkdir /tmp/c && cd /tmp/c && echo 'echo three' > run && chmod +x run && /tmp/c/run`;
    expect(await bench.run(script, more)).toMatchObject({
      out: 'true served served served edited\none\ntwo\n600\nthree\n',
      errors: '',
    });
  });
}

/** Which hosts a command reaches, and what is known of that afterwards. */
export function itReachesHostsByName(bench: Workbench) {
  const serveOnHost = useHostServers();

  it('reaches the listed hosts and ports, and looks up no other name', async () => {
    const [port, other] = [await serveOnHost('127.0.0.2'), await serveOnHost('127.0.0.2')];
    const rules = networkWith({ domains: [`registry.test:${port}`, '*.cdn.test'] });
    const body = `return [
      await get('http://registry.test:${port}'),
      (await get('http://a.b.cdn.test:${other}', { method: 'POST', body: 'x'.repeat(3e6) })).length,
      await get('http://registry.test:${other}'), await get('http://secret.elsewhere.test:${port}'),
      await get('http://127.0.0.2:${port}')]`;
    expect(await resultOf(bench, body, rules)).toEqual([
      'of the host',
      3e6,
      'ENETUNREACH',
      'ENOTFOUND',
      'ECONNREFUSED',
    ]);
    expect(new Set(rules.lookUps)).toEqual(new Set(['registry.test', 'a.b.cdn.test']));
    expect(rules.contacts).toEqual([
      { host: 'registry.test', port, outcome: 'reached' },
      { host: 'a.b.cdn.test', port: other, outcome: 'reached' },
      { host: 'registry.test', port: other, outcome: 'unlisted' },
      { host: 'secret.elsewhere.test', outcome: 'unlisted' },
      { host: '127.0.0.2', port, outcome: 'closed' },
    ]);
  });

  it("reaches a port of the host's that is listed", async () => {
    const [port, other] = [await serveOnHost(), await serveOnHost()];
    const body = `return [await get('http://localhost:${port}'), await get('http://localhost:${other}')]`;
    const rules = networkWith({ domains: [`localhost:${port}`] });
    expect(await resultOf(bench, body, rules)).toEqual(['of the host', 'ECONNREFUSED']);
  });

  it('reaches a private address only if the platform allows it, listed or not', async () => {
    const port = await serveOnHost('127.0.0.2');
    const body = `return [await get('http://inner.test:${port}'), await get('http://127.0.0.2:${port}')]`;
    const closed = networkWith({ isOpen: true, domains: ['inner.test'], allowPrivate: [] });
    expect(await resultOf(bench, body, closed)).toEqual(['ENOTFOUND', 'ENETUNREACH']);
    expect(closed.contacts).toEqual([
      { host: 'inner.test', outcome: 'private' },
      { host: '127.0.0.2', port, outcome: 'private' },
    ]);
    const open = networkWith({ isOpen: true });
    expect(await resultOf(bench, body, open)).toEqual(['of the host', 'of the host']);
  });

  it('sends datagrams to listed hosts alone', async () => {
    const heard: string[] = [];
    const server = createSocket('udp4', (text, from) => {
      heard.push(String(text));
      server.send('pong', from.port, from.address);
    });
    await once(server.bind(0, '127.0.0.2'), 'listening');
    const { port } = server.address();
    const body = `
      const socket = dgram.createSocket('udp4');
      await new Promise((resolve) => socket.send('stray', ${port}, '127.0.0.2', resolve));
      socket.send('ping', ${port}, 'time.test');
      return String((await once(socket, 'message'))[0]);`;
    const reply = await resultOf(bench, body, networkWith({ domains: ['time.test'] }));
    server.close();
    expect({ reply, heard }).toEqual({ reply: 'pong', heard: ['ping'] });
  });
}
