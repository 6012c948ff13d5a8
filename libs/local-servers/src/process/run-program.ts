import { spawn } from 'node:child_process';
import path from 'node:path';

const OUTPUT_CHARS_MAX = 1_000_000;
const RUN_TIMEOUT_MS = 600_000;
const REPORTED_LINES_MAX = 8;
const SYSTEM_PATH = '/usr/bin:/bin:/usr/sbin:/sbin';

export interface Launch {
  cwd?: string;
  env?: NodeJS.ProcessEnv;
  uid?: number;
  gid?: number;
  /** Becomes descriptor 3 of the program. */
  descriptor?: number;
}

export function lastLines(text: string): string {
  return text.trim().split('\n').slice(-REPORTED_LINES_MAX).join('\n');
}

/** Resolves to what the program printed, or rejects with the end of its complaints. */
export function runProgram(
  program: string,
  args: readonly string[],
  { descriptor, input, env = process.env, ...launch }: Launch & { input?: string } = {},
): Promise<string> {
  return new Promise((resolve, reject) => {
    const child = spawn(program, args, {
      ...launch,
      env: { ...env, PATH: env.PATH ? `${env.PATH}:${SYSTEM_PATH}` : SYSTEM_PATH },
      stdio: ['pipe', 'pipe', 'pipe', descriptor ?? 'ignore'],
    });
    const timer = setTimeout(() => child.kill('SIGKILL'), RUN_TIMEOUT_MS).unref();
    const printed = { stdout: '', stderr: '' };
    for (const name of ['stdout', 'stderr'] as const) {
      child[name]?.setEncoding('utf8').on('data', (text: string) => {
        printed[name] = (printed[name] + text).slice(-OUTPUT_CHARS_MAX);
      });
    }
    // A program that ends without reading its input explains itself through its exit status.
    child.stdin?.on('error', () => undefined).end(input);
    child.on('error', reject);
    child.on('close', (code, signal) => {
      clearTimeout(timer);
      if (code === 0) return resolve(printed.stdout);
      const reason = lastLines(printed.stderr || printed.stdout);
      reject(new Error(`${path.basename(program)} failed (${signal ?? code}): ${reason}`));
    });
  });
}
