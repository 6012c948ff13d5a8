import { planeTime, retryUntil } from '#concurrency';
import { limitsFor } from '#config';
import { type Approval, Fault, isFault, stringifyJson } from '#contracts';
import {
  type CallRecord,
  type CallStream,
  type Ending,
  isoOf,
  type JournalReader,
  type JournalWriter,
  type Obstacle,
  type OwnerLease,
  type RateLimits,
} from '#journal';
import { confinedUser } from './access.ts';
import { type Admitted, openingOf } from './attempt.ts';
import type { CallOwner, Claim } from './call-owner.ts';
import type { LiveCall, OwnedCall } from './live-call.ts';
import type { Room } from './quotas.ts';
import type { Slots } from './slots.ts';
import type { Sweeper } from './sweeper.ts';
import type { Metering } from './usage/metering.ts';

/** Rides out a failover of the database that is over in moments. */
const RECORD_MS_MAX = 2_000;

export type Start = { live: LiveCall } | { held: Approval } | { known: CallRecord };

/** No record, no run: a tool that is not pure starts only after its start is committed. */
export class CallStarter {
  constructor(
    private readonly writer: JournalWriter,
    private readonly reader: JournalReader,
    private readonly lease: OwnerLease,
    private readonly slots: Slots,
    private readonly owner: CallOwner,
    private readonly sweeper: Sweeper,
    private readonly metering: Metering,
  ) {}

  /** Throws `rate_limited`, `overloaded`, `quota_exceeded` or `unavailable`. */
  start(attempt: Admitted, room: Room): Promise<Start> {
    return attempt.decision.verdict === 'ask' ? this.hold(attempt) : this.run(attempt, room);
  }

  /** Starts a held call. Returns undefined when another approval, or an outcome, came first. */
  async startApproved(
    attempt: Admitted,
    record: CallRecord,
    by: { id: string; name: string },
  ): Promise<LiveCall | undefined> {
    const call = ownedCallOf(attempt, record);
    const data = {
      call_id: attempt.callId,
      by: by.name,
      key_id: by.id,
      ...this.ownershipOf(call),
    };
    const claim = this.claiming(record, () => this.writer.approve(record, data, record.version));
    return this.owner.run(call, claim, await this.makeRoom(attempt, call));
  }

  /** Takes up a script, unless another gateway or an outcome comes first. */
  async resume(attempt: Admitted, record: CallRecord, spent_ms: number): Promise<void> {
    const call = { ...ownedCallOf(attempt, record), isResumed: true };
    const ownership = this.ownershipOf(call);
    const data = { call_id: call.callId, note: 'script_resumed' as const, ...ownership, spent_ms };
    let tries = 0;
    const claim = async (): Promise<boolean> => {
      tries += 1;
      const note = { type: 'noted' as const, data };
      if (await this.writer.noteScript(record, note, { version: record.version })) return true;
      // An earlier try may have been committed, and its acknowledgement lost.
      const now = tries > 1 ? await this.reader.load(record.recordId) : undefined;
      return now?.version === record.version + 1 && now.owner === ownership.owner && !now.awaited;
    };
    const claimSurely = (): Promise<boolean> =>
      retryUntil(claim, (error) => !isFault(error, 'unavailable') || this.sweeper.isStopped);
    await this.owner.run(call, claimSurely, await this.makeRoom(attempt, call));
  }

  private async run(attempt: Admitted, room: Room): Promise<Start> {
    const { stream, data, payload } = openingOf(attempt, room === 'excerpts');
    const call = ownedCallOf(attempt, stream);
    Object.assign(data, { fingerprint: attempt.fingerprint }, this.ownershipOf(call));
    if (data.is_script) payload.sealed = sealedArgumentsOf(attempt, stream);
    let known: CallRecord | undefined;
    const claim = this.claiming(stream, async (ending) => {
      known = await this.record(attempt, stream, { type: 'started', data, payload }, ending);
      return known === undefined;
    });
    const release = await this.makeRoom(attempt, call);
    const live = await this.owner[attempt.tool.pure ? 'runFirst' : 'run'](call, claim, release);
    return live ? { live } : { known: known as CallRecord };
  }

  private async hold(attempt: Admitted): Promise<Start> {
    const { snapshot, secrets } = attempt.access;
    const { stream, data, payload } = openingOf(attempt);
    const deadline = new Date(
      planeTime.nowMs() + limitsFor(snapshot).approval_ttl_hours * 3_600_000,
    ).toISOString();
    const reason = secrets.scrubber.text(attempt.decision.reason).text;
    const sealed = sealedArgumentsOf(attempt, stream);
    const known = await this.record(attempt, stream, {
      type: 'held',
      data: { ...data, fingerprint: attempt.fingerprint, deadline },
      payload: { ...payload, reason, sealed },
    });
    return known ? { known } : { held: { reason, expires_at: deadline } };
  }

  /** Takes a slot, and reserves what the call may cost. Gives what frees the slot. */
  private async makeRoom({ access, tool }: Admitted, call: OwnedCall): Promise<() => void> {
    const release = tool.waits ? this.slots.wait(access.tenant) : this.slots.work(access.snapshot);
    try {
      const reserving = this.metering.reserve(call);
      if (reserving) call.reservation = await reserving;
      return release;
    } catch (error) {
      release();
      throw error;
    }
  }

  private ownershipOf({ invocation }: OwnedCall): { owner: string; deadline: string } {
    return { owner: this.lease.owner, deadline: isoOf(invocation.deadlineMs) };
  }

  /** A claim that failed for an outage may have been committed, and then nobody would end the call. */
  private claiming({ recordId }: CallStream, claim: Claim): Claim {
    return (ending) =>
      claim(ending).catch((error: unknown) => {
        if (isFault(error, 'unavailable')) this.sweeper.disown(recordId);
        throw error;
      });
  }

  /** Returns the earlier call that has the id, if there is one. */
  private record(
    attempt: Admitted,
    stream: CallStream,
    event: Parameters<JournalWriter['open']>[1],
    ending?: Ending,
  ): Promise<CallRecord | undefined> {
    const limits = rateLimitsOf(attempt);
    const giveUpAtMs = performance.now() + RECORD_MS_MAX;
    const open = async (): Promise<CallRecord | undefined> => {
      const refused = await this.writer.open(stream, event, limits, ending);
      if (!refused) return undefined;
      if (refused.obstacle !== 'known') throw rateLimited(refused, limits);
      const known = await this.reader.find(stream.tenant, attempt.callId);
      // Its twin in the same commit took the id and was then refused.
      if (!known) throw new Fault('unavailable', 'This call_id is in flux. Send the call again.');
      // Our own record, from a try whose acknowledgement was lost, is no earlier call.
      const isOurs = known.recordId === stream.recordId && known.version === (ending ? 2 : 1);
      return isOurs ? undefined : known;
    };
    return retryUntil(
      open,
      (error) => !isFault(error, 'unavailable') || performance.now() > giveUpAtMs,
    );
  }
}

const sealedArgumentsOf = ({ access, args }: Admitted, { recordId }: CallStream): string =>
  access.secrets.cipher.seal(stringifyJson(args), recordId);

function ownedCallOf(
  { access, tool, args, caller, callId, fingerprint }: Admitted,
  stream: CallStream,
): OwnedCall {
  const { snapshot, secrets } = access;
  const deadlineMs = planeTime.nowMs() + tool.timeout_ms;
  const invocation = { recordId: stream.recordId, tool, args, caller, snapshot, deadlineMs };
  return { stream, callId, fingerprint, tool, invocation, scrubber: secrets.scrubber, access };
}

/** Calls with no session key share one window for their agent and user. */
function windowOf({ access: { tenant, principal }, caller: { context } }: Admitted): string {
  const { session_key, agent_id, user_id } = context;
  if (!session_key) return `${tenant}:${JSON.stringify([agent_id, user_id])}`;
  // One user's key must not use up another's window by naming their session.
  if (confinedUser(principal))
    return `${tenant}:${JSON.stringify([session_key, agent_id, user_id])}`;
  return `${tenant}/${session_key}`;
}

function rateLimitsOf(admitted: Admitted): RateLimits {
  const limits = limitsFor(admitted.access.snapshot);
  return {
    session: windowOf(admitted),
    perSession: limits.rate_limit_per_hour,
    perTenant: limits.tenant_rate_limit_per_hour,
  };
}

function rateLimited({ obstacle, retry_after_ms }: Obstacle, limits: RateLimits): Fault {
  const limit = obstacle === 'tenant' ? limits.perTenant : limits.perSession;
  const wait = `Try again in ${Math.ceil(retry_after_ms / 1000)} s.`;
  return new Fault(
    'rate_limited',
    `This ${obstacle} has reached its limit of ${limit} calls an hour. ${wait}`,
    retry_after_ms,
  );
}
