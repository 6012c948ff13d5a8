import type { Bus, Envelope } from '#bus';
import { Repeater, within } from '#concurrency';
import {
  Fault,
  GATEWAY_NOTE_MS,
  isFault,
  type KeyScope,
  type Operation,
  type Sparse,
  Supervisor,
} from '#contracts';
import { log } from '#telemetry';
import { WAIT_MS_MAX } from '../call-outcomes.ts';
import { type Access, confinedPerson } from '../access.ts';
import type { Authenticator } from '../authenticator.ts';

/** Long waits go in slices, so that a dead supervisor or a revoked key is soon noticed. */
const SLICE_MS = 2_000;
const REPLY_MS_MAX = 10_000;
/** How far past its `wait_ms` a claim may be held, as by a database that stalls. */
const OVERTIME_MS_MAX = 3_000;
/** Longer than the supervisor waits for the database. */
const LATE_REPLY_MS_MAX = 60_000;

const unanswered = (): Fault =>
  new Fault('unavailable', 'The subagent supervisor did not answer. Send this again.');

export interface Scoped<Request> {
  scope: KeyScope;
  request: Request;
}

/** An operation that gives a lease, and how to undo that. */
export interface Leasing<Request, Reply, Leased> {
  operation: Operation<Scoped<Request>, Reply>;
  pick: (reply: Reply) => Leased | undefined;
  undo: (leased: Leased, access: Access) => Promise<unknown>;
}

/** Forwards an agent loop's request to the supervisor, with what its key may act for. */
export class SupervisorClient {
  private readonly beacon = new Repeater('Greeting the supervisors', GATEWAY_NOTE_MS, async () =>
    this.bus.notify(Supervisor.noteGateway, {}),
  );
  private draining = false;

  constructor(
    private readonly bus: Bus,
    private readonly authenticator: Authenticator,
  ) {}

  start(): void {
    this.beacon.start();
  }

  drain(): void {
    this.draining = true;
  }

  stop(): Promise<void> {
    return this.beacon.stop();
  }

  async ask<Request, Reply>(
    operation: Operation<Scoped<Request>, Reply>,
    request: Request,
    access: Access,
    timeoutMs = REPLY_MS_MAX,
    waitedMs?: number,
  ): Promise<Reply> {
    const { tenant, principal } = access;
    const scope = { tenant, agent_ids: principal.agentIds, person: confinedPerson(access) };
    const scoped = { scope, request, waited_ms: waitedMs };
    try {
      return await this.bus.request(operation, scoped as Sparse<Scoped<Request>>, { timeoutMs });
    } catch (error) {
      if (!isFault(error, 'timeout')) throw error;
      throw unanswered();
    }
  }

  /** Asks until the supervisor gives a lease, `wait_ms` is up, or the caller has gone. */
  async claim<Request extends { wait_ms: number }, Reply, Leased>(
    leasing: Leasing<Request, Reply, Leased>,
    request: Request,
    first: Access,
    envelope: Envelope,
  ): Promise<Leased | undefined> {
    const sinceMs = performance.now();
    const untilMs = sinceMs + Math.min(request.wait_ms, WAIT_MS_MAX);
    for (let access = first; !envelope.isAbandoned?.();) {
      const leftMs = Math.max(Math.ceil(untilMs - performance.now()), 0);
      const slice = { ...request, wait_ms: Math.min(leftMs, SLICE_MS) };
      const patienceMs = Math.min(leftMs + OVERTIME_MS_MAX, REPLY_MS_MAX);
      const waitedMs = Math.floor(performance.now() - sinceMs);
      const leased = await this.lease(leasing, slice, access, envelope, patienceMs, waitedMs);
      if (leased || this.draining || performance.now() >= untilMs) return leased;
      const { tenant, principal, traceparent } = access;
      access = await this.authenticator.reenter(tenant, principal, traceparent);
    }
    return undefined;
  }

  /** A lease that comes too late for its caller goes back, so that nothing waits for it to expire. */
  async lease<Request, Reply, Leased>(
    { operation, pick, undo }: Leasing<Request, Reply, Leased>,
    request: Request,
    access: Access,
    envelope: Envelope,
    patienceMs = REPLY_MS_MAX,
    waitedMs?: number,
  ): Promise<Leased | undefined> {
    const asking = this.ask(operation, request, access, LATE_REPLY_MS_MAX, waitedMs);
    const reply = await within(patienceMs, asking);
    if (reply && !envelope.isAbandoned?.()) return pick(reply);
    asking
      .then(pick)
      .then((leased) => leased && undo(leased, access))
      .catch((error: unknown) => log.info({ error }, 'A claim that nobody awaits was not undone'));
    if (!reply) throw unanswered();
    return undefined;
  }
}
