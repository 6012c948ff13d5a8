import type { ConfigCache } from '#config-cache';

/** Tasks and schedules are stored as they were written, so they are scrubbed on the way out. */
export async function scrubbed<Value>(
  config: ConfigCache,
  tenant: string,
  value: Value,
): Promise<Value> {
  return (await config.secrets(tenant)).scrubber.json(value).value;
}
