import { isDeepStrictEqual } from 'node:util';
import { Fault } from '#contracts';
import type { ServerAccess } from './server-access.ts';
import type { ServerConnection } from './server.connection.ts';

const CONNECTION_COUNT_MAX = 30;
const IDLE_MS_MAX = 15 * 60_000;

export interface ConnectionOwner {
  open(access: ServerAccess): ServerConnection;
  retire(connection: ServerConnection): void;
}

/** One server's connections for users who have their own credentials. Two users never share one. */
export class UserConnections {
  private readonly byUser = new Map<string, ServerConnection>();

  constructor(private readonly owner: ConnectionOwner) {}

  get all(): ServerConnection[] {
    return [...this.byUser.values()];
  }

  take(userId: string, access: ServerAccess): ServerConnection {
    const held = this.byUser.get(userId);
    if (held && isDeepStrictEqual(held.access, access)) return held;
    this.drop(userId);
    if (this.byUser.size >= CONNECTION_COUNT_MAX) this.dropLongestIdle();
    const connection = this.owner.open(access);
    this.byUser.set(userId, connection);
    return connection;
  }

  drop(userId: string): void {
    const connection = this.byUser.get(userId);
    this.byUser.delete(userId);
    if (connection) this.owner.retire(connection);
  }

  dropIdle(): void {
    for (const [userId, { callCount, lastUsedAtMs }] of this.byUser) {
      if (callCount === 0 && Date.now() - lastUsedAtMs > IDLE_MS_MAX) this.drop(userId);
    }
  }

  private dropLongestIdle(): void {
    const [oldest] = [...this.byUser]
      .filter(([, { callCount }]) => callCount === 0)
      .sort(([, one], [, other]) => one.lastUsedAtMs - other.lastUsedAtMs);
    if (oldest) return this.drop(oldest[0]);
    const message = `${CONNECTION_COUNT_MAX} users are calling this MCP server. Try again shortly.`;
    throw new Fault('overloaded', message, 1_000);
  }
}
