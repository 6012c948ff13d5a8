import { PassThrough, type Readable, type Writable } from 'node:stream';
import type { CommandOutcome, Sandbox, SandboxCommand } from './sandbox.ts';

/** Of each stream, for the outcome. */
const KEPT_BYTES_MAX = 4_096;

export interface SandboxProcess {
  stdin: Writable;
  /** The process waits while either of these is not read. */
  stdout: Readable;
  stderr: Readable;
  /** Settles as `Sandbox.run` does. */
  exited: Promise<CommandOutcome>;
  stop(): void;
}

type Lasting = Omit<SandboxCommand, 'timeoutMs' | 'outputBytesMax' | 'input' | 'output' | 'signal'>;

/** Runs a command for as long as it likes, with streams as a child process has them. */
export function startProcess(sandbox: Sandbox, command: Lasting): SandboxProcess {
  const [stdin, stdout, stderr] = [new PassThrough(), new PassThrough(), new PassThrough()];
  const stopping = new AbortController();
  const exited = sandbox
    .run({
      ...command,
      input: stdin,
      output: { stdout, stderr },
      timeoutMs: Infinity,
      outputBytesMax: KEPT_BYTES_MAX,
      signal: stopping.signal,
    })
    .finally(() => {
      stdout.end();
      stderr.end();
    });
  return { stdin, stdout, stderr, exited, stop: () => stopping.abort() };
}
