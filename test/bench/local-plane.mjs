import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { connect, headers } from '@nats-io/transport-node';

export const CLI = fileURLToPath(new URL('../../dist/apps/cli/src/main.js', import.meta.url));

const REPLY_MS_MAX = 90_000;
const SESSIONS = 1_000;
const UNLIMITED = {
  tools: { rate_limit_per_hour: 0 },
  tenants: { bench: { agents: { agent: {} } } },
};
/** Every call is counted, and none is refused. */
export const EVERYTHING_ON = { ...UNLIMITED, tools: { rate_limit_per_hour: 10_000 } };

const endings = [];

/** Runs a benchmark, and then, last first, whatever it gave to `atEnd`. */
export async function benchmark(work) {
  try {
    await work();
  } finally {
    for (const end of endings.splice(0).toReversed()) await end();
  }
}

export const atEnd = (end) => void endings.push(end);

export function scratchFolder() {
  const folder = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'toolplane-bench-')));
  atEnd(() => fs.rmSync(folder, { recursive: true, force: true }));
  return folder;
}

export function startNode(args, options) {
  const child = spawn(process.execPath, args, { stdio: ['ignore', 'ignore', 2], ...options });
  const exited = once(child, 'exit');
  const stop = () => (child.kill(), exited);
  atEnd(stop);
  return { child, stop };
}

/** Sends tool calls as an agent loop does: each with an id, from many sessions. `send` gives failures too. */
export async function connectCaller({ url, user, password }) {
  const nats = await connect({ servers: url, user, pass: password, noAsyncTraces: true });
  atEnd(() => nats.close());
  let sent = 0;
  const callerWith = (key, subject = 'toolplane.v1.tools.call') => {
    const options = { headers: headers(), timeout: REPLY_MS_MAX };
    options.headers.set('Authorization', `Bearer ${key}`);
    const send = async (tool, args, user_id = 'user') => {
      const context = { agent_id: 'agent', user_id, session_key: `s${(sent += 1) % SESSIONS}` };
      const body = JSON.stringify({ call_id: randomUUID(), tool, args, context });
      return (await nats.request(subject, Buffer.from(body), options)).json();
    };
    const call = async (...request) => {
      const result = await send(...request);
      if (result.error) throw Object.assign(new Error(result.error.message), result.error);
      return result;
    };
    return Object.assign(call, { send });
  };
  return Object.assign(callerWith, { ping: () => nats.flush() });
}

/** Runs `toolplane up`. `call` is for the tenant `bench`, and throws what a call fails with. */
export async function startLocalPlane(
  config,
  { data = scratchFolder(), flags = [], nodeFlags = [] } = {},
) {
  const [configFile, connectionFile] = ['config', 'connection'].map((name) =>
    path.join(data, `${name}.json`),
  );
  fs.writeFileSync(configFile, JSON.stringify(config));
  const where = ['--data', data, '--config', configFile, '--http-port', '0', '--nats-port', '0'];
  const startedMs = performance.now();
  const { child, stop } = startNode([...nodeFlags, CLI, 'up', ...where, ...flags], {
    stdio: ['ignore', 'ignore', 2, ...(nodeFlags.length > 0 ? ['ipc'] : [])],
  });
  while (!fs.existsSync(connectionFile)) {
    if (child.exitCode !== null) throw new Error('toolplane up did not start.');
    await sleep(20);
  }
  const readyMs = performance.now() - startedMs;
  const connection = JSON.parse(fs.readFileSync(connectionFile, 'utf8'));
  const { nats_url: url, nats_user: user, nats_password: password, tenants } = connection;
  const callerWith = await connectCaller({ url, user, password });
  const callAs = (tenant) => callerWith(tenants[tenant].api_key);
  const calling = { call: callAs('bench'), callAs, ping: callerWith.ping };
  return { data, connection, readyMs, pid: child.pid, ...calling, child, stop };
}

/** For a benchmark that needs only the `structured` part of results. */
export const withLocalPlane = (work) =>
  benchmark(async () => {
    const { call } = await startLocalPlane(UNLIMITED);
    await work(async (...request) => (await call(...request)).structured);
  });

/** Writes a small file, and returns a call that reads it. */
export async function smallRead(call) {
  const content = 'One more line of plain text.\n'.repeat(7);
  await call('write_file', { path: 'a.txt', content });
  return async () => {
    const { for_llm } = await call('read_file', { path: 'a.txt' });
    if (for_llm !== content) throw new Error(`read_file gave ${for_llm}`);
  };
}
