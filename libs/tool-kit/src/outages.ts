import { pause } from '#concurrency';
import { DatabaseFault, Fault, type ToolTraits } from '#contracts';

const OUTAGE_MS_MAX = 60_000;
const RETRY_MS = 500;

/**
 * `unavailable` tells a model that nothing was done, which a tool that lost its database half way
 * cannot say. One that keeps its own progress is run again until it knows. Any other admits doubt.
 */
export async function throughOutages<Value>(
  { name, resumable, capability }: ToolTraits & { name: string; capability?: string },
  call: { signal: AbortSignal },
  run: () => Value | Promise<Value>,
): Promise<Value> {
  for (let giveUpAtMs: number | undefined; ; await pause(RETRY_MS, call.signal)) {
    try {
      return await run();
    } catch (error) {
      if (!(error instanceof DatabaseFault) || capability === 'read-only') throw error;
      if (!resumable && !error.inDoubt) throw error;
      giveUpAtMs ??= performance.now() + OUTAGE_MS_MAX;
      if (resumable && !call.signal.aborted && performance.now() < giveUpAtMs) continue;
      const doubt = `${name} may or may not have taken effect: check before calling it again.`;
      throw new Fault('outcome_unknown', `${error.message} ${doubt}`);
    }
  }
}
