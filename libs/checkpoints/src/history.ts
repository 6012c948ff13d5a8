import { hash } from 'node:crypto';

import type { Clock } from '#concurrency';
import {
  type CallDiff,
  type CheckpointPage,
  Fault,
  type FileChanges,
  isFault,
  type UncoveredPath,
} from '#contracts';
import type { Scrubber } from '#scrubber';
import { TEAM_FOLDER } from '#workspace';

import { diffText } from './diff-text.ts';
import { causeOf } from './keeper.ts';
import { type Plan, planOf } from './restoring.ts';
import { type Checkpoint, Store } from './store.ts';
import { changesOf, firstOf } from './trees.ts';
import type { Visit } from './visit.ts';
import { DAY_MS, type Place, type Visits } from './visits.ts';

const PAGE_SIZE = 100;
const PAGE_FILES_MAX = 20;
const PAGE_CHARACTERS_MAX = 400_000;
/** Long enough for file tools to end. */
const SOLE_WAIT_MS = 2_000;

export interface Target {
  callId: string;
  /** For a call that takes no checkpoint of its own: the first one since then serves. */
  startedAtMs?: number;
}

export interface Restored {
  changes: FileChanges;
  not_covered: UncoveredPath[];
  not_covered_count: number;
}

export interface RestoreCall {
  callId: string;
  tool: string;
  signal: AbortSignal;
  /** The `plan` of a preview, which must still hold. */
  ifPlan?: string;
  /** Throws if a command runs in the workspace. */
  requireIdle(): Promise<void>;
}

const noCheckpoint = (
  callId: string,
  cause = 'It was made elsewhere, changed no files, or its checkpoint has expired',
): Fault =>
  new Fault('not_found', `This workspace has no checkpoint before the call ${callId}. ${cause}.`);

/** Reads a workspace's checkpoints, and goes back to them. */
export class History {
  constructor(
    private readonly visits: Visits,
    private readonly clock: Clock,
  ) {}

  async list(place: Place, pageToken: string): Promise<CheckpointPage> {
    if (!/^\d*$/.test(pageToken)) {
      throw new Fault('bad_request', 'page_token must be the next_page_token of the page before.');
    }
    const page: CheckpointPage = { items: [], next_page_token: '' };
    let characters = 0;
    await this.reading(place, async (visit) => {
      for await (const checkpoint of this.newestFirst(
        visit,
        place,
        Number(pageToken || Infinity),
      )) {
        const { callId, tool, takenAtMs, number, missed } = checkpoint;
        if (missed) continue;
        if (page.items.length === PAGE_SIZE || characters > PAGE_CHARACTERS_MAX) {
          page.next_page_token = String(number);
          break;
        }
        const all = await visit.changesOf(checkpoint).catch(() => undefined);
        const item = {
          call_id: callId,
          tool,
          taken_at: new Date(takenAtMs).toISOString(),
          expires_at: new Date(takenAtMs + place.config.retention_days * DAY_MS).toISOString(),
          changes: all && { ...all, files: all.files.slice(0, PAGE_FILES_MAX) },
        };
        characters += Buffer.byteLength(JSON.stringify(item));
        page.items.push(item);
      }
    });
    return page;
  }

  changesOf(place: Place, callId: string): Promise<FileChanges | undefined> {
    return this.reading(place, async (visit) => {
      const checkpoint = await this.find(visit, place, callId);
      return checkpoint && visit.changesOf(checkpoint);
    });
  }

  async diff(place: Place, callId: string, scrubber: Scrubber): Promise<CallDiff> {
    const diff = await this.reading(place, async (visit) => {
      const checkpoint = await this.find(visit, place, callId);
      if (!checkpoint || checkpoint.missed) return undefined;
      const found = await visit.differencesOf(checkpoint);
      if (!found)
        throw new Fault('conflict', 'The call is still running. Ask again once it has ended.');
      return diffText(visit.store.objects, found, scrubber);
    });
    if (!diff) throw noCheckpoint(callId, 'It changes no files, or its checkpoint has expired');
    return diff;
  }

  async preview(place: Place, target: Target): Promise<Restored & { plan: string }> {
    const plan = await this.reading(place, (visit) => this.plan(visit, place, target));
    if (!plan) throw noCheckpoint(target.callId);
    return { ...reportOf(plan), plan: digestOf(plan) };
  }

  /** The present is checkpointed first, under the restore's own id. */
  async restore(place: Place, target: Target, call: RestoreCall): Promise<Restored> {
    const { callId, tool, signal, ifPlan } = call;
    await call.requireIdle();
    const visit = await this.visits.sole(place, SOLE_WAIT_MS);
    if (!visit) {
      throw new Fault(
        'conflict',
        'A command or another call is running in this workspace, so nothing was restored. Wait for it, or cancel it.',
      );
    }
    try {
      await call.requireIdle();
      const { tree: before } = await visit.present(signal);
      const plan = await this.plan(visit, place, target);
      if (ifPlan !== undefined && ifPlan !== digestOf(plan)) {
        throw new Fault(
          'conflict',
          'The files have changed since the preview, so nothing was restored.',
        );
      }
      const checkpoint = await visit.record({
        callId,
        tool,
        takenAtMs: this.clock.now().getTime(),
        before,
      });
      await visit.apply(plan.steps, before, signal);
      const report = reportOf(plan);
      await visit.store.amend(checkpoint, { changes: report.changes }).catch(() => undefined);
      return report;
    } catch (error) {
      if (
        isFault(error, 'conflict', 'not_found', 'outcome_unknown') ||
        /nothing was restored/.test(String(error))
      )
        throw error;
      const cause = causeOf(error).replace(/\.$/, '');
      throw new Fault(
        isFault(error) ? error.code : 'tool_failed',
        `Nothing was restored: ${cause}.`,
      );
    } finally {
      await visit.leave();
    }
  }

  private async plan(visit: Visit, place: Place, target: Target): Promise<Plan> {
    const number = await this.numberOf(visit, place, target);
    const { tree: now } = await visit.present();
    const { tree, gaps } = await visit.treeBefore(number);
    const plan = await planOf(visit.store, now, tree);
    const team = place.workspace.teamRoot
      ? [{ path: `${TEAM_FOLDER}/`, reason: 'the whole team shares it' }]
      : [];
    return { ...plan, notCovered: [...gaps, ...team, ...plan.notCovered] };
  }

  private async numberOf(
    visit: Visit,
    place: Place,
    { callId, startedAtMs }: Target,
  ): Promise<number> {
    const own = await this.find(visit, place, callId);
    if (own?.missed) throw noCheckpoint(callId, `None could be taken: ${own.missed}`);
    if (own) return own.number;
    if (
      !startedAtMs ||
      startedAtMs <= Math.max(visit.tally.droppedUpToMs, this.visits.oldestMs(place))
    ) {
      throw noCheckpoint(callId);
    }
    let first = await visit.nextNumber();
    for await (const { number, takenAtMs } of this.newestFirst(visit, place)) {
      if (takenAtMs < startedAtMs) break;
      first = number;
    }
    return first;
  }

  private async find(visit: Visit, place: Place, callId: string): Promise<Checkpoint | undefined> {
    for await (const checkpoint of this.newestFirst(visit, place)) {
      if (checkpoint.callId === callId) return checkpoint;
    }
    return undefined;
  }

  private async *newestFirst(
    { store }: Visit,
    place: Place,
    newest = Infinity,
  ): AsyncGenerator<Checkpoint> {
    const oldestMs = this.visits.oldestMs(place);
    for (const number of (await store.numbers()).toReversed()) {
      const checkpoint = number <= newest ? await store.read(number) : undefined;
      if (checkpoint && checkpoint.takenAtMs >= oldestMs) yield checkpoint;
    }
  }

  /** Undefined for a workspace that has no store: asking must not make one. */
  private async reading<Value>(
    place: Place,
    read: (visit: Visit) => Promise<Value>,
  ): Promise<Value | undefined> {
    if (!(await new Store(place.workspace).has('turns'))) return undefined;
    const visit = await this.visits.shared(place);
    return read(visit).finally(() => visit.leave());
  }
}

/** Covers contents too, so a file that was edited again makes another plan. */
const digestOf = ({ steps }: Plan): string =>
  hash(
    'sha256',
    JSON.stringify(
      steps.map(({ path, from, to }) => [path, from?.mode, from?.id, to?.mode, to?.id]),
    ),
  ).slice(0, 32);

const reportOf = ({ steps, notCovered }: Plan): Restored => ({
  changes: changesOf(steps),
  not_covered: firstOf(notCovered),
  not_covered_count: notCovered.length,
});
