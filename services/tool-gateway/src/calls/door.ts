import { limitsFor } from '#config';
import type { Failure } from '#contracts';
import type { Access } from './access.ts';
import type { Authenticator } from './authenticator.ts';
import { measureShed } from './call-metrics.ts';
import type { CallOwner } from './call-owner.ts';
import { RETRY_AFTER_MS, type Slots } from './slots.ts';

/** How much of one line goes in before the thread turns to its sockets, and so to other tenants. */
const PLACES_PER_TURN = 32;
/** Short turns keep a flood's calls few while they keep the thread busy, and cost nothing if not. */
const PLACES_PER_CROWDED_TURN = 4;
const CROWDED_PLACES = 64;
const LINE_PLACES_MIN = 1_024;
const BYTES_PER_PLACE = 64 * 1024;
const CALLS_PER_PLACE = 8;
/** Leaves room for others in the queues that tenants share. */
const INSIDE_MAX = 16_384;

const CAUSES = {
  share: 'This tenant already runs all the calls that it may here (max_concurrent_calls).',
  line: 'This tenant sends requests faster than they can be served.',
  inside: `This tenant already has ${INSIDE_MAX} requests open here.`,
};
type Cause = keyof typeof CAUSES;

/** What the door knows of a request. */
export interface Knock {
  access: Access;
  bytes: number;
  /** How many calls it would start. */
  calls?: number;
  callId?: string;
  /** It asks after, ends or renews work that was accepted, and so never waits behind new work. */
  followsUp?: boolean;
}

class Line {
  readonly waiters: { knock: Knock; wake(cause?: Cause): void }[] = [];
  placesWaiting = 0;
  placesThisTurn = 0;
  placesPerTurn = PLACES_PER_TURN;
  inside = 0;

  constructor(readonly key: string) {}

  get hasTurn(): boolean {
    return this.placesThisTurn < this.placesPerTurn;
  }

  beginTurn(): void {
    const isCrowded = this.placesWaiting > CROWDED_PLACES;
    this.placesPerTurn = isCrowded ? PLACES_PER_CROWDED_TURN : PLACES_PER_TURN;
    this.placesThisTurn = 0;
  }
}

const placesOf = ({ bytes, calls = 0 }: Knock): number =>
  Math.ceil(Math.max(1, bytes / BYTES_PER_PLACE, calls / CALLS_PER_PLACE));

/**
 * Lets tenants in by turns, and sheds what one of them sends beyond its share, before anything is
 * judged or looked up. It counts requests and times none, so a slow machine alone sheds nothing.
 */
export class Door {
  private readonly lines = new Map<string, Line>();
  /** The lines that have used some of this turn. */
  private readonly moving = new Set<Line>();

  constructor(
    private readonly slots: Slots,
    private readonly owner: Pick<CallOwner, 'find'>,
    private readonly authenticator: Pick<Authenticator, 'reenter'>,
  ) {}

  /** Does the work in its turn, or else gives what `shed` makes of the failure. */
  async pass<Reply>(
    arriving: Knock,
    work: (access: Access) => Reply | Promise<Reply>,
    shed: (failure: Failure) => Reply,
  ): Promise<Reply> {
    const { tenant, principal, traceparent } = arriving.access;
    const isRunningHere = arriving.callId && this.owner.find(tenant, arriving.callId);
    const knock = isRunningHere ? { ...arriving, calls: 0, followsUp: true } : arriving;
    const line = this.lineOf(knock.followsUp ? `${tenant}/follow-ups` : tenant);
    const turn = line.hasTurn ? undefined : this.join(line, knock);
    const cause = typeof turn === 'object' ? await turn : (turn ?? this.letIn(line, knock));
    if (cause) {
      this.forgetIfIdle(line);
      measureShed(tenant, cause);
      return shed({ code: 'overloaded', message: CAUSES[cause], retry_after_ms: RETRY_AFTER_MS });
    }
    try {
      // While it waited, its key may have been revoked or the rules changed.
      const fresh = turn && (await this.authenticator.reenter(tenant, principal, traceparent));
      return await work(fresh ?? knock.access);
    } finally {
      line.inside -= 1;
      this.forgetIfIdle(line);
    }
  }

  private lineOf(key: string): Line {
    let line = this.lines.get(key);
    if (!line) this.lines.set(key, (line = new Line(key)));
    return line;
  }

  private forgetIfIdle(line: Line): void {
    const isIdle = line.inside === 0 && line.placesThisTurn === 0;
    if (isIdle && this.lines.get(line.key) === line) this.lines.delete(line.key);
  }

  private join(line: Line, knock: Knock): 'line' | Promise<Cause | undefined> {
    const share = limitsFor(knock.access.snapshot).max_concurrent_calls;
    if (line.placesWaiting >= Math.max(LINE_PLACES_MIN, share)) return 'line';
    line.placesWaiting += placesOf(knock);
    return new Promise((wake) => line.waiters.push({ knock, wake }));
  }

  /** Gives the cause for which the request is shed, if it is. */
  private letIn(line: Line, knock: Knock): Cause | undefined {
    if (line.inside >= INSIDE_MAX) return 'inside';
    // Those let in this turn have yet to take their slots.
    if (knock.calls && this.slots.isOverrun(knock.access.snapshot, line.placesThisTurn)) {
      return 'share';
    }
    line.inside += 1;
    line.placesThisTurn += placesOf(knock);
    if (this.moving.size === 0) setImmediate(() => this.nextTurn());
    this.moving.add(line);
    return undefined;
  }

  private nextTurn(): void {
    const lines = [...this.moving];
    this.moving.clear();
    for (const line of lines) {
      line.beginTurn();
      while (line.hasTurn) {
        const waiter = line.waiters.shift();
        if (!waiter) break;
        line.placesWaiting -= placesOf(waiter.knock);
        waiter.wake(this.letIn(line, waiter.knock));
      }
      this.forgetIfIdle(line);
    }
  }
}
