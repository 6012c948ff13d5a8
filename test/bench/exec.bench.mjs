// What a sandbox costs: for a command, to start, and while idle. And what a neighbour's spin costs.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { LandlockSandbox, SandboxHome } from '../../dist/libs/sandbox/src/index.js';
import { atEnd, benchmark, EVERYTHING_ON, scratchFolder, startLocalPlane } from './local-plane.mjs';
import { medianMs, ms, report, timeMs } from './measure.mjs';

const ROUNDS = 200;
const IDLE_SANDBOXES = 300;
const SPINNERS = 16;
const LIMITS = { timeoutMs: 30_000, outputBytesMax: 1024, memoryMbMax: 512, processCountMax: 256 };
const WORK = 'n=0; while [ $n -lt 1000000 ]; do n=$((n + 1)); done';

/** Of the service and its launchers, with what they share counted once. */
function proportionalKb(service) {
  const listing = execFileSync('ps', ['-eo', 'pid=,ppid=,comm='], { encoding: 'utf8' });
  const pids = [String(service)];
  for (const [, pid, parent] of listing.matchAll(/(\d+) +(\d+) (?:toolplane-launc|box-)/g)) {
    if (pids.includes(parent)) pids.push(pid);
  }
  const sizeOf = (pid) => /^Pss:\s+(\d+)/m.exec(readFileSync(`/proc/${pid}/smaps_rollup`, 'utf8'));
  return pids.reduce((total, pid) => total + Number(sizeOf(pid)[1]), 0);
}

await benchmark(async () => {
  const { bench } = EVERYTHING_ON.tenants;
  const tenants = { bench, noisy: bench, unkept: { ...bench, undo: { enabled: false } } };
  const { call, callAs, pid } = await startLocalPlane({ ...EVERYTHING_ON, tenants });
  const sandbox = new LandlockSandbox();
  const argv = sandbox.shell('true');
  const home = new SandboxHome();
  atEnd(() => home.end());
  const workspace = { root: scratchFolder(), access: 'rw' };
  const options = { env: {}, stdio: ['ignore', 'pipe', 'pipe'] };
  let users = 0;
  const inNewSandbox = () => call('exec', { command: 'true' }, `user-${(users += 1)}`);
  const callUnkept = callAs('unkept');
  const { bare, sandboxed, warm, unkept, idle, cold } = await medianMs(
    {
      bare: () => once(spawn(argv[0], argv.slice(1), options), 'close'),
      sandboxed: () => sandbox.run({ argv, workspace, home, ...LIMITS }),
      warm: () => call('exec', { command: 'true' }),
      unkept: () => callUnkept('exec', { command: 'true' }),
      idle: () => call('process', { action: 'list' }),
      cold: inNewSandbox,
    },
    ROUNDS,
  );
  const compare = (work, tookMs, addedMsMax) =>
    report(work, {
      figure: ms(tookMs),
      reference: `${ms(bare)} for a bare spawn`,
      result: `${ms(tookMs - bare)} more`,
      target: `under ${addedMsMax} ms more`,
      isMet: tookMs - bare < addedMsMax,
    });
  compare('`true` in the Landlock sandbox', sandboxed, 5);
  compare('`exec` of `true` in a warm sandbox, over NATS and journalled', warm, 6);
  console.log(`  With no checkpoint it takes ${ms(unkept)}.`);
  console.log(`  A call to the same service that starts no process takes ${ms(idle)}.`);
  report('The same in a new sandbox and workspace', {
    figure: ms(cold),
    reference: `${ms(warm)} in a warm one`,
    result: `${ms(cold - warm)} more`,
    target: 'under 50 ms',
    isMet: cold < 50,
  });

  const beforeKb = proportionalKb(pid);
  for (let count = 0; count < IDLE_SANDBOXES; count += 1) await inNewSandbox();
  const afterKb = proportionalKb(pid);
  const eachKb = Math.round((afterKb - beforeKb) / IDLE_SANDBOXES);
  report(`Memory with ${IDLE_SANDBOXES} more idle sandboxes`, {
    figure: `${afterKb} kB`,
    reference: `${beforeKb} kB before`,
    result: `${eachKb} kB each`,
    target: 'under 2 MB each',
    isMet: eachKb < 2048,
  });

  const work = () => timeMs(() => call('exec', { command: WORK }));
  const alone = await work();
  const command = `for n in $(seq ${SPINNERS}); do (while :; do :; done) & done; wait`;
  await callAs('noisy')('exec', { command, background: true });
  const beside = await work();
  report(`A busy command beside another tenant's ${SPINNERS} spinning processes`, {
    figure: ms(beside),
    reference: `${ms(alone)} alone`,
    result: `${(beside / alone).toFixed(2)} times`,
    target: 'under 3 times',
    isMet: beside / alone < 3,
  });
});
