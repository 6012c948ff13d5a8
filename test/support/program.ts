import { spawn, type SpawnOptions } from 'node:child_process';
import { once } from 'node:events';
import { eventually } from './eventually.ts';

/** Starts a server program, and waits until its output says that it is ready. */
export async function startProgram(
  [program, ...words]: string[],
  ready: string | RegExp,
  options: SpawnOptions = {},
) {
  const child = spawn(program!, words, { ...options, stdio: ['ignore', 'pipe', 'pipe'] });
  await once(child, 'spawn');
  const exited = once(child, 'exit');
  let output = '';
  for (const stream of [child.stdout, child.stderr]) stream!.on('data', (text) => (output += text));
  const stop = async (signal: NodeJS.Signals = 'SIGKILL') => (
    child.kill(signal),
    (await exited)[0]
  );
  try {
    await eventually(() => {
      if (!output.match(ready) && child.exitCode === null) throw new Error('It is silent.');
    });
    if (!output.match(ready)) throw new Error('It has ended.');
  } catch (error) {
    await stop();
    throw new Error(`${program} did not start:\n${output}`, { cause: error });
  }
  return { stop, output: () => output };
}
