import type { Bus } from '#bus';
import { own, type Snapshot } from '#config';
import { type Caller, isFault, Mcp } from '#contracts';

const ANSWER_MS_MAX = 5_000;
const DOWN = 'is down';

/** Why a caller cannot use a server at this moment, if so. It asks the server, not a cache. */
export async function outageOf(
  bus: Bus,
  { tenant, config }: Snapshot,
  { context: { user_id } }: Caller,
  server: string,
): Promise<string | undefined> {
  const needsCredentials = own(config.mcp_servers, server)?.require_user_credentials;
  const lacksCredentials = "needs the user's own credentials";
  const options = { timeoutMs: ANSWER_MS_MAX };
  try {
    if (!needsCredentials) {
      const { state } = await bus.request(Mcp.refresh, { tenant, server }, options);
      if (state === 'connected') return undefined;
    }
    if (user_id === '') return needsCredentials ? lacksCredentials : DOWN;
    // The user's own credentials may work where the tenant's do not.
    await bus.request(Mcp.refresh, { tenant, server, user_id }, options);
    return undefined;
  } catch (error) {
    if (isFault(error, 'auth_required'))
      return 'needs the user to sign in, for which a call gives a link';
    if (isFault(error, 'denied')) return lacksCredentials;
    return isFault(error, 'timeout') ? 'does not answer' : DOWN;
  }
}
