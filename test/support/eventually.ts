import { setTimeout as sleep } from 'node:timers/promises';

/** Runs the check until it stops throwing. The limit is generous: it only ends a failing test. */
export async function eventually<Value>(check: () => Value | Promise<Value>, limitMs = 60_000) {
  for (const deadline = Date.now() + limitMs; ; await sleep(50)) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
  }
}
