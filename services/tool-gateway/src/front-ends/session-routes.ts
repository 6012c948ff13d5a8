import type { Clock } from '#concurrency';
import { type AppendedSession, type AppendSessionRequest, Loop, Sessions } from '#contracts';
import type { Knowledge } from '#knowledge-tools';
import { checkContext, checkId } from '../calls/identifiers.ts';
import type { Access } from '../calls/access.ts';
import type { Door } from './door.ts';
import type { SupervisorClient } from '../calls/runs/supervisor-client.ts';

/** `sessions.append`: the transcript goes to the supervisor, and the summary to memory. */
export class SessionRoutes {
  constructor(
    door: Door,
    private readonly supervisor: SupervisorClient,
    private readonly knowledge: Knowledge,
    private readonly clock: Clock,
  ) {
    door.open(Sessions.append, (request, access) => this.append(request, access));
  }

  private async append(request: AppendSessionRequest, access: Access): Promise<AppendedSession> {
    const { context, summary } = request;
    checkContext(context);
    for (const field of ['label', 'model', 'append_id'] as const) checkId(field, request[field]);
    const { scrubber } = access.secrets;
    const messages = scrubber.json(request.messages).value;
    const transcript = { ...request, messages, summary: '' };
    // The supervisor goes first, since it checks that the key may act for the agent.
    const appended = await this.supervisor.ask(Loop.appendSession, transcript, access);
    if (!summary.trim()) return appended;
    const episode = {
      summary: scrubber.text(summary).text,
      sessionKey: context.session_key,
      at: this.clock.now(),
      key: request.append_id || undefined,
    };
    const reader = { snapshot: access.snapshot, context };
    return { ...appended, episodic_id: await this.knowledge.memory.addEpisode(reader, episode) };
  }
}
