import { expect, it } from '@jest/globals';
import { Allowance } from './allowance.ts';
import { proxyFor } from './proxy-selector.ts';
import { planRoute } from './route-planner.ts';

// Planning opens no connection, so any address may appear here.
const plan = (url: string, found: string[], environment = {}, allowed: string[] = []) =>
  planRoute(new URL(url), {
    allowance: new Allowance(allowed),
    resolve: async () => found,
    environment,
  });

const proxied = { HTTPS_PROXY: 'proxy.test:3128' };
const byName = { ...proxied, TOOLPLANE_PROXY_RESOLVES: '1' };

it('keeps only the public addresses of a name', async () => {
  const route = await plan('https://a.test', ['10.0.0.1', '8.8.8.8', '::1']);
  expect(route).toEqual({ via: 'direct', addresses: ['8.8.8.8'] });
});

it.each([{}, proxied, byName])('refuses private targets with %j', async (environment) => {
  const denied = { code: 'denied' };
  await expect(plan('https://a.test', ['10.0.0.1'], environment)).rejects.toMatchObject(denied);
  await expect(plan('https://0xa9fea9fe', [], environment)).rejects.toMatchObject(denied);
});

it('gives a proxy the checked address, unless the name is allowed', async () => {
  expect(await plan('https://a.test', ['8.8.8.8'], proxied)).toMatchObject({ target: '8.8.8.8' });
  expect(await plan('https://a.test', [], proxied, ['a.test'])).toMatchObject({ target: 'a.test' });
});

it('leaves an unknown name to the proxy only when told to', async () => {
  await expect(plan('https://a.test', [], proxied)).rejects.toThrow('TOOLPLANE_PROXY_RESOLVES');
  expect(await plan('https://a.test', [], byName)).toMatchObject({ target: 'a.test' });
});

it.each([
  ['https://a.example.com', 'example.com', false],
  ['https://a.example.com', 'other.test, .Example.com', false],
  ['https://badexample.com', 'example.com', true],
  ['https://example.com', 'example.com:443', false],
  ['https://example.com', 'example.com:8443', true],
  ['https://10.1.2.3', '10.0.0.0/8', false],
  ['https://[::1]', '::1', false],
  ['https://example.com', '*', false],
  ['https://example.com', '', true],
  ['http://example.com', '', false],
])('%s with NO_PROXY=%s uses HTTPS_PROXY: %s', (url, NO_PROXY, used) => {
  const proxy = proxyFor(new URL(url), { ...proxied, NO_PROXY });
  expect(proxy?.href).toBe(used ? 'http://proxy.test:3128/' : undefined);
});

it('refuses to go around a proxy that it cannot speak to', () => {
  const environment = { https_proxy: 'socks5://proxy.test' };
  expect(() => proxyFor(new URL('https://a.test'), environment)).toThrow('HTTPS_PROXY must be');
});
