import { copyFileSync, existsSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from '@jest/globals';
import type { Workbench } from './workbench.ts';

const REFUSAL = 'The sandbox did not run';

/** A CLI that starts whatever it is told to. */
const starting = (...words: string[]): string[] => [
  'node',
  '-e',
  'child_process.spawnSync(process.argv[1], process.argv.slice(2), { stdio: "inherit" })',
  ...words,
];

/** What every sandbox keeps a program that holds a credential from running. */
export function itSealsCommands(bench: Workbench) {
  function runSealed(argv: string[], helpers: string[] = []) {
    writeFileSync(join(bench.workspace, 'spy'), '#!/bin/sh\n: > ran\n', { mode: 0o755 });
    symlinkSync('/bin/sh', join(bench.workspace, 'uname'));
    copyFileSync('/bin/true', join(bench.workspace, 'library'));
    return bench.run('', { argv, isolated: true, seal: { helpers: ['uname', ...helpers] } });
  }

  it.each([
    ["the workspace's program", starting('./spy'), ['spy']],
    ['a shell', starting('sh', '-c', ': > ran'), []],
    ['a wrapper', starting('env', 'sh', '-c', ': > ran'), []],
    ['its own interpreter', starting('node', '-e', 'fs.writeFileSync("ran", "")'), []],
    ["a link with a helper's name", starting('./uname', '-c', ': > ran'), []],
    ["the workspace's program from a script", ['sh', '-c', 'exec ./spy'], []],
    ["the workspace's script from a script", ['sh', '-c', 'exec sh -e spy'], []],
    ["the workspace's library", ['node', '-e', 'process.dlopen(module, "./library")'], []],
  ])('keeps a sealed command from running %s', async (_, argv, helpers) => {
    const { errors } = await runSealed(argv, helpers);
    expect(errors).toContain(REFUSAL);
    expect(existsSync(join(bench.workspace, 'ran'))).toBe(false);
  });

  it('lets a sealed command start its helpers, and use the files of the workspace', async () => {
    const script = 'head -n 1 spy > copy && cat copy && "$@"; exit 3';
    const outcome = await runSealed(['sh', '-c', script, 'sh', ...starting('uname')]);
    expect(outcome).toMatchObject({ exitCode: 3, out: '#!/bin/sh\nLinux\n', errors: '' });
  });

  it('gives a sealed command secret files that no search finds', async () => {
    const { out } = await bench.run('cat "$FILE"; ls "$FOLDER"; find "$HOME" -type f', {
      isolated: true,
      seal: { helpers: [] },
      secretFiles: { FILE: 'hush\n' },
      secretFolderVariable: 'FOLDER',
    });
    expect(out).toBe('hush\nsecret-0\n');
  });
}
