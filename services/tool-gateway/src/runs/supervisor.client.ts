import type { Bus } from '#bus';
import { Fault, isFault, type KeyScope, type Operation, type Sparse } from '#contracts';
import { WAIT_MS_MAX } from '../calls/call-outcomes.ts';
import type { Access } from '../door/access.ts';
import type { Authenticator } from '../door/authenticator.ts';

/** Long waits go in slices, so that a dead supervisor or a revoked key is soon noticed. */
const SLICE_MS = 2_000;
const REPLY_MS_MAX = 10_000;

export interface Scoped<Request> {
  scope: KeyScope;
  request: Request;
}

/** Forwards an agent loop's request to the supervisor, with what its key may act for. */
export class SupervisorClient {
  private draining = false;

  constructor(
    private readonly bus: Bus,
    private readonly authenticator: Authenticator,
  ) {}

  start(): void {}

  drain(): void {
    this.draining = true;
  }

  stop(): void {}

  async ask<Request, Reply>(
    operation: Operation<Scoped<Request>, Reply>,
    request: Request,
    { tenant, principal }: Access,
    timeoutMs = REPLY_MS_MAX,
  ): Promise<Reply> {
    const scoped = { scope: { tenant, agent_ids: principal.agentIds }, request };
    try {
      return await this.bus.request(operation, scoped as Sparse<Scoped<Request>>, { timeoutMs });
    } catch (error) {
      if (!isFault(error, 'timeout')) throw error;
      throw new Fault('unavailable', 'The subagent supervisor did not answer. Send this again.');
    }
  }

  /** Asks until `pick` finds something in the reply, or `wait_ms` is up. */
  async claim<Request extends { wait_ms: number }, Reply, Claimed>(
    operation: Operation<Scoped<Request>, Reply>,
    request: Request,
    first: Access,
    pick: (reply: Reply) => Claimed | undefined,
  ): Promise<Claimed | undefined> {
    const untilMs = Date.now() + Math.min(request.wait_ms, WAIT_MS_MAX);
    for (let access = first; ;) {
      const wait_ms = Math.max(Math.min(untilMs - Date.now(), SLICE_MS), 0);
      const claimed = pick(await this.ask(operation, { ...request, wait_ms }, access));
      if (claimed || this.draining || Date.now() >= untilMs) return claimed;
      access = await this.authenticator.reenter(
        access.tenant,
        access.principal.id,
        access.traceparent,
      );
    }
  }
}
