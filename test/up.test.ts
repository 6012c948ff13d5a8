import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { createServer } from 'node:http';
import net from 'node:net';
import os from 'node:os';
import path from 'node:path';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, expect, it, jest } from '@jest/globals';
import { connect as connectToNats } from 'nats';
import { connect } from '#client';
import { CLI, eventually } from '#testing';

/** Generous, since it only ends a failing test. */
const START_MS_MAX = 180_000;
jest.setTimeout(3 * START_MS_MAX);

const data = fs.mkdtempSync(path.join(os.tmpdir(), 'toolplane-up-'));
const connectionFile = path.join(data, 'connection.json');
const running = new Set<(signal) => Promise<unknown>>();
afterAll(async () => {
  for (const stop of running) await stop('SIGTERM');
  fs.rmSync(data, { recursive: true, force: true, maxRetries: 5 });
});

async function up(env = {}, ...more) {
  const flags = ['--data', data, '--http-port', '0', '--nats-port', '0', '--sample', ...more];
  const child = spawn(process.execPath, [CLI, 'up', ...flags], { env: { ...process.env, ...env } });
  const exited = once(child, 'exit');
  const stop = async (signal) => (child.kill(signal), (await exited)[0]);
  running.add(stop);
  let output = '';
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (text) => (output += text));
  await eventually(() => expect(output).toContain('Try this'), START_MS_MAX);
  return { stop, output, connection: JSON.parse(fs.readFileSync(connectionFile, 'utf8')) };
}

const cli = (...words) =>
  spawnSync(process.execPath, [CLI, ...words, '--data', data], { encoding: 'utf8' });
const isListening = (url) =>
  new Promise((resolve) => {
    const socket = net.connect(Number(new URL(url).port), '127.0.0.1', () =>
      resolve(!!socket.destroy()),
    );
    socket.on('error', () => resolve(false));
  });

it('starts, shows a call to paste, recovers from kill -9 with the same keys, and stops all on Ctrl-C', async () => {
  const first = await up(
    { TOOLPLANE_DATABASE_URL: 'postgres://127.0.0.1:1/stray' },
    '--sandbox',
    'host',
  );
  expect(first.output).toMatch(/Sandbox +host/);
  expect(first.output).toMatch(/A sample call[^]*"unix_ms"/);
  expect(first.output).not.toContain(first.connection.master_key);
  expect(fs.statSync(connectionFile).mode & 0o777).toBe(0o600);
  const pasted = /toolplane (call .*) --data/.exec(first.output)![1]!.split(' ');
  expect(cli(...pasted).status).toBe(0);
  expect(cli('up').stderr).toMatch(/in use/);
  expect(cli('call', 'read_file', 'path=absent').status).toBe(1);

  await first.stop('SIGKILL');
  const second = await up();
  expect(second.output).toMatch(/Sandbox +landlock/);
  expect(second.output).toMatch(/A sample check[^]*The verdict is allow/);
  expect(cli('calls', 'list').stdout.match(/datetime/g)).toHaveLength(1);
  expect(second.connection.tenants).toEqual(first.connection.tenants);
  expect(cli('call', 'read_file', '{"path": "hello.txt"}').stdout).toBe('Hello\n');

  expect(await second.stop('SIGINT')).toBe(0);
  expect([fs.existsSync(connectionFile), await isListening(second.connection.nats_url)]).toEqual([
    false,
    false,
  ]);
  expect(cli('tools').stderr).toMatch(/not running/);
});

it('meters a background process up to the Ctrl-C that ends it', async () => {
  const first = await up();
  expect(cli('call', 'exec', '{"command": "sleep 600", "background": true}').status).toBe(0);
  const startedMs = performance.now();
  // It reports after one second, and then not before three.
  await sleep(1_500);
  const seconds = (performance.now() - startedMs) / 1_000;
  await first.stop('SIGINT');

  const second = await up();
  await eventually(() => {
    const { items } = JSON.parse(cli('usage', '--group-by', 'tool', '--format', 'json').stdout);
    expect(items.find(({ key }) => key === 'exec').wall_seconds).toBeGreaterThan(seconds);
  });
  await second.stop('SIGINT');
});

it('keeps each tenant in a NATS account of its own, as tenants come and go', async () => {
  const { stop, connection } = await up();
  const read = () => JSON.parse(fs.readFileSync(connectionFile, 'utf8')).tenants;
  const admin = (method, body?) =>
    fetch(`${connection.http_url}/v1/admin/tenants/acme`, {
      method,
      headers: {
        authorization: `Bearer ${connection.master_key}`,
        ...(body && { 'content-type': 'application/json' }),
      },
      body: JSON.stringify(body),
    });
  const addAcme = () =>
    eventually(async () => {
      if (!read().acme) await admin('PUT', { agents: { default: {} } });
      expect(read().acme).toBeDefined();
    });
  const logIn = ({ nats_user: user, nats_password: pass }) =>
    connectToNats({ servers: connection.nats_url, user, pass, reconnect: false });
  async function listen(login) {
    const nats = await logIn(login);
    const heard: string[] = [];
    const events = login.api_key ? `toolplane.events.${login.nats_user.slice(7)}.>` : undefined;
    for (const subject of events ? ['_INBOX.>', events] : ['_INBOX.>'])
      nats.subscribe(subject, { callback: (_, m) => void heard.push(m.subject + m.string()) });
    await nats.flush();
    const client = await connect({ key: login.api_key ?? connection.master_key, nats });
    const call = (tool, args) => client.call({ tool, args }, { agent_id: 'default' });
    return { nats, call, heard: async () => (await nats.flush(), heard.join()) };
  }

  const [operator, first] = [await listen(connection), await listen(connection.tenants.default)];
  const underWay = first.call('wait', { timeMs: 1500 });
  await addAcme();
  const old = read().acme;
  const acme = await listen(old);
  await acme.call('write_file', { path: 'plan', content: 'only for acme' });
  expect((await acme.call('read_file', { path: 'plan' })).for_llm).toBe('only for acme');
  expect(await underWay).toMatchObject({ is_error: false, replayed: false });
  await eventually(async () => expect(await acme.heard()).toMatch(/events.acme.call.finished/));
  expect((await first.heard()) + (await operator.heard())).not.toContain('acme');
  const prying = first.nats.subscribe('toolplane.events.acme.>')[Symbol.asyncIterator]();
  await expect(prying.next()).rejects.toThrow(/permissions/i);

  await admin('DELETE');
  await acme.nats.closed();
  await eventually(() => expect(read().acme).toBeUndefined());
  await addAcme();
  await expect(logIn(old)).rejects.toThrow(/authorization/i);
  const heir = await listen({ ...read().acme, api_key: old.api_key });
  expect((await heir.call('datetime', {})).error?.code).toBe('unauthenticated');
  await Promise.all([operator, first, heir].map(({ nats }) => nats.close()));
  await admin('DELETE');
  await stop('SIGTERM');
});

it("exports one trace from the caller to another service's tool, and metrics, without the secret", async () => {
  const received: any[] = [];
  const collector = createServer(
    (request, response) =>
      void json(request).then((body) => (received.push(body), response.end('{}'))),
  );
  await once(collector.listen(0, '127.0.0.1'), 'listening');
  const endpoint = `http://127.0.0.1:${(collector.address() as net.AddressInfo).port}`;
  const { stop, connection } = await up({
    OTEL_EXPORTER_OTLP_ENDPOINT: endpoint,
    OTEL_EXPORTER_OTLP_PROTOCOL: 'http/json',
  });
  const { nats_url: servers, nats_user: user, nats_password: pass } = connection;
  const client = await connect({
    key: connection.tenants.default.api_key,
    nats: { servers, user, pass },
  });
  const [traceId, token] = ['ab'.repeat(16), `ghp_${'a1B2c3D4e'.repeat(4)}`];
  await client.call(
    { tool: 'exec', args: { command: `echo ${token}` } },
    { agent_id: 'default' },
    { traceparent: `00-${traceId}-${'cd'.repeat(8)}-01` },
  );
  await client.close();
  await stop('SIGTERM');
  collector.close().closeAllConnections();

  const spans = received
    .flatMap(({ resourceSpans = [] }) => resourceSpans)
    .flatMap(({ scopeSpans }) => scopeSpans)
    .flatMap((scope) => scope.spans);
  const childOf = (id) =>
    spans.find((span) => span.traceId === traceId && span.parentSpanId === id);
  const door = childOf('cd'.repeat(8));
  const tool = spans.find(
    (span) => span.parentSpanId === door.spanId && span.name === 'execute_tool exec',
  );
  expect([door.name, childOf(tool.spanId).name]).toEqual([
    'toolplane.v1.tools.call',
    'toolplane.internal.v1.host.run.secure-cli-exec',
  ]);
  expect(tool.attributes).toContainEqual({
    key: 'gen_ai.tool.name',
    value: { stringValue: 'exec' },
  });
  expect(JSON.stringify(received)).toContain('gen_ai.execute_tool.duration');
  expect(JSON.stringify(received)).not.toContain(token);
});
