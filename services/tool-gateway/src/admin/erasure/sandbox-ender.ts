import type { Bus } from '#bus';
import { isFault, Sandboxes } from '#contracts';
import { sandboxHolders, tenantFolder, userFolder } from '#workspace';

const TIMEOUT_MS = 60_000;

/** Ends a user's sandboxes, or a tenant's, before their files go: a process could write more. */
export async function endSandboxes(
  bus: Bus,
  volumeRoot: string,
  namingKey: string,
  { tenant, userId }: { tenant: string; userId?: string },
): Promise<void> {
  const holders = await (userId === undefined
    ? sandboxHolders(volumeRoot, tenantFolder(namingKey, tenant), 2)
    : sandboxHolders(volumeRoot, userFolder(namingKey, tenant, userId), 1));
  for (const to of holders) {
    try {
      await bus.request(Sandboxes.end, { tenant, user_id: userId }, { to, timeoutMs: TIMEOUT_MS });
    } catch (error) {
      const hasGone = isFault(error, 'unavailable') && bus.isConnected;
      if (!hasGone) throw error;
    }
  }
}
