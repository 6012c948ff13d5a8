import { Controller } from '@nestjs/common';
import { Handles } from '#bus';
import { ConfigCache } from '#config-cache';
import { type AppendedSession, Loop, type ScopedSessionAppend } from '#contracts';
import { Database } from '#event-store';
import { requireEnabledAgent } from '../coordination/key-scope.ts';
import { SessionStore } from './session-store.ts';

@Controller()
export class SessionController {
  constructor(
    private readonly sessions: SessionStore,
    private readonly database: Database,
    private readonly config: ConfigCache,
  ) {}

  @Handles(Loop.appendSession)
  async append({ scope, request }: ScopedSessionAppend): Promise<AppendedSession> {
    const snapshot = await this.config.snapshot(scope.tenant);
    requireEnabledAgent(snapshot, scope, request.context.agent_id);
    const count = await this.database.transaction((tx) =>
      this.sessions.append(tx, scope.tenant, request),
    );
    return { message_count: count, episodic_id: '' };
  }
}
