// What a checkpoint adds to a file tool and to a command, in small and large workspaces.
import fs from 'node:fs';
import { benchmark, EVERYTHING_ON, startLocalPlane } from './local-plane.mjs';
import { medianMs, ms, report, timeMs } from './measure.mjs';

const SIZES = process.argv.length > 2 ? process.argv.slice(2).map(Number) : [10_000, 100_000];
const FILES_PER_FOLDER = 20;
const ROUNDS = 25;
const FIRST_TRIES_MAX = 20;

function fill(root, count) {
  for (let index = 0; index < count; index += 1) {
    const number = Math.floor(index / FILES_PER_FOLDER);
    const folder = `${root}/package-${Math.floor(number / 25)}/part-${number}`;
    if (index % FILES_PER_FOLDER === 0) fs.mkdirSync(folder, { recursive: true });
    fs.writeFileSync(`${folder}/file-${index}.ts`, `export const value = ${index};\n`.repeat(30));
  }
}

await benchmark(async () => {
  const { bench } = EVERYTHING_ON.tenants;
  const tenants = { bench, plain: { ...bench, undo: { enabled: false } } };
  const { call, callAs } = await startLocalPlane({ ...EVERYTHING_ON, tenants });
  const plain = callAs('plain');
  let writes = 0;
  for (const size of SIZES) {
    const user = `user-${size}`;
    const run = (as, command) => as('exec', { command }, user);
    const write = (as) =>
      as('write_file', { path: 'notes.txt', content: `${(writes += 1)}` }, user);
    fill(/\/\S+/.exec((await run(call, 'pwd')).for_llm)[0], size);
    const firstMs = await timeMs(async () => {
      for (let tries = 0; /checkpoint/.test((await run(call, 'true')).for_llm); tries += 1) {
        if (tries === FIRST_TRIES_MAX) throw new Error('No whole checkpoint was taken.');
      }
    });
    const files = `${size.toLocaleString('en')} files`;
    console.log(`The first checkpoint of ${files}\n  ${ms(firstMs)}`);
    const command = 'echo more >> log.txt';
    const took = await medianMs(
      {
        write: () => write(call),
        plainWrite: () => write(plain),
        exec: () => run(call, command),
        plainExec: () => run(plain, command),
      },
      ROUNDS,
    );
    const scale = size > 10_000 ? 10 : 1;
    for (const [work, withMs, withoutMs, addedMsMax] of [
      ['`write_file`', took.write, took.plainWrite, 5 * scale],
      ['`exec`', took.exec, took.plainExec, 50 * scale],
    ]) {
      report(`${work} among ${files}`, {
        figure: ms(withMs),
        reference: `${ms(withoutMs)} with no checkpoint`,
        result: `${ms(withMs - withoutMs)} more`,
        target: `under ${addedMsMax} ms more`,
        isMet: withMs - withoutMs < addedMsMax,
      });
    }
  }
});
