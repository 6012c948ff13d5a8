import { setImmediate as breathe } from 'node:timers/promises';
import type { Snapshot } from '#config';
import type { ConfigCache } from '#config-cache';
import {
  Admin,
  type CallOpened,
  parseMessage,
  type PreviewRequest,
  type SimulationPage,
} from '#contracts';
import type { Database } from '#event-store';
import {
  badPageToken,
  countFinished,
  firstOpenings,
  type OpeningPayload,
  type Openings,
  rangeOf,
  type StoredOpening,
  type Window,
} from '#journal';
import type { ServiceSettings } from '#service';
import type { PolicyClient } from '../../front-ends/policy-client.ts';
import type { Catalogue } from '../../calls/catalogue/catalogue.ts';
import { RESTORE } from '../../hosted/undo/undo.ts';
import { ReplayJudge } from './replay-judge.ts';
import { Tally } from './tally.ts';

const PAGE_MS = 1_000;
const CHANGES_PER_PAGE_MAX = 1_000;
/** How long a replay keeps the thread before real calls get their turn. */
const TURN_MS = 2;

interface Judges {
  proposed: ReplayJudge;
  /** Without one, the comparison is with the recorded verdict. */
  saved?: ReplayJudge;
}

/** Replays a tenant's journal under the configuration that a file would produce. It saves nothing. */
export class Simulator {
  constructor(
    private readonly database: Database,
    private readonly policy: PolicyClient,
    private readonly catalogue: Catalogue,
    private readonly settings: ServiceSettings,
    private readonly config: ConfigCache,
  ) {}

  async page(
    proposal: PreviewRequest,
    span: { since?: string; until?: string; page_token?: string; against_saved?: boolean },
    pageMs: number = PAGE_MS,
  ): Promise<SimulationPage> {
    const { tenant } = proposal;
    const range = span.page_token ? parseToken(span.page_token) : rangeOf(span);
    const preview = await this.policy.ask(Admin.preview, proposal);
    const judges: Judges = { proposed: this.judgeOf(preview.snapshot as Snapshot) };
    if (span.against_saved) {
      await this.config.confirm();
      judges.saved = this.judgeOf(await this.config.snapshot(tenant));
    }

    const endMs = performance.now() + pageMs;
    const tally = new Tally();
    let reached = range.from;
    let step: Openings | undefined = await firstOpenings(this.database, tenant, range);
    while (step) {
      reached = step.to;
      const hasRoom = performance.now() < endMs && tally.changes.size < CHANGES_PER_PAGE_MAX;
      const rest = hasRoom && reached < range.to ? { from: reached, to: range.to } : undefined;
      // Postgres finds the next calls while these are judged.
      [step] = await Promise.all([
        rest && firstOpenings(this.database, tenant, rest),
        replay(step.openings, judges, tally),
      ]);
    }
    return {
      counts: tally.counts,
      changes: [...tally.changes.values()],
      warnings: preview.warnings,
      calls_expected: span.page_token
        ? undefined
        : await countFinished(this.database, tenant, range),
      next_page_token: reached < range.to ? `${reached}.${range.to}` : '',
    };
  }

  private judgeOf(snapshot: Snapshot): ReplayJudge {
    return new ReplayJudge(snapshot, this.catalogue, this.settings.workspaceRoot);
  }
}

async function replay(openings: StoredOpening[], judges: Judges, tally: Tally): Promise<void> {
  let turnEndMs = performance.now() + TURN_MS;
  for (const opening of openings) {
    await replayOne(opening, judges, tally);
    if (performance.now() < turnEndMs) continue;
    await breathe();
    turnEndMs = performance.now() + TURN_MS;
  }
}

async function replayOne(opening: StoredOpening, judges: Judges, tally: Tally): Promise<void> {
  const opened = JSON.parse(opening.data) as CallOpened;
  if (opened.verdict === '' || opened.tool === RESTORE.name) return tally.count('never_judged');
  if (opening.payload === null) return tally.count('erased');
  const payload = parseMessage(opening.payload) as OpeningPayload;
  const ruling = await judges.proposed.judge(opened, payload);
  if (!ruling) return tally.count('redacted');
  const { verdict } = (await judges.saved?.judge(opened, payload)) ?? opened;
  tally.compare(opening.recordId, { ...opened, verdict }, payload.args, ruling);
}

function parseToken(token: string): Window {
  const [, from, to] = /^([\da-f-]{13,36})\.([\da-f-]{13})$/.exec(token) ?? [];
  if (!from || !to) throw badPageToken();
  return { from, to };
}
