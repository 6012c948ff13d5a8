import { type AppendedSession, type AppendSessionRequest, Loop, Sessions } from '#contracts';
import { checkContext, checkId } from '../calls/identifiers.ts';
import type { Access } from '../door/access.ts';
import type { Door } from '../door/door.ts';
import type { SupervisorClient } from './supervisor.client.ts';

/** `sessions.append`: the transcript goes to the supervisor, and the summary to memory. */
export class SessionRoutes {
  constructor(
    door: Door,
    private readonly supervisor: SupervisorClient,
  ) {
    door.open(Sessions.append, (request, access) => this.append(request, access));
  }

  private async append(request: AppendSessionRequest, access: Access): Promise<AppendedSession> {
    checkContext(request.context);
    for (const field of ['label', 'model', 'append_id'] as const) checkId(field, request[field]);
    const { scrubber } = access.secrets;
    const messages = scrubber.json(request.messages).value;
    const transcript = { ...request, messages, summary: '' };
    return this.supervisor.ask(Loop.appendSession, transcript, access);
  }
}
