import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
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
