import { Controller } from '@nestjs/common';
import { Clock } from '#concurrency';
import { type AppendedSession, type AppendSessionRequest, Loop, Sessions } from '#contracts';
import { Knowledge } from '#knowledge-tools';
import { checkContext, checkId } from '../calls/identifiers.ts';
import type { Access } from '../calls/access.ts';
import { SupervisorClient } from '../calls/runs/supervisor-client.ts';
import { Serves } from './serves.decorator.ts';

/** `sessions.append`: the transcript goes to the supervisor, and the summary to memory. */
@Controller()
export class SessionsController {
  constructor(
    private readonly supervisor: SupervisorClient,
    private readonly knowledge: Knowledge,
    private readonly clock: Clock,
  ) {}

  @Serves(Sessions.append)
  async append(request: AppendSessionRequest, access: Access): Promise<AppendedSession> {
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
