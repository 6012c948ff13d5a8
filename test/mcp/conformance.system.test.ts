import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer, request, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { afterAll, beforeAll, expect, it } from '@jest/globals';
import { mcpManagerService } from '#services/mcp-manager';
import { type Plane, startPlane } from '#testing';
import { stdioServer, untilListed } from './support.ts';

const PREFIX = process.env.TOOLPLANE_CONFORMANCE_DIR ?? '/opt/toolplane-conformance';
const NODE_24 = join(PREFIX, 'node/bin/node');
const SUITE = join(PREFIX, 'suite/node_modules/@modelcontextprotocol/conformance/dist/index.js');
const beside = (path: string) => fileURLToPath(new URL(path, import.meta.url));

let plane: Plane;
let proxy: Server;

beforeAll(async () => {
  const mcp_servers = { suite: stdioServer([beside('conformance-upstream.mjs')]) };
  const config = { tenants: { acme: { agents: { coder: {} }, mcp_servers } } };
  plane = await startPlane({ config, services: [mcpManagerService] });
  await untilListed(plane.as('acme', 'coder'), 'mcp_suite__test_simple_text');

  // The suite cannot send a key, so this adds one and changes nothing else.
  const authorization = `Bearer ${plane.keys.acme!.api_key}`;
  proxy = createServer((incoming, outgoing) => {
    const options = { method: incoming.method, headers: { ...incoming.headers, authorization } };
    const onward = request(`${plane.gateway.httpUrl}/mcp?server=suite`, options, (reply) => {
      outgoing.writeHead(reply.statusCode!, reply.headers).flushHeaders();
      reply.pipe(outgoing);
    });
    incoming.pipe(onward).on('error', () => outgoing.destroy());
    outgoing.on('close', () => outgoing.writableEnded || onward.destroy());
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
});

afterAll(async () => {
  proxy?.close().closeAllConnections();
  await plane?.stop();
});

it.each(['2026-07-28', '2025-11-25'])('meets the requirements of %s', async (revision) => {
  const url = `http://127.0.0.1:${(proxy.address() as AddressInfo).port}/mcp`;
  const words = ['server', '--url', url, '--requirements', revision];
  const suite = spawn(NODE_24, [SUITE, ...words], { cwd: plane.servers.folder });
  let output = '';
  for (const stream of [suite.stdout, suite.stderr]) stream.on('data', (text) => (output += text));
  const [status] = await once(suite, 'close');
  expect(status === 0 ? '' : output.slice(-6_000)).toBe('');
  expect(output).toContain('tools-call-with-progress');
});
