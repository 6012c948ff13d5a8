import { INTERNAL_ERROR, ProtocolError } from '@modelcontextprotocol/client';
import { type JsonObject, type LogMessage, messageOf } from '#contracts';
import { Conversation, type Counterpart } from './conversation.ts';

/** Calls that begin this close together are taken to ask in the order in which they began. */
const TOGETHER_MS = 1_000;
/** A server may go on with a call that was given up, and ask on its behalf. */
const STRAY_MS = 600_000;
const SEVERAL = Symbol('several workspaces');

/**
 * Finds the call that a log message, or an older server's request, belongs to. MCP does not say,
 * so where it could be another user's, it goes to nobody.
 */
export class Switchboard {
  private readonly open = new Set<Conversation>();
  private served?: string | typeof SEVERAL;
  private stray?: { workspace: string | typeof SEVERAL; untilMs: number };
  private requestsOpen = 0;

  begin(counterpart: Counterpart, signal: AbortSignal, timeoutMs: number): Conversation {
    const { workspace } = counterpart;
    this.served = (this.served ?? workspace) === workspace ? workspace : SEVERAL;
    // Any of the calls may be the one that waits for the answer.
    const conversation = new Conversation(
      counterpart,
      signal,
      timeoutMs,
      () => this.requestsOpen > 0,
    );
    this.open.add(conversation);
    return conversation;
  }

  end(conversation: Conversation): void {
    this.open.delete(conversation);
    if (conversation.signal.aborted) {
      const own = conversation.counterpart.workspace;
      const workspace = (this.strayWorkspace ?? own) === own ? own : SEVERAL;
      this.stray = { workspace, untilMs: performance.now() + STRAY_MS };
    }
    conversation.end();
  }

  /** A message may speak of any earlier call, so a connection that users share relays none. */
  log(message: LogMessage): void {
    if (this.served !== SEVERAL) [...this.open].at(-1)?.counterpart.onLog(message);
  }

  async relay(request: JsonObject, withdrawn: AbortSignal): Promise<JsonObject> {
    this.requestsOpen += 1;
    let asker: Conversation | undefined;
    try {
      asker = this.likeliestAsker();
      return (await asker.ask({ request }, withdrawn)).request as JsonObject;
    } catch (error) {
      if (!withdrawn.aborted) {
        for (const it of asker ? [asker] : this.open) it.counterpart.onDeclined(messageOf(error));
      }
      throw new ProtocolError(
        INTERNAL_ERROR,
        `Toolplane declined the request: ${messageOf(error)}`,
      );
    } finally {
      this.requestsOpen -= 1;
      for (const conversation of this.open) conversation.noteLife();
    }
  }

  private get strayWorkspace(): string | typeof SEVERAL | undefined {
    return this.stray && performance.now() < this.stray.untilMs ? this.stray.workspace : undefined;
  }

  private likeliestAsker(): Conversation {
    const calls = [...this.open];
    const workspace = this.strayWorkspace ?? calls[0]?.counterpart.workspace;
    if (calls.some(({ counterpart }) => counterpart.workspace !== workspace)) {
      throw new Error('its question could be for any of the users who share the connection');
    }
    const free = calls.filter(({ isAsking }) => !isAsking);
    const latestMs = free.at(-1)?.startedAtMs ?? 0;
    const asker = free.find(({ startedAtMs }) => latestMs - startedAtMs < TOGETHER_MS);
    if (asker) return asker;
    throw new Error('it asked while no call was free to take a question');
  }
}
