import { randomInt } from 'node:crypto';
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterEach, beforeEach } from '@jest/globals';
import type { Sandbox, SandboxCommand } from '../sandbox.ts';

export type Workbench = ReturnType<typeof useWorkbench>;

/** A fresh workspace with a sibling for each test, and a way to run scripts in it. */
export function useWorkbench(sandbox: () => Sandbox) {
  const bench = {
    folder: '',
    workspace: '',
    sibling: '',
    command: (script: string, more: Partial<SandboxCommand> = {}): SandboxCommand => ({
      argv: ['sh', '-c', script],
      workspace: { root: bench.workspace, access: 'rw' },
      timeoutMs: 60_000,
      outputBytesMax: 64 * 1024,
      ...more,
    }),
    async run(script: string, more: Partial<SandboxCommand> = {}) {
      const outcome = await sandbox().run(bench.command(script, more));
      return { ...outcome, out: outcome.stdout.head, errors: outcome.stderr.head };
    },
  };
  beforeEach(() => {
    bench.folder = mkdtempSync(join(tmpdir(), 'sandbox-test-'));
    bench.workspace = join(bench.folder, 'mine');
    bench.sibling = join(bench.folder, 'theirs');
    mkdirSync(bench.workspace);
    mkdirSync(bench.sibling);
  });
  afterEach(() => rmSync(bench.folder, { recursive: true, force: true }));
  return bench;
}

/** A `sleep` whose length is its name, so that a test can look for its own processes. */
export function namedSleep() {
  const seconds = `300.${randomInt(1e9)}`;
  const isIt = (pid: string) => {
    try {
      return readFileSync(`/proc/${pid}/cmdline`, 'utf8') === `sleep\0${seconds}\0`;
    } catch {
      return false;
    }
  };
  return { command: `sleep ${seconds}`, count: () => readdirSync('/proc').filter(isIt).length };
}

export async function until(condition: () => unknown): Promise<void> {
  const deadline = Date.now() + 60_000;
  while (!(await condition())) {
    if (Date.now() > deadline) throw new Error(`Never became true: ${condition.toString()}`);
    await sleep(20);
  }
}
