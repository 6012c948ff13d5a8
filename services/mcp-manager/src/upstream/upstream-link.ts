import { setTimeout as delay } from 'node:timers/promises';
import type { CallToolResult } from '@modelcontextprotocol/client';
import { planeTime } from '#concurrency';
import type { Fault } from '#contracts';
import {
  PROCESS_ENDED,
  reasonOf,
  SessionLost,
  signInDemandOf,
  Undelivered,
} from './delivery-errors.ts';
import type { Endpoint } from './endpoint.ts';
import { backoffMs, type LinkTiming } from './link-timing.ts';
import type { UpstreamCall, UpstreamSession } from './upstream-session.ts';

export interface LinkHealth {
  state: 'connecting' | 'connected' | 'reconnecting' | 'down';
  /** Why it is not connected, in words that may come from the server: scrub before showing. */
  reason: string;
  since: Date;
  failures: number;
  protocolVersion: string;
}

export interface LinkListener {
  /** Calls wait for this, so that none runs against a definition that was not judged. */
  onTools(tools: unknown[]): Promise<void>;
  onHealth(health: LinkHealth): void;
}

export interface LinkOptions {
  /** Connects only for a call: once its state is gone, nothing is gained by coming back sooner. */
  isOnDemand?: boolean;
  /** For a server that is known to be older than the probe, which some leave unanswered. */
  skipProbe?: boolean;
}

/** Keeps one server connected: checks its health, follows its tools, and never gives it up. */
export class UpstreamLink {
  health: LinkHealth = {
    state: 'connecting',
    reason: '',
    since: new Date(planeTime.nowMs()),
    failures: 0,
    protocolVersion: '',
  };
  private session?: UpstreamSession;
  private readonly sessions = new Set<UpstreamSession>();
  private connecting?: Promise<void>;
  private refreshing?: Promise<void>;
  private isListStale = false;
  private noticeCount = 0;
  private timer?: NodeJS.Timeout;
  private failures = 0;
  private missedChecks = 0;
  private lastAttemptAtMs = -Infinity;
  private isStopped = false;
  /** Why the last attempt failed, if only the user can mend that. */
  private signInDemand?: Fault;

  constructor(
    private readonly endpoint: Endpoint,
    private readonly listener: LinkListener,
    private readonly timing: LinkTiming,
    private readonly options: LinkOptions = {},
  ) {}

  get current(): UpstreamSession | undefined {
    return this.session;
  }

  /** Makes one attempt, or joins the one under way. Later ones follow by themselves. */
  connect(): Promise<void> {
    if (this.session || this.isStopped) return Promise.resolve();
    return (this.connecting ??= this.attempt().finally(() => (this.connecting = undefined)));
  }

  /** The connection to call on. A caller does not wait out the backoff: it tries at once. */
  async ready(): Promise<UpstreamSession> {
    if (!this.session) {
      const { callWaitMs, connectTimeoutMs } = this.timing;
      const patience = delay(this.options.isOnDemand ? connectTimeoutMs : callWaitMs, undefined, {
        ref: false,
      });
      await Promise.race([this.connect(), patience]);
    }
    if (this.session) return this.session;
    throw (
      this.signInDemand ??
      new Undelivered(this.health.reason || 'it has not finished its handshake')
    );
  }

  /** `prepare` runs once connected, so that it judges the tool as the server now describes it. */
  async call(
    prepare: (session: UpstreamSession) => Promise<UpstreamCall>,
  ): Promise<CallToolResult> {
    for (let isRetry = false; ; isRetry = true) {
      const session = await this.ready();
      try {
        const { noticeCount } = this;
        const result = await session.call(await prepare(session));
        this.failures = 0;
        // A caller who lists next must see the tools that this call has switched on.
        if (this.noticeCount > noticeCount) {
          await Promise.race([
            this.refreshing,
            delay(this.timing.listWaitMs, undefined, { ref: false }),
          ]);
        }
        return result;
      } catch (error) {
        if (endsSession(error)) this.lose(session, error.message);
        if (isRetry || !(error instanceof Undelivered)) throw signInDemandOf(error) ?? error;
      }
    }
  }

  /** Lists the tools again. Notices that arrive meanwhile cause one more listing, not many. */
  refresh(): Promise<void> {
    this.isListStale = true;
    return (this.refreshing ??= this.listWhileStale().finally(() => (this.refreshing = undefined)));
  }

  /** With `finishCalls`, those under way get their answers first. */
  async stop({ finishCalls = false } = {}): Promise<void> {
    this.isStopped = true;
    this.session = undefined;
    clearTimeout(this.timer);
    await Promise.all([...this.sessions].map((it) => (finishCalls ? it.retire() : it.close())));
  }

  private async attempt(): Promise<void> {
    clearTimeout(this.timer);
    const earlyMs = this.lastAttemptAtMs + this.timing.attemptGapMinMs - performance.now();
    if (earlyMs > 0) await delay(earlyMs);
    this.lastAttemptAtMs = performance.now();
    this.signInDemand = undefined;
    try {
      this.session = await this.open({ skipProbe: this.options.skipProbe ?? false });
    } catch (error) {
      return this.fail(reasonOf(error));
    }
    this.missedChecks = 0;
    this.report('connected', '');
    this.schedule(this.timing.healthIntervalMs, () => this.checkHealth());
    if (this.isListStale) void this.refresh();
  }

  private async open(options: { skipProbe: boolean }): Promise<UpstreamSession> {
    // The SDK is loaded only by a plane that has a server to connect to.
    const { UpstreamSession } = await import('./upstream-session.ts');
    if (this.isStopped) throw new Error('it was stopped');
    const { connectTimeoutMs } = this.timing;
    const listener = {
      onBroken: (reason: string) => this.lose(session, reason),
      onToolsChanged: () => {
        this.noticeCount += 1;
        void this.refresh();
      },
    };
    const session: UpstreamSession = new UpstreamSession(this.endpoint, listener, connectTimeoutMs);
    this.sessions.add(session);
    try {
      const tools = await within(connectTimeoutMs, async () => {
        await session.open(options);
        this.isListStale = false;
        return session.listTools();
      });
      await this.listener.onTools(tools);
      if (session.brokenBecause || this.isStopped) throw new Error('it was stopped');
      return session;
    } catch (error) {
      await session.close();
      this.sessions.delete(session);
      this.signInDemand = signInDemandOf(error);
      // Some older servers end when the first request is anything but `initialize`.
      const diedOfProbe = !options.skipProbe && session.brokenBecause?.startsWith(PROCESS_ENDED);
      if (diedOfProbe) return this.open({ skipProbe: true });
      throw new Error(session.brokenBecause ?? reasonOf(error));
    }
  }

  private async listWhileStale(): Promise<void> {
    while (this.isListStale && this.session) {
      const { session } = this;
      this.isListStale = false;
      try {
        const tools = await within(this.timing.connectTimeoutMs, () => session.listTools());
        // A failure to record them is ours and not the server's. The next health check tries again.
        if (session === this.session) await this.listener.onTools(tools).catch(() => undefined);
      } catch (error) {
        // A user's state is worth more than a list, which the tenant's connection has too.
        if (this.options.isOnDemand && !endsSession(error)) return;
        this.lose(session, `its tools could not be listed: ${reasonOf(error)}`);
      }
      await delay(this.timing.attemptGapMinMs);
    }
  }

  private async checkHealth(): Promise<void> {
    const { session, timing } = this;
    if (!session) return;
    try {
      await session.checkHealth(timing.healthTimeoutMs);
      this.missedChecks = 0;
      this.failures = 0;
      // Not every server sends change notices, least of all one that changes a tool on the quiet.
      void this.refresh();
    } catch (error) {
      this.missedChecks += 1;
      if (endsSession(error)) this.lose(session, error.message);
      if (this.missedChecks >= timing.missedChecksMax) {
        this.lose(session, `it missed ${this.missedChecks} health checks (${reasonOf(error)})`);
      }
    }
    if (session === this.session) this.schedule(timing.healthIntervalMs, () => this.checkHealth());
  }

  private lose(session: UpstreamSession, reason: string): void {
    if (session !== this.session) return;
    this.session = undefined;
    void session.retire().then(() => this.sessions.delete(session));
    this.fail(reason);
  }

  private fail(reason: string): void {
    if (this.isStopped) return;
    this.failures += 1;
    this.report(this.failures > this.timing.attemptsMax ? 'down' : 'reconnecting', reason);
    if (this.options.isOnDemand) clearTimeout(this.timer);
    else this.schedule(backoffMs(this.failures, this.timing), () => this.connect());
  }

  private report(state: LinkHealth['state'], reason: string): void {
    const { failures, session, health } = this;
    const since = state === health.state ? health.since : new Date(planeTime.nowMs());
    const protocolVersion = session?.protocolVersion ?? '';
    this.health = { state, reason, since, failures: session ? 0 : failures, protocolVersion };
    this.listener.onHealth(this.health);
  }

  private schedule(delayMs: number, work: () => Promise<void>): void {
    clearTimeout(this.timer);
    if (!this.isStopped) this.timer = setTimeout(() => void work(), delayMs).unref();
  }
}

const endsSession = (error: unknown): error is Error =>
  error instanceof Undelivered || error instanceof SessionLost;

function within<Value>(timeoutMs: number, work: () => Promise<Value>): Promise<Value> {
  return new Promise((resolve, reject) => {
    const giveUp = (): void => reject(new Error(`it did not answer within ${timeoutMs} ms`));
    const timer = setTimeout(giveUp, timeoutMs).unref();
    void work()
      .then(resolve, reject)
      .finally(() => clearTimeout(timer));
  });
}
