import type { Piscina } from 'piscina';

import type { Guesses, Question } from './detector.worker.ts';

const THREAD_IDLE_MS_MAX = 30_000;

let pool: Promise<Piscina<Question, Guesses>> | undefined;

/**
 * The best guess comes first. The detector's models take 50 MB and a tenth of a second to unpack,
 * so it has a thread of its own, which ends when idle.
 */
export async function guessesFor(sample: Buffer, candidates?: string[]): Promise<Guesses> {
  pool ??= startPool();
  // A copy, or the whole of the buffer that the sample lies in would be sent.
  return (await pool).run({ sample: new Uint8Array(sample), candidates });
}

async function startPool(): Promise<Piscina<Question, Guesses>> {
  const { Piscina } = await import('piscina');
  const fromSource = import.meta.url.endsWith('.ts');
  const entry = fromSource ? './testing/source.worker.mjs' : './detector.worker.js';
  const started = new Piscina<Question, Guesses>({
    filename: new URL(entry, import.meta.url).href,
    minThreads: 0,
    maxThreads: 1,
    idleTimeout: THREAD_IDLE_MS_MAX,
    execArgv: [],
    env: {},
    atomics: 'disabled',
  });
  // A thread's failure also fails its task, which is where it is reported.
  return started.on('error', () => undefined);
}
