import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { afterAll, beforeAll, expect, it } from '@jest/globals';
import { secureCliExecService } from '#services/secure-cli-exec';
import { type Plane, startPlane } from '#testing';

const registry = createServer((_, reply) => reply.end('listed\n'));
let address: string;
let plane: Plane;

beforeAll(async () => {
  await once(registry.listen(0, '127.0.0.1'), 'listening');
  address = `localhost:${(registry.address() as AddressInfo).port}`;
  const agents = { coder: { sandbox: { allowed_domains: [address] } } };
  const tenants = { acme: { agents, network: { allow_private: ['127.0.0.1'] } }, beta: { agents } };
  plane = await startPlane({ config: { tenants }, services: [secureCliExecService] });
});
afterAll(async () => {
  await plane?.stop();
  registry.close();
});

it('records the hosts that a call reached or was refused, and names the setting', async () => {
  const command = `curl -s ${address}; curl -s https://elsewhere.test`;
  const result = await plane.as('acme', 'coder').call('exec', { command }, { call_id: 'tried' });
  expect(result.for_llm).toMatch(/^listed\n.*refused elsewhere\.test.*sandbox\.allowed_domains/);
  const record = await plane.http('GET', '/v1/admin/tenants/acme/calls/tried');
  expect(JSON.stringify(record)).toContain(
    JSON.stringify({ reached: [address], refused: ['elsewhere.test'] }).slice(1, -1),
  );
});

it('keeps a listed host closed while it is private', async () => {
  const result = await plane.as('beta', 'coder').call('exec', { command: `curl -s ${address}` });
  expect(result.for_llm).toMatch(/refused localhost:\d+ .*network\.allow_private/);
});

it('lets an agent post to a server of its own, with default settings', async () => {
  const echo = `http.createServer((asked, reply) => asked.pipe(reply).on('close', process.exit)).listen(3000)`;
  const command = `node -e "${echo}" & curl -s --retry 30 --retry-connrefused -d a=1 localhost:3000`;
  expect((await plane.as('beta', 'coder').call('exec', { command })).for_llm).toBe('a=1');
});
