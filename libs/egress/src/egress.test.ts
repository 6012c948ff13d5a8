import { once } from 'node:events';
import { Readable } from 'node:stream';
import zlib from 'node:zlib';
import { afterEach, describe, expect, it } from '@jest/globals';
import { Egress } from './egress.ts';
import { serve, stopServers } from './testing/loopback-server.ts';

afterEach(stopServers);

const guard = (allowPrivate = ['127.0.0.1'], environment = {}) =>
  new Egress({ allowPrivate, environment, resolve: async () => ['127.0.0.1'] });
const hello = () => serve((response) => response.end('hello'));
const redirectTo = (location: string, status = 302) =>
  serve((response, path) => response.writeHead(path === '/end' ? 200 : status, { location }).end());

describe('addresses', () => {
  it.each(['127.0.0.1', '2130706433', '0x7f.1', '[::ffff:127.0.0.1]', 'inside.test'])(
    'never connects to loopback spelled %s',
    async (host) => {
      const target = await hello();
      const url = `http://${host}:${target.port}`;
      await expect(guard([]).request(url)).rejects.toMatchObject({ code: 'denied' });
      await expect(guard([]).connect(url)).rejects.toMatchObject({ code: 'denied' });
      await expect(guard([]).fetch(url)).rejects.toMatchObject({ code: 'denied' });
      expect(target.connections()).toBe(0);
    },
  );

  it('connects to the address that it checked, without a second look-up', async () => {
    const target = await hello();
    let lookups = 0;
    const resolve = async () => (++lookups === 1 ? ['127.0.0.1'] : []);
    const egress = new Egress({ allowPrivate: ['127.0.0.1'], environment: {}, resolve });
    const reply = await egress.request(`http://site.test:${target.port}/a?b`);
    expect([reply.body.toString(), lookups]).toEqual(['hello', 1]);
    expect(target.seen).toMatchObject([
      { url: '/a?b', headers: { host: `site.test:${target.port}` } },
    ]);
  });

  it('reuses a connection', async () => {
    const target = await hello();
    const egress = guard();
    for (const path of ['/a', '/b', '/c']) await egress.request(target.url + path);
    expect(target.connections()).toBe(1);
  });

  it.each([
    ['GET', 200, 3],
    ['POST', 'unavailable', 2],
  ])('after a reused connection drops, a %s ends in %s', async (method, outcome, requests) => {
    const target = await serve((response) =>
      target.seen.length === 2 ? response.destroy() : response.end(),
    );
    const egress = guard();
    await egress.request(target.url);
    const reply = await egress.request(target.url, { method }).catch((error) => error);
    expect([reply.status ?? reply.code, target.seen.length]).toEqual([outcome, requests]);
  });

  it.each(['data:text/plain,hello', 'not a url'])('refuses %s', (url) =>
    expect(guard().request(url)).rejects.toMatchObject({ code: 'denied' }),
  );

  it('names the host of a failed request, and never its path', async () => {
    const target = await serve((response) => response.destroy());
    const fault = await guard()
      .request(`${target.url}/token`)
      .catch((error) => error);
    expect(fault.code).toBe('unavailable');
    expect(fault.message).toBe(`The request to 127.0.0.1:${target.port} failed: socket hang up.`);
  });

  it('speaks TLS to an https URL', async () => {
    const target = await hello();
    const request = guard().request(`https://site.test:${target.port}`);
    await expect(request).rejects.toThrow(/SSL|TLS/);
    expect(target.seen).toEqual([]);
  });
});

describe('redirects', () => {
  const headers = { Authorization: 'a', 'X-Vendor-Key': 'b', Cookie: 'c', Accept: 'text/html' };

  it('checks each one', async () => {
    const inside = await hello();
    const outside = await redirectTo(inside.url);
    const request = guard(['outside.test']).request(`http://outside.test:${outside.port}`);
    await expect(request).rejects.toMatchObject({ code: 'denied' });
    expect([outside.seen.length, inside.connections()]).toEqual([1, 0]);
  });

  it('leaves credentials behind at another origin', async () => {
    const other = await hello();
    const first = await redirectTo(other.url);
    await guard().request(`http://user:word@127.0.0.1:${first.port}`, { headers });
    expect(Object.keys(other.seen[0]!.headers).toSorted()).toEqual(
      'accept accept-encoding connection host user-agent'.split(' '),
    );
  });

  it('keeps headers and body at the same origin', async () => {
    const target = await redirectTo('/end', 307);
    const reply = await guard().request(target.url, { method: 'POST', headers, body: 'x' });
    expect(reply.url).toBe(`${target.url}/end`);
    expect(target.seen[1]).toMatchObject({ body: 'x', headers: { 'x-vendor-key': 'b' } });
  });

  it('never sends a body on to another origin', async () => {
    const other = await hello();
    const first = await redirectTo(other.url, 307);
    const request = guard().request(first.url, { method: 'POST', body: 'secret' });
    await expect(request).rejects.toThrow('another origin');
    expect(other.connections()).toBe(0);
  });

  it('stops at the limit', async () => {
    const loop = await redirectTo('/again');
    await expect(guard().request(loop.url, { redirectsMax: 2 })).rejects.toThrow('more than 2');
    expect(loop.seen).toHaveLength(3);
  });
});

describe('limits', () => {
  it.each([
    ['gzip', zlib.gzipSync],
    ['deflate', zlib.deflateSync],
    ['br', zlib.brotliCompressSync],
    ['identity', (bytes: Buffer) => bytes],
  ])('counts %s bytes after decompression', async (encoding, compress) => {
    const body = compress(Buffer.alloc(100_000));
    const { url } = await serve((response) =>
      response.writeHead(200, { 'content-encoding': encoding }).end(body),
    );
    expect((await guard().request(url, { bytesMax: 100_000 })).body.length).toBe(100_000);
    await expect(guard().request(url, { bytesMax: 99_999 })).rejects.toMatchObject({
      code: 'too_large',
    });
  });

  it('times out on a silent server, an endless body and a stuck resolver', async () => {
    const { url } = await serve((response, path) => path === '/body' && response.write('a'));
    const stuck = new Egress({ allowPrivate: [], resolve: () => new Promise(() => {}) });
    const attempts = [
      guard().request(url, { timeoutMs: 100 }),
      guard().request(`${url}/body`, { timeoutMs: 100 }),
      stuck.request('http://site.test', { timeoutMs: 100 }),
    ];
    const codes = await Promise.all(attempts.map((each) => each.catch((error) => error.code)));
    expect(codes).toEqual(['timeout', 'timeout', 'timeout']);
  });

  it('hangs up when cancelled', async () => {
    const controller = new AbortController();
    let closed: Promise<unknown> | undefined;
    const { url } = await serve((response) => {
      closed = once(response, 'close');
      controller.abort();
    });
    const request = guard().request(url, { signal: controller.signal });
    await expect(request).rejects.toMatchObject({ code: 'cancelled' });
    await closed;
  });
});

it('streams a request body', async () => {
  const target = await hello();
  const body = Readable.from([Buffer.from('a'), Buffer.from('b')]);
  await guard().request(target.url, { method: 'PUT', body });
  expect(target.seen).toMatchObject([{ method: 'PUT', body: 'ab' }]);
});

describe('fetch', () => {
  it('behaves like the standard one', async () => {
    const target = await serve((response) => response.writeHead(201, { etag: 'e' }).end('[1]'));
    const response = await guard().fetch(target.url, { method: 'POST', body: 'x' });
    expect([response.status, response.headers.get('etag')]).toEqual([201, 'e']);
    expect(await response.json()).toEqual([1]);
    expect(target.seen).toMatchObject([{ method: 'POST', body: 'x' }]);
  });

  it('hands over an event stream as it comes, until it is aborted', async () => {
    const { url } = await serve((response) => response.write('data: 1'));
    const controller = new AbortController();
    const fetch = guard().fetchWith({ timeoutMs: Infinity, bytesMax: Infinity });
    const reader = (await fetch(url, { signal: controller.signal })).body!.getReader();
    expect(String((await reader.read()).value)).toBe('data: 1');
    controller.abort();
    await expect(reader.read()).rejects.toMatchObject({ name: 'AbortError' });
  });
});

describe('proxies', () => {
  it('tunnels to the checked address with the credentials of the proxy', async () => {
    const [target, proxy] = [await hello(), await hello()];
    const tunnels: unknown[] = [];
    proxy.server.on('connect', (request, socket) => {
      tunnels.push([request.url, request.headers['proxy-authorization']]);
      socket.write('HTTP/1.1 200 OK\r\n\r\n');
      target.server.emit('connection', socket);
    });
    const egress = guard(undefined, { HTTP_PROXY: `http://me:a%40b@127.0.0.1:${proxy.port}` });
    await egress.request(`http://site.test:${target.port}`);
    egress.close();
    expect(tunnels).toEqual([[`127.0.0.1:${target.port}`, `Basic ${btoa('me:a@b')}`]]);
    expect(target.seen[0]!.headers).not.toHaveProperty('proxy-authorization');
  });

  it('forwards plain HTTP for an allowed name, unless NO_PROXY lists it', async () => {
    const [target, proxy] = [await hello(), await hello()];
    const url = `http://site.test:${target.port}/page`;
    await guard(['site.test'], { HTTP_PROXY: proxy.url }).request(url);
    await guard(['site.test'], { HTTP_PROXY: proxy.url, NO_PROXY: 'site.test' }).request(url);
    expect([proxy.seen, target.seen]).toMatchObject([[{ url }], [{ url: '/page' }]]);
  });

  it('reports a refusal by HTTPS_PROXY', async () => {
    const [target, proxy] = [await hello(), await hello()];
    proxy.server.on('connect', (_request, socket) => socket.end('HTTP/1.1 407 No\r\n\r\n'));
    const request = guard(undefined, { HTTPS_PROXY: proxy.url }).request(
      `https://127.0.0.1:${target.port}`,
    );
    await expect(request).rejects.toThrow('The proxy refused the connection with HTTP 407.');
    expect(target.connections()).toBe(0);
  });
});

it('lets a bug show as one, and not as an outage', async () => {
  const url = `http://127.0.0.1:${(await hello()).port}`;
  const bug = new TypeError('policy is undefined');
  const fail = (): never => {
    throw bug;
  };
  await expect(guard().request(url, { checkUrl: fail })).rejects.toBe(bug);
  const body = { [Symbol.asyncIterator]: () => ({ next: async () => fail() }) };
  await expect(guard().request(url, { method: 'POST', body })).rejects.toBe(bug);
});
