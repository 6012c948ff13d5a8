// What the launcher, and then the whole of `exec`, add to starting a program. One in flight.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { LandlockSandbox } from '../../dist/libs/sandbox/src/index.js';
import { benchmark, EVERYTHING_ON, scratchFolder, startLocalPlane } from './local-plane.mjs';
import { medianMs, ms, report } from './measure.mjs';

const ROUNDS = 200;
const LIMITS = { timeoutMs: 30_000, outputBytesMax: 1024, memoryMbMax: 512, processCountMax: 256 };

await benchmark(async () => {
  const { call } = await startLocalPlane(EVERYTHING_ON);
  const sandbox = new LandlockSandbox();
  const argv = sandbox.shell('true');
  const workspace = { root: scratchFolder(), access: 'rw' };
  const options = { env: {}, stdio: ['ignore', 'pipe', 'pipe'] };
  const { bare, sandboxed, exec } = await medianMs(
    {
      bare: () => once(spawn(argv[0], argv.slice(1), options), 'close'),
      sandboxed: () => sandbox.run({ argv, workspace, ...LIMITS }),
      exec: () => call('exec', { command: 'true' }),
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
  compare('`exec` of `true`, over NATS and journalled', exec, 10);
});
