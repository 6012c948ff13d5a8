// What the broker adds to the system calls that it answers, against the same work with no sandbox.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { HostSandbox, LandlockSandbox } from '../../dist/libs/sandbox/src/index.js';

const ROUNDS = 3;
const COUNT = 2_000;
const WORK = {
  stat: `fs.statSync('.')`,
  'open and close': `fs.closeSync(fs.openSync('file', 'w'))`,
  'connection to its own server': `(await once(net.connect(port, '127.0.0.1').resume(), 'close'))`,
  'request on an open connection': `await (await fetch('http://127.0.0.1:' + webPort)).text()`,
};

const programFor = (step) => `
  const { once } = events;
  const portOf = async (server) => (await once(server.listen(0, '127.0.0.1'), 'listening'), server.address().port);
  (async () => {
    const port = await portOf(net.createServer((socket) => socket.end()));
    const webPort = await portOf(http.createServer((_, reply) => reply.end()));
    const startedMs = performance.now();
    for (let count = 0; count < ${COUNT}; count += 1) ${step};
    console.log(((performance.now() - startedMs) * 1000) / ${COUNT});
    process.exit();
  })()`;

const root = mkdtempSync(join(tmpdir(), 'broker-bench-'));
const sandboxes = [new LandlockSandbox(), new HostSandbox()];
for (const [name, step] of Object.entries(WORK)) {
  const best = [Infinity, Infinity];
  for (let turn = 0; turn < 2 * ROUNDS; turn += 1) {
    const { stdout, stderr, exitCode } = await sandboxes[turn % 2].run({
      argv: ['node', '-e', programFor(step)],
      workspace: { root, access: 'rw' },
      timeoutMs: 120_000,
      outputBytesMax: 4_096,
    });
    if (exitCode !== 0) throw new Error(stderr.head);
    best[turn % 2] = Math.min(best[turn % 2], Number(stdout.head));
  }
  const [inside, outside] = best;
  const times = (inside / outside).toFixed(1);
  console.log(
    `${name}: ${inside.toFixed(1)} µs, ${times} times the ${outside.toFixed(1)} µs outside`,
  );
}
rmSync(root, { recursive: true });
