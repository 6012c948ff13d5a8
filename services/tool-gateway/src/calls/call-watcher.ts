import { pause, planeTime, Repeater, within } from '#concurrency';
import type { CallRecord, OpenCalls } from '#journal';
import type { CallOwner } from './call-owner.ts';
import type { LiveCall } from './live-call.ts';

const POLL_MS = 100;
/** Slows the polling down when there is much to watch, so that it costs a bounded share. */
const CALLS_PER_MS = 10;
/** Keeps each query short, so that one tenant's waiting calls do not stall another's. */
const CALLS_PER_QUERY_MAX = 250;

interface Waiter {
  /** The question that the call had when the wait began. */
  inputId?: string;
  /** Or the held call that a script had. */
  heldId?: string;
  wake(): void;
}

/**
 * Follows long calls in the database, with one query for many of them. It wakes those who wait for
 * another replica's call, and stops a call of our own that was ended elsewhere or is out of time.
 */
export class CallWatcher {
  private readonly waiters = new Map<string, Set<Waiter>>();
  private readonly poller = new Repeater('Watching calls', POLL_MS, () => this.poll());
  private readonly timekeeper = new Repeater('Timing calls', POLL_MS, async () =>
    this.enforceDeadlines(),
  );
  private draining = false;

  constructor(
    private readonly owner: CallOwner,
    private readonly openCalls: OpenCalls,
  ) {}

  /** Resolves when the call has an outcome or another question, the time is up, or this replica stops. */
  async changed({ recordId, question, awaited }: CallRecord, waitMs: number): Promise<void> {
    if (this.draining) return;
    const waiters = this.waiters.get(recordId) ?? new Set();
    this.waiters.set(recordId, waiters);
    const heldId = awaited?.approval && awaited.recordId;
    const waiter: Waiter = { inputId: question?.input_id, heldId, wake: () => undefined };
    waiters.add(waiter);
    await within(waitMs, new Promise<void>((resolve) => (waiter.wake = resolve)));
    waiters.delete(waiter);
    if (waiters.size === 0) this.waiters.delete(recordId);
  }

  start(): void {
    this.poller.start();
    this.timekeeper.start();
  }

  drain(): void {
    this.draining = true;
    for (const recordId of this.waiters.keys()) this.wake(recordId);
  }

  async stop(): Promise<void> {
    await Promise.all([this.poller.stop(), this.timekeeper.stop()]);
  }

  private enforceDeadlines(): void {
    const nowMs = planeTime.nowMs();
    for (const live of this.owner.calls) {
      const { tool, invocation } = live.call;
      if (nowMs < invocation.deadlineMs || live.signal.aborted) continue;
      const effect = tool.capability === 'read-only' ? '' : ' It may have done part of its work.';
      const message = `${tool.name} did not finish within ${tool.timeout_ms / 1000} s.${effect}`;
      live.abort({ code: 'timeout', message });
    }
  }

  private async poll(): Promise<void> {
    const long = new Map<string, LiveCall>();
    const startedBeforeMs = performance.now() - POLL_MS;
    for (const live of this.owner.calls) {
      if (live.startedAtMs < startedBeforeMs) long.set(live.call.stream.recordId, live);
    }
    const watched = [...this.waiters.keys(), ...long.keys()];
    while (watched.length > 0) {
      const recordIds = watched.splice(0, CALLS_PER_QUERY_MAX);
      const open = await this.openCalls.among(recordIds);
      for (const recordId of recordIds) {
        const live = long.get(recordId);
        if (!open.has(recordId)) this.ended(recordId, live);
        else await this.goesOn(recordId, open.get(recordId), live);
      }
      await pause(recordIds.length / CALLS_PER_MS);
    }
  }

  private async goesOn(recordId: string, need?: string, live?: LiveCall): Promise<void> {
    for (const waiter of this.waiters.get(recordId) ?? []) {
      // An approval is no news: whoever waits, waits on for the outcome.
      if (need !== (waiter.inputId ?? (need && waiter.heldId))) waiter.wake();
    }
    if (live && live.latestProgress !== live.savedProgress) await this.saveProgress(live);
    const inquiry = live?.inquiry;
    if (!inquiry || inquiry.open === inquiry.saved) return;
    const { open } = inquiry;
    await this.openCalls.saveQuestion(recordId, open);
    inquiry.markSaved(open);
  }

  private ended(recordId: string, live: LiveCall | undefined): void {
    this.wake(recordId);
    // A call that has finished here since the poll began needs no stopping.
    if (!live || this.owner.find(live.call.stream.tenant, live.call.callId) !== live) return;
    live.abort({ code: 'cancelled', message: 'The call was ended elsewhere.' });
  }

  private async saveProgress(live: LiveCall): Promise<void> {
    const progress = live.latestProgress;
    if (!progress) return;
    await this.openCalls.saveProgress(live.call.stream.recordId, progress);
    live.savedProgress = progress;
  }

  private wake(recordId: string): void {
    for (const waiter of this.waiters.get(recordId) ?? []) waiter.wake();
  }
}
