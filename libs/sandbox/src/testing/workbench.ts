import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterEach, beforeEach } from '@jest/globals';
import { SandboxHome } from '../home.ts';
import { startProcess } from '../process.ts';
import type { Sandbox, SandboxCommand } from '../sandbox.ts';

export type Workbench = ReturnType<typeof useWorkbench>;

/** A fresh workspace with a sibling for each test, and a way to run scripts in it. */
export function useWorkbench(sandbox: () => Sandbox) {
  const bench = {
    folder: '',
    workspace: '',
    sibling: '',
    home: undefined as SandboxHome | undefined,
    command: (script: string, more: Partial<SandboxCommand> = {}): SandboxCommand => ({
      argv: ['sh', '-c', script],
      workspace: { root: bench.workspace, access: 'rw' },
      home: bench.home,
      timeoutMs: 60_000,
      outputBytesMax: 64 * 1024,
      ...more,
    }),
    /** Starts a script with input, and gathers its output as it comes. */
    start(script: string, more: Partial<SandboxCommand> = {}) {
      const seen = { out: '', pid: 0 };
      const onStart = (pid: number) => void (seen.pid = pid);
      const started = startProcess(sandbox(), bench.command(script, { onStart, ...more }));
      started.stdout.on('data', (chunk: Buffer) => (seen.out += chunk));
      started.stderr.resume();
      return Object.assign(seen, started);
    },
    async run(script: string, more: Partial<SandboxCommand> = {}) {
      const outcome = await sandbox().run(bench.command(script, more));
      return { ...outcome, out: outcome.stdout.head, errors: outcome.stderr.head };
    },
  };
  beforeEach(() => {
    bench.folder = mkdtempSync(join(tmpdir(), 'sandbox-test-'));
    bench.workspace = join(bench.folder, 'mine');
    bench.sibling = join(bench.folder, 'theirs');
    bench.home = new SandboxHome('coder');
    mkdirSync(bench.workspace);
    mkdirSync(bench.sibling);
  });
  afterEach(async () => {
    await bench.home?.end();
    rmSync(bench.folder, { recursive: true, force: true });
  });
  return bench;
}
