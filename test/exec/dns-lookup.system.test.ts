import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { afterAll, beforeAll, describe, expect, it } from '@jest/globals';
import { secureCliExecService } from '#services/secure-cli-exec';
import { type Plane, startDockerEngine, startPlane, type TestEngine } from '#testing';

const HEADER_BYTES = 12;
const server = createSocket('udp4');
const asked: string[] = [];
let engine: TestEngine;
let plane: Plane;

/** Answers every question with one address. */
server.on('message', (query, { port, address }) => {
  const nameEnd = query.indexOf(0, HEADER_BYTES);
  asked.push(query.toString('latin1', HEADER_BYTES + 1, HEADER_BYTES + 1 + query[HEADER_BYTES]!));
  const counts = Buffer.from('81800001000100000000', 'hex');
  const answer = Buffer.from('c00c000100010000003c0004c0000207', 'hex');
  const question = query.subarray(HEADER_BYTES, nameEnd + 5);
  server.send([query.subarray(0, 2), counts, question, answer], port, address);
});

beforeAll(async () => {
  await once(server.bind(0, '127.0.0.1'), 'listening');
  engine = await startDockerEngine(['/usr/bin/dig']);
  const dnsLookup = {
    name: 'dns_lookup',
    description: 'Ask for DNS records.',
    parameters: {
      type: 'object',
      properties: { domain: { type: 'string' }, record_type: { enum: ['A', 'MX'] } },
      required: ['domain'],
    },
    command: `dig @127.0.0.1 -p ${server.address().port} +short +tries=1 {{.record_type}} {{.domain}}`,
    timeout_seconds: 30,
  };
  const open = { network_enabled: true, allowed_domains: [`127.0.0.1:${server.address().port}`] };
  const network = { allow_private: ['127.0.0.1'] };
  const agents = {
    landlock: { sandbox: open },
    docker: { sandbox: { ...open, backend: 'docker', image: engine.image } },
    offline: {},
  };
  plane = await startPlane({
    config: { tenants: { acme: { agents, network, custom_tools: [dnsLookup] } } },
    services: [secureCliExecService],
    env: { TOOLPLANE_DOCKER_SOCKET: engine.socketPath },
  });
});
afterAll(async () => {
  await plane?.stop();
  await engine?.stop();
  server.close();
});

const lookUp = (agent: string, args: object) => plane.as('acme', agent).call('dns_lookup', args);

describe.each(['landlock', 'docker'])('a custom tool that runs dig in %s', (agent) => {
  it.each([{ record_type: 'A' }, {}])('answers with %j', async (more) => {
    expect((await lookUp(agent, { domain: 'app.test', ...more })).for_llm).toBe('192.0.2.7\n');
  });

  it('passes a value as one piece of data', async () => {
    const label = `a'; echo "$(id)" {{x}}`;
    await lookUp(agent, { domain: `${label}.test` });
    expect(asked.at(-1)).toBe(label);
  });
});

it('names network_enabled where the network is off', async () => {
  expect((await lookUp('offline', { domain: 'app.test' })).for_llm).toContain('network_enabled');
});
