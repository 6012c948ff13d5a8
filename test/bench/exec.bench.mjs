// node test/bench/exec.bench.mjs
// What the launcher, and then the whole of `exec`, add to starting a program. One in flight.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { connect, headers } from 'nats';
import { LandlockSandbox } from '../../dist/libs/sandbox/src/index.js';

const ROUNDS = 300;
const WARM_UP_ROUNDS = 50;
const CLI = fileURLToPath(new URL('../../dist/apps/cli/src/main.js', import.meta.url));

const folder = mkdtempSync(join(tmpdir(), 'exec-bench-'));
const flags = ['--data', join(folder, 'data'), '--http-port', '0', '--nats-port', '0'];
const plane = spawn(process.execPath, [CLI, 'up', ...flags], { stdio: 'ignore' });

async function connectToPlane() {
  const path = join(folder, 'data/connection.json');
  while (!existsSync(path)) {
    if (plane.exitCode !== null) throw new Error('toolplane up did not start.');
    await sleep(100);
  }
  const { nats_url, nats_user, nats_password, tenants } = JSON.parse(readFileSync(path, 'utf8'));
  const nats = await connect({ servers: nats_url, user: nats_user, pass: nats_password });
  const head = headers();
  head.set('Authorization', `Bearer ${tenants.default.api_key}`);
  let session = 0;
  async function call(tool, args) {
    const context = { agent_id: 'default', session_key: `bench:${(session += 1)}` };
    const body = JSON.stringify({ tool, args, context });
    const reply = await nats.request('toolplane.v1.tools.call', body, {
      headers: head,
      timeout: 30_000,
    });
    if (reply.json().error) throw new Error(reply.json().error.message);
  }
  return { call, close: () => nats.close() };
}

/** The contestants take turns, so that a change in the machine's load hits all alike. */
async function medianMs(contestants) {
  const times = Object.fromEntries(Object.keys(contestants).map((name) => [name, []]));
  for (let round = -WARM_UP_ROUNDS; round < ROUNDS; round += 1) {
    for (const [name, run] of Object.entries(contestants)) {
      const start = performance.now();
      await run();
      if (round >= 0) times[name].push(performance.now() - start);
    }
  }
  return Object.entries(times).map(([name, all]) => [name, all.sort((a, b) => a - b)[ROUNDS / 2]]);
}

try {
  const { call, close } = await connectToPlane();
  const sandbox = new LandlockSandbox();
  const argv = sandbox.shell('true');
  const workspace = { root: mkdtempSync(join(folder, 'workspace-')), access: 'rw' };
  const limits = {
    timeoutMs: 30_000,
    outputBytesMax: 1024,
    memoryMbMax: 512,
    processCountMax: 256,
  };
  const medians = await medianMs({
    'bare spawn': () =>
      once(spawn(argv[0], argv.slice(1), { env: {}, stdio: ['ignore', 'pipe', 'pipe'] }), 'close'),
    'in the Landlock sandbox': () => sandbox.run({ argv, workspace, ...limits }),
    'exec, over NATS and journalled': () => call('exec', { command: 'true' }),
    'datetime, the same way': () => call('datetime', {}),
  });
  await close();
  const [[, bareMs]] = medians;
  for (const [name, ms] of medians) {
    const against = `+${(ms - bareMs).toFixed(2)} ms, ${(ms / bareMs).toFixed(2)} times`;
    console.log(`${name.padEnd(32)}${ms.toFixed(2).padStart(7)} ms  (${against})`);
  }
} finally {
  if (plane.kill()) await once(plane, 'exit');
  rmSync(folder, { recursive: true, force: true });
}
