import { spawnSync } from 'node:child_process';
import { expect, it } from '@jest/globals';
import { PACKAGE_ROOT } from '#contracts';

const TIMEOUT_MS = 600_000;
const IN_NAMESPACE = `busybox ip link set lo up &&
  exec npm run jest -- -i --testMatch '**/testing/presets.suite.ts'`;

// Each of the programs turns to the internet by default, so the suite gets a network of its own.
it(
  'passes the suite of the real programs',
  () => {
    const options = { cwd: PACKAGE_ROOT, encoding: 'utf8', timeout: TIMEOUT_MS } as const;
    const { status, stderr } = spawnSync('unshare', ['--net', 'sh', '-c', IN_NAMESPACE], options);
    expect(status === 0 ? 'passed' : stderr).toBe('passed');
  },
  TIMEOUT_MS,
);
