import { randomUUID } from 'node:crypto';
import type { Bus } from '#bus';
import { retryUntil } from '#concurrency';
import { type Caller, isFault, type LateReadings, Metering, type MeterReading } from '#contracts';
import { log } from '#telemetry';

const PATIENCE_MS = 60_000;

export const lateReadingsOf = (
  recordId: string,
  { tool, caller }: { tool: { name: string }; caller: Caller },
  readings: MeterReading[],
): LateReadings => ({
  id: randomUUID(),
  tenant: caller.tenant,
  agent_id: caller.context.agent_id,
  user_id: caller.context.user_id,
  tool: tool.name,
  record_id: recordId,
  readings,
});

/** Tells the gateway of usage that no call's result can carry. Gives any cause to stop, and never throws. */
export async function sendReadings(bus: Bus, late: LateReadings): Promise<string | undefined> {
  const giveUpAtMs = performance.now() + PATIENCE_MS;
  const receipt = await retryUntil(
    () => bus.request(Metering.record, late),
    (error) => !isFault(error, 'unavailable', 'timeout') || performance.now() > giveUpAtMs,
  ).catch((error: unknown) => {
    if (!isFault(error, 'not_found')) log.warn({ error }, 'Some usage went unrecorded');
  });
  return receipt?.stop_cause;
}
