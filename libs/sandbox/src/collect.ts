import type { Readable, Writable } from 'node:stream';
import { OutputCapture } from './output-capture.ts';
import type { CommandOutcome, SandboxCommand } from './sandbox.ts';
import { watchForStop } from './stop.ts';

export interface Running {
  stdin?: Writable | null;
  stdout: Readable | null;
  stderr: Readable | null;
  /** The exit code, once both streams have been read to their ends. */
  exited: Promise<number>;
}

/** Collects a process's output until it closes, and calls `stop` on timeout or cancel. */
export async function collect(
  child: Running,
  command: SandboxCommand,
  stop: () => void,
): Promise<CommandOutcome> {
  const startedMs = performance.now();
  const captureOf = (name: 'stdout' | 'stderr'): OutputCapture => {
    const capture = new OutputCapture(command.outputBytesMax);
    child[name]?.on('data', (chunk: Buffer) => capture.add(chunk));
    if (command.output) child[name]?.pipe(command.output[name], { end: false });
    return capture;
  };
  const [stdout, stderr] = [captureOf('stdout'), captureOf('stderr')];
  if (child.stdin && command.input) command.input.pipe(child.stdin.on('error', () => undefined));
  const watch = watchForStop(command, () => {
    stop();
    // A reader that has stopped must not keep the command from ending.
    for (const stream of [child.stdout, child.stderr]) {
      stream?.on('pause', () => stream.resume()).resume();
    }
  });
  const exitCode = await child.exited.finally(() => watch.release());
  return {
    ending: watch.reason ?? 'exited',
    exitCode,
    stdout: stdout.output,
    stderr: stderr.output,
    cpuMs: 0,
    wallMs: performance.now() - startedMs,
  };
}
