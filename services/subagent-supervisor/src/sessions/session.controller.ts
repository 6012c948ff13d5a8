import { Controller } from '@nestjs/common';
import { Handles } from '#bus';
import { type AppendedSession, Loop, type ScopedSessionAppend } from '#contracts';
import { Database } from '#event-store';
import { SessionStore } from './session.store.ts';

@Controller()
export class SessionController {
  constructor(
    private readonly sessions: SessionStore,
    private readonly database: Database,
  ) {}

  @Handles(Loop.appendSession)
  async append({ scope, request }: ScopedSessionAppend): Promise<AppendedSession> {
    const count = await this.database.transaction((tx) =>
      this.sessions.append(tx, scope.tenant, request),
    );
    return { message_count: count, episodic_id: '' };
  }
}
