import { spawn } from 'node:child_process';
import { text } from 'node:stream/consumers';
import { expect, it } from '@jest/globals';
import { transform } from '@swc/core';
import { readFileSync } from 'node:fs';

it('ends a process that never yields, once its parent is killed', async () => {
  const source = readFileSync(new URL('./orphan-watch.ts', import.meta.url), 'utf8');
  const { code } = await transform(source, {
    swcrc: false,
    jsc: { parser: { syntax: 'typescript' }, target: 'es2022' },
  });
  const stuck = `${code}
    import { writeSync } from 'node:fs';
    endWithParent();
    writeSync(1, 'stuck');
    process.kill(process.ppid, 'SIGKILL');
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 20_000);
    writeSync(1, ', and lived on');`;
  const parent = spawn('sh', [
    '-c',
    '"$0" --input-type=module -e "$1" & wait',
    process.execPath,
    stuck,
  ]);
  expect(await text(parent.stdout)).toBe('stuck');
});
